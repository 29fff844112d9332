// Offers the comments that were given before on this question, as a few of their letters are typed.

import { form, settings } from "./entry.js";
import { $ } from "./outbox.js";

const MOST_SHOWN = 5;
const box = form.elements.text;
const list = $("#suggestions");
let known = settings.comments;
let offered = [];
let chosen = 0;

export function remember(text) {
  known = [...new Set([...text.split("\n").map((line) => line.trim()).filter(Boolean), ...known])];
}

function offer(lines, place = 0) {
  [offered, chosen] = [lines, place];
  list.hidden = !lines.length;
  list.replaceChildren(
    ...lines.map((textContent, index) => {
      const fields = { textContent, id: `suggestion-${index}`, role: "option", ariaSelected: index === place };
      const option = Object.assign(document.createElement("li"), fields);
      option.onmousedown = (event) => (event.preventDefault(), take(textContent));
      return option;
    }),
  );
  box.setAttribute("aria-activedescendant", lines.length ? `suggestion-${place}` : "");
}

const lastLineStart = () => box.value.lastIndexOf("\n") + 1;

function take(line) {
  box.value = box.value.slice(0, lastLineStart()) + line;
  offer([]);
}

box.addEventListener("input", () => {
  const typed = box.value.slice(lastLineStart()).trim().toLowerCase();
  const lines = typed.length < 2 ? [] : known.filter((line) => line.toLowerCase().includes(typed));
  offer(lines.some((line) => line.toLowerCase() === typed) ? [] : lines.slice(0, MOST_SHOWN));
});
box.addEventListener("blur", () => offer([]));
box.addEventListener("keydown", (event) => {
  const move = (step) => () => offer(offered, (chosen + step + offered.length) % offered.length);
  const accept = () => take(offered[chosen]);
  const action = { ArrowDown: move(1), ArrowUp: move(-1), Enter: accept, Tab: accept, Escape: () => offer([]) }[event.key];
  if (!offered.length || !action || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  action();
});
