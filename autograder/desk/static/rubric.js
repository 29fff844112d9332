// The rubric's editor. Its button first asks what a change would do, and only then makes it.

import * as entry from "./entry.js";
import { refresh, urlOf } from "./marking.js";
import { $, call, counted, send } from "./outbox.js";

const form = $("#revision");
const rows = $("tbody", form);
let seen = [];
let isPreviewed = false;

function showEffects(lines = [], earlier = 0, previewed = false) {
  isPreviewed = previewed;
  $("#effects").textContent = lines.join("\n");
  $("#again").hidden = !earlier;
  $("#again span").textContent = `Hand out again the ${counted(earlier, "answer")} marked without the new item.`;
  form.elements.go.textContent = previewed ? "Make the change" : "Show what would change";
}

function addRow() {
  rows.append($("template", rows).content.cloneNode(true));
  $("[name=points]", rows.lastElementChild).focus();
}

export async function editRubric(from = "") {
  await send();
  rows.innerHTML = await call(`${urlOf("rubric")}&from=${from}`);
  seen = JSON.parse($("template", rows).dataset.seen);
  showEffects();
  $("#editor").showModal();
  addRow();
}

form.addEventListener("input", ({ target }) => target.name === "again" || showEffects());
form.addEventListener("click", ({ target }) => {
  if (target.name === "add") addRow();
  if (target.name === "remove") target.closest("tr").remove(), showEffects(), form.elements.add.focus();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("textarea")) event.preventDefault(), form.requestSubmit();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const valuesOf = (row) => [...row.querySelectorAll("input, textarea")].map((box) => [box.name, box.value]);
  const items = [...rows.rows].map((row) => Object.fromEntries(valuesOf(row)));
  const revision = { seen, items, is_confirmed: isPreviewed, looks_again: form.elements.again.checked };
  isPreviewed = false;
  try {
    const reply = await call(urlOf("rubric"), revision);
    if (!revision.is_confirmed) return showEffects(reply.effects, reply.earlier, true);
    entry.setRubric(reply.rubric);
    $("#editor").close();
    refresh();
  } catch (error) {
    showEffects([`Nothing was changed. ${error.message}`]);
  }
});
