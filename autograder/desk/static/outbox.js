// Each save waits in the browser's storage until the desk confirms it, so that neither a reload
// nor a stopped desk loses one. Every page of the desk shows and sends what is waiting.

const PREFIX = `${document.body.dataset.outbox} `;
const RETRY_MS = 2000;
const PATIENCE_MS = 40000;
const SLOW_MS = 3000;

export const $ = (selector, within = document) => within.querySelector(selector);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const uniqueId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// Throws an error whose `isFinal` says that trying again would not help.
export async function call(url, body, options = {}) {
  const headers = { "X-Desk-Token": document.body.dataset.token };
  const sending = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const unreachable = () => Promise.reject(new Error("The desk cannot be reached."));
  const reply = await fetch(url, { headers, signal, ...sending, ...options }).catch(unreachable);
  if (reply.ok && !body) return reply.text();
  const fields = await reply.json().catch(unreachable);
  if (reply.ok) return fields;
  throw Object.assign(new Error(fields.error), { isFinal: [404, 422].includes(reply.status) });
}

// A save is {url, body, mine, address}, and has `trouble` once the desk has turned it down.
export function waiting() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.sort().map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }));
}

export const studentsOf = (save) => save.body.edits.map((edit) => edit.student);

let lastTime = 0;
let failure = "";
let hasSaved = false;
let sending = Promise.resolve();

export function add(save) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  localStorage.setItem(`${PREFIX}${lastTime} ${uniqueId()}`, JSON.stringify(save));
  send();
}

// Resolves when each waiting save has been tried once.
export function send() {
  show();
  // Tabs share the storage, and one that sent a save late could reverse another's undo.
  const alone = () => (navigator.locks ? navigator.locks.request(PREFIX, sendAll) : sendAll());
  return (sending = sending.then(alone, alone));
}

async function sendAll() {
  const stuck = new Set();
  let problem = "";
  for (const save of waiting().filter((each) => !each.trouble)) {
    const cells = studentsOf(save).map((student) => `${save.url} ${student}`);
    const failed = cells.some((cell) => stuck.has(cell)) ? problem : await sendOne(save);
    if (failed) cells.forEach((cell) => stuck.add(cell));
    problem ||= failed;
  }
  failure = problem;
  show();
}

async function sendOne(save) {
  const keep = (changes) => localStorage.setItem(save.key, JSON.stringify({ ...save, ...changes }));
  const slow = setTimeout(() => show((failure ||= "The desk is slow to answer.")), SLOW_MS);
  try {
    const { conflicts } = await call(save.url, save.body);
    if (conflicts.length) {
      const share = save.body.edits.length > 1 ? `For ${conflicts.length} of ${save.body.edits.length}: ` : "";
      keep({
        body: { edits: conflicts.map((conflict) => conflict.edit) },
        trouble: share + [...new Set(conflicts.map((conflict) => conflict.words))].join(" "),
        insisting: conflicts.every((each) => each.insisting) && conflicts.map((each) => each.insisting),
      });
    } else {
      localStorage.removeItem(save.key);
    }
  } catch (error) {
    if (!error.isFinal) return error.message;
    keep({ trouble: error.message });
  } finally {
    clearTimeout(slow);
  }
  return "";
}

let shownTroubles = "";

function show() {
  const saves = waiting();
  hasSaved ||= saves.some((save) => !save.trouble);
  const troubled = saves.filter((save) => save.trouble);
  const unsent = failure ? saves.length - troubled.length : 0;
  const [tone, words] =
    troubled.length || unsent ? ["none", `${troubled.length + unsent} not saved`]
    : saves.length ? ["waiting", "Saving…"]
    : ["full", hasSaved ? "Saved" : ""];
  Object.assign($("#saving"), { className: `badge ${tone}`, textContent: words });

  // Drawing the same again would take the focus from a button, and be read aloud again.
  const state = JSON.stringify([troubled, unsent, unsent && failure]);
  if (state === shownTroubles) return;
  shownTroubles = state;
  const notices = troubled.map(troubleNotice);
  if (unsent) {
    const textContent =
      `${counted(unsent, "change")} not saved yet. ${failure} ` +
      "This browser keeps what you entered, and tries again every few seconds.";
    notices.unshift(Object.assign(document.createElement("p"), { className: "notice none", textContent }));
  }
  $("#troubles").replaceChildren(...notices);
}

function troubleNotice(save) {
  const notice = $("#trouble").content.cloneNode(true);
  const part = (name) => $(`[data-part=${name}]`, notice);
  const settle = (replacement) => () => {
    hasSaved = false;
    if (replacement) add(replacement);
    localStorage.removeItem(save.key);
    send().then(() => dispatchEvent(new Event("settled")));
  };
  const { url, mine, address } = save;
  part("words").textContent = save.trouble;
  part("mine").textContent = mine;
  part("open").href = address;
  part("drop").onclick = settle();
  part("insist").onclick = settle({ url, mine, address, body: { edits: save.insisting } });
  part("insist").hidden = !save.insisting;
  return notice;
}

const hasUnsent = () => waiting().some((save) => !save.trouble);
setInterval(() => (failure || hasUnsent()) && send(), RETRY_MS);
addEventListener("storage", show);
addEventListener("beforeunload", (event) => failure && hasUnsent() && event.preventDefault());
send();
