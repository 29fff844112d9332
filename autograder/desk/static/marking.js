// Moves through one question's answers. A card is one answer, or a pile of identical ones. The next
// is fetched in advance and saves go through the outbox, so no key waits for the desk.

import { remember } from "./comments.js";
import * as entry from "./entry.js";
import * as outbox from "./outbox.js";

const { $, counted } = outbox;
const { settings, BLANK } = entry;
const RENEW_MS = 30000;
const RETRY_MS = 2000;
const query = new URLSearchParams(location.search);
query.delete("answer");
const tab = (sessionStorage.tab ||= outbox.uniqueId());

export const urlOf = (name) => `${name}?${query}`;
export let card = null;
let trail = [];
let place = -1;
let ahead = null;
let isAlone = false;
let progress = null;
let asking = Promise.resolve();
const undoable = [];
const settled = new Set(); // Students whose marks the desk may not have had when it last counted.

const studentsOf = (each) => each?.versions.map(([student]) => student) ?? [];
const savesHere = () => outbox.waiting().filter((save) => save.url === urlOf("save"));
const unsaved = () => savesHere().flatMap(outbox.studentsOf);
const shownOf = (each) => (each.isLapsed ? BLANK : each.entry);
const isEdited = () => card && !entry.isSame(entry.read(), shownOf(card));

function hand(fields) {
  const holding = [...studentsOf(card), ...studentsOf(ahead), ...unsaved()];
  const after = studentsOf(trail.at(-1))[0];
  return { tab, holding, after, skipped: trail.flatMap(studentsOf), is_alone: isAlone, ...fields };
}

// One request at a time, since each tells the desk all that this tab holds.
function inTurn(work) {
  const result = asking.then(work);
  asking = result.catch(() => {});
  return result;
}

async function open(fields = {}, handFields = {}) {
  const reply = await outbox.call(urlOf("open"), { hand: hand(handFields), ...fields });
  entry.setRubric(reply.rubric);
  progress = reply.progress;
  showProgress();
  return reply.card;
}

const lookAhead = () => inTurn(async () => (ahead ??= await open({}, { is_ahead: true }))).catch(() => {});
const renew = () => inTurn(() => outbox.call(urlOf("hold"), hand())).catch(() => {});

function showProgress() {
  const left = progress.waiting.filter((student) => !settled.has(student)).length;
  if (settings.kind === "test") return;
  Object.assign($("#meter"), { max: progress.total || 1, value: progress.total - left });
  $("#left").textContent = `${progress.total - left} of ${progress.total} marked`;
}

function show(next, part = "card") {
  card = next;
  for (const name of ["card", "waiting", "end"]) $(`#${name}`).hidden = name !== part;
  $("#card").innerHTML = card?.html ?? "";
  $("fieldset").disabled = !card;
  entry.fill(card ? (card.draft ?? shownOf(card)) : BLANK);
  $(".work").scrollTop = 0;
  if (!$("dialog[open]")) $(".work").focus();
  if (card) entry.announce(`${counted(card.versions.length, "answer")}. ${$(".answer").innerText}`);
}

function leave() {
  if (card) card.draft = isEdited() ? entry.read() : undefined;
}

// Shows what this tab remembers at once, and then what the desk has now.
function revisit(index) {
  leave();
  show(trail[(place = index)]);
  refresh();
}

export async function refresh() {
  const old = card;
  await outbox.send();
  const isFree = () => old && card === old && !isEdited() && !studentsOf(old).some((s) => unsaved().includes(s));
  const fresh = isFree() && (await inTurn(() => open({ students: studentsOf(old) })).catch(() => null));
  if (fresh && isFree()) show(Object.assign(old, fresh, { draft: undefined }));
}

let journey = 0;

async function goOn(students = []) {
  if (place < trail.length - 1) return revisit(place + 1);
  leave();
  const mine = ++journey;
  const isWanted = () => mine === journey && place === trail.length;
  place = trail.length;
  if (!ahead) show(null, "waiting");
  while (!ahead) {
    try {
      await inTurn(async () => (ahead ??= await open({ students })));
      if (!ahead) await recount();
      if (!ahead) return isWanted() && showEnd();
    } catch (error) {
      $("#waiting").textContent = error.message + (error.isFinal ? "" : " Trying again…");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (!isWanted()) return;
  }
  $("#waiting").textContent = "Fetching an answer…";
  trail.push(ahead);
  ahead = null;
  show(trail[place]);
  lookAhead();
}

async function recount() {
  await outbox.send();
  settled.clear();
  await inTurn(async () => (ahead ??= await open()));
}

function showEnd() {
  const { waiting, elsewhere, asked } = progress;
  const passed = Math.max(waiting.length - elsewhere - asked, 0);
  const parts = [[passed, "skipped or not saved"], [elsewhere, "open with other markers"], [asked, "waiting for a second opinion"]];
  const done = settings.kind === "test" ? "You have seen every failure" : "Every answer is marked";
  $("#end h2").textContent = waiting.length ? "No answer is left for you" : progress.total ? done : "No work is graded yet";
  $("#end p").textContent = parts.filter(([count]) => count).map((part) => part.join(" ")).join(", ");
  $("#end button").hidden = !waiting.length;
  show(null, "end");
  entry.announce(`${$("#end h2").textContent}. ${$("#end p").textContent}`);
}

function send(about, seen, wanted, fields = {}) {
  const edits = about.versions.map(([student, version]) => ({ student, version, seen, wanted }));
  const mine = `On the answer that begins “${about.label}”, you entered ${entry.described(wanted)}`;
  outbox.add({ url: urlOf("save"), body: { edits, ...fields }, mine, address: about.address });
}

function become(about, fields) {
  Object.assign(about, fields, { draft: undefined });
  for (const student of studentsOf(about)) about.isWaiting ? settled.delete(student) : settled.add(student);
  showProgress();
}

function store(wanted) {
  const before = { ...card };
  send(card, card.entry, wanted);
  undoable.push({ about: card, before, wanted });
  become(card, { entry: wanted, isLapsed: false, isWaiting: !entry.hasScore(wanted) && !card.isScored });
  entry.fill(wanted);
  remember(wanted.text);
}

export function save() {
  const wanted = entry.read();
  if (!isEdited() && !card.isWaiting) return goOn();
  const [box, words] = entry.fault(wanted, card.entry) ?? [];
  if (box) return entry.typeIn(box), entry.complain(words);
  if (!entry.hasScore(wanted) && (card.isWaiting || !card.isScored)) {
    const how = entry.rubric.items.length ? "Tick an item, or press 0 if none applies." : "Type the points.";
    return entry.complain(`${how} To leave this answer for later, press s.`);
  }
  store(wanted);
  goOn();
}

export function clear() {
  entry.isSame(card.entry, BLANK) ? entry.fill(BLANK) : store(BLANK);
  entry.announce("The mark is cleared.");
  refresh();
}

export function ask(note) {
  const inMind = isEdited() ? ` (They had in mind ${entry.described(entry.read())})` : "";
  const fields = { asking: note.trim() + inMind };
  send(card, card.entry, card.entry, fields);
  undoable.push({ about: card, before: { ...card }, wanted: card.entry, fields });
  entry.fill(shownOf(card));
  goOn();
}

export function undo() {
  if (!undoable.length) return entry.complain("There is nothing to undo.");
  const { about, before, wanted, fields } = undoable.pop();
  send(before, wanted, before.entry, fields && { ...fields, is_withdrawn: true });
  leave();
  become(about, before);
  card = null;
  if (!trail.includes(about)) trail.push(about);
  revisit(trail.indexOf(about));
  entry.announce("Undone.");
}

export const skip = () => goOn();
export const back = () => (place > 0 ? revisit(place - 1) : entry.complain("This is the first answer that you opened."));
export const keep = () => card.isLapsed && entry.fill(card.entry);

export function again() {
  [trail, place] = [[], -1];
  goOn();
}

export async function regroup() {
  const old = card;
  isAlone = old.versions.length > 1;
  await outbox.send();
  const fresh = await inTurn(() => {
    ahead = null;
    return open({ students: studentsOf(old).slice(0, 1), is_widened: !isAlone });
  });
  if (card !== old) return;
  leave();
  show((trail[place] = { ...fresh, draft: old.draft }));
  lookAhead();
}

setInterval(renew, RENEW_MS);
addEventListener("settled", () => (card ? refresh() : place === trail.length && goOn()));
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
addEventListener("pagehide", () => outbox.call(urlOf("hold"), { tab, holding: unsaved() }, { keepalive: true }));
outbox.send().then(() => goOn(settings.first));
