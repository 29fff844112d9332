// The form in which a mark is entered. An entry is {ticks, typed, text, extra, awaits_check}.

import { $, counted } from "./outbox.js";

export const settings = JSON.parse($("#settings").textContent);
export const form = $("#entry");
export const BLANK = { ticks: null, typed: null, text: "", extra: 0, awaits_check: false };
export let rubric = { items: [] };

const { points, extra, text } = form.elements;
const boxes = () => [...form.querySelectorAll("[name=tick]")];
const rounded = (number) => Math.round(number * 1e6) / 1e6;
let filled = BLANK;

export const announce = (words) => ($("#announcer").textContent = words);
export const complain = (words) => void ($("#complaint").textContent = words);
export const hasScore = (entry) => entry.ticks !== null || entry.typed !== null;
export const isSame = (one, other) =>
  ["ticks", "typed", "text", "extra"].every((name) => JSON.stringify(one[name]) === JSON.stringify(other[name]));

function number(box) {
  const typed = box.value.trim();
  if (!typed) return null;
  return /^-?(\d+[.,]?\d*|[.,]\d+)$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
}

export function read() {
  const ticks = boxes().filter((box) => box.checked).map((box) => box.value).sort();
  // A box changes line ends, which is no change of the marker's.
  const isUntouched = text.value === filled.text.replace(/\r\n?/g, "\n");
  return {
    ...BLANK,
    ticks: ticks.length || form.elements.nothing?.checked ? ticks : null,
    typed: number(points),
    text: isUntouched ? filled.text : text.value.trim(),
    extra: number(extra) ?? 0,
  };
}

export function fill(entry) {
  filled = entry;
  setTicks(entry.ticks);
  points.value = Number.isFinite(entry.typed) ? entry.typed : "";
  extra.value = entry.extra || "";
  text.value = entry.text;
  showTotal();
}

function setTicks(ticks) {
  for (const box of boxes()) box.checked = ticks?.includes(box.value) ?? false;
  if (form.elements.nothing) form.elements.nothing.checked = ticks?.length === 0;
}

export function setRubric(panel) {
  if (panel.html === rubric.html) return;
  const { ticks } = read();
  if (rubric.html !== undefined) announce("The rubric has changed.");
  rubric = panel;
  $("#rubric").innerHTML = panel.html;
  setTicks(ticks);
  showTotal();
}

function scoreOf(entry) {
  if (entry.typed !== null || entry.ticks === null) return entry.typed;
  const ticked = rubric.items.filter((item) => entry.ticks.includes(item.id));
  const sum = ticked.reduce((total, item) => total + item.points, rubric.start);
  return rounded(Math.min(Math.max(sum, 0), settings.most));
}

export function described(entry) {
  const score = hasScore(entry) ? counted(scoreOf(entry), "point") : "no mark";
  return score + (entry.extra ? ` and ${entry.extra} extra` : "") + (entry.text ? `, with the comment “${entry.text}”` : ".");
}

// Why the entry cannot be saved, if it cannot. The desk checks the same again.
export function fault(entry, seen) {
  if (entry.typed !== null && !(entry.typed >= 0 && entry.typed <= settings.most)) {
    return [points, `A mark here is a number from 0 to ${settings.most}.`];
  }
  if (entry.extra !== seen.extra && !(entry.extra >= 0 && entry.extra <= settings.mostExtra)) {
    return [extra, `Extra credit here is a number from 0 to ${rounded(settings.mostExtra)}.`];
  }
  if (settings.kind === "test" && (hasScore(entry) || entry.extra > 0) !== Boolean(entry.text)) {
    return entry.text ? [points, "Type the points."] : [text, "Give a reason, which the student reads."];
  }
  return null;
}

function showTotal() {
  const entry = read();
  const score = scoreOf(entry);
  $("#total").value = Number.isFinite(score) ? rounded(score + (entry.extra || 0)) : "–";
  complain("");
}

export function typeIn(box) {
  box.focus();
  box === text ? box.setSelectionRange(box.value.length, box.value.length) : box.select();
}

export function tick(digit) {
  const box = digit ? boxes()[digit - 1] : form.elements.nothing;
  box?.click();
  if (box) announce(`${box.checked ? "Ticked" : "Cleared"}: ${$("div", box.parentNode).textContent}`);
}

export function giveFullMarks() {
  const earning = rubric.items.filter((item) => item.points > 0).map((item) => item.id);
  setTicks(rubric.items.length ? earning : null);
  points.value = "";
  if (scoreOf(read()) !== settings.most) points.value = settings.most;
  showTotal();
}

form.addEventListener("input", ({ target }) => {
  if (target.type === "checkbox") {
    points.value = "";
    if (target.checked) setTicks(target.name === "nothing" ? [] : read().ticks);
  }
  showTotal();
});
setRubric(settings.rubric);
