// What each key and button of the marking page does.

import * as entry from "./entry.js";
import * as marking from "./marking.js";
import { $, call } from "./outbox.js";
import { editRubric } from "./rubric.js";

const { points, extra, text } = entry.form.elements;
const ANY_TIME = {
  back: marking.back,
  undo: marking.undo,
  again: marking.again,
  help: () => $("#help").showModal(),
  names: () => document.body.classList.toggle("named"),
  rubric: () => entry.settings.kind !== "test" && editRubric(),
  adopt: () => editRubric("master"),
};
const ON_AN_ANSWER = {
  save: marking.save,
  skip: marking.skip,
  clear: marking.clear,
  keep: marking.keep,
  regroup: marking.regroup,
  full: entry.giveFullMarks,
  points: () => entry.typeIn(points),
  extra: () => entry.typeIn(extra),
  comment: () => entry.typeIn(text),
  ask: () => $("#ask").showModal(),
  notebook: showNotebook,
};
const KEYS = {
  Enter: "save", ArrowLeft: "back", ArrowRight: "skip", "?": "help", a: "full", b: "back", c: "comment", e: "extra",
  i: "regroup", k: "keep", n: "names", o: "ask", p: "points", r: "rubric", s: "skip", u: "undo", w: "notebook", x: "clear",
};

async function act(name) {
  try {
    await (ANY_TIME[name] ?? (marking.card && ON_AN_ANSWER[name]))?.();
  } catch (error) {
    entry.complain(error.message);
  }
}

async function showNotebook() {
  const [[id]] = marking.card.versions;
  $("#cells").innerHTML = await call(`${marking.urlOf("notebook")}&${new URLSearchParams({ id })}`);
  $("#notebook").showModal();
  $("#cells .marked")?.scrollIntoView({ block: "center" });
}

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if ($("dialog[open]")) return KEYS[key] === $("dialog[open]").id && KEYS[key] !== "ask" && $("dialog[open]").close();
  if (key === "Escape") return $(".work").focus();
  const isNumberBox = target === points || target === extra;
  if (target === text && (key !== "Enter" || event.shiftKey)) return;
  if (isNumberBox && key.startsWith("Arrow")) return;
  if (key === "Enter" && target.matches("a, button, summary")) return;
  if (/^[\d.,-]$/.test(key) && !isNumberBox && marking.card) {
    // With no rubric, the key goes on into the box.
    if (!entry.rubric.items.length) return entry.typeIn(points);
    return /\d/.test(key) && !event.repeat && entry.tick(Number(key));
  }
  if (!KEYS[key]) return;
  event.preventDefault();
  if (!event.repeat) act(KEYS[key]);
});

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  if (!button) return;
  if (detail) $(".work").focus(); // After a click, Enter should still save.
  act(button.dataset.do);
});
entry.form.addEventListener("submit", (event) => (event.preventDefault(), act("save")));
$("#asking").addEventListener("submit", (event) => {
  event.preventDefault();
  $("#ask").close();
  marking.ask(event.target.elements.note.value);
  event.target.reset();
});
