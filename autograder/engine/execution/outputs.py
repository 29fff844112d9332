"""Collects a cell's outputs, up to the limits."""

import json

from autograder.engine.execution.job import MEGABYTE, Limits, Output

CUT_SHORT = {
    "output_type": "stream",
    "name": "stdout",
    "text": "\n... Output cut short by the grader ...\n",
}
MOST_OUTPUTS_A_CELL = 200


class Outputs:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._bytes_left = limits.output_mb * MEGABYTE
        self._items: list[Output] = []
        self._is_cut = self._has_dropped = self._is_clearing = False
        self._start_cell()

    def write(self, name: str, text: str) -> None:
        if self._is_clearing:
            self.clear()
        if self._is_cut or not text:
            return
        kept = text[: min(self._characters_left, self._bytes_left)]
        if 0 <= self._lines_left < kept.count("\n"):
            kept = "\n".join(kept.split("\n")[: self._lines_left])
        self._characters_left -= len(kept)
        self._bytes_left -= len(kept)
        if self._lines_left > 0:
            self._lines_left -= kept.count("\n")
        if not self._items or self._items[-1].get("name") != name:
            self._items.append({"output_type": "stream", "name": name, "text": ""})
        self._items[-1]["text"] += kept
        self._is_cut = len(kept) < len(text) or len(self._items) > MOST_OUTPUTS_A_CELL

    def add(self, output: Output) -> None:
        if self._is_clearing:
            self.clear()
        if output["output_type"] == "error":
            room = self._limits.output_characters
            output["evalue"] = output["evalue"][:room]
            output["traceback"] = ["\n".join(output["traceback"])[-room:]]
        elif "text/plain" in output["data"]:
            text = str(output["data"]["text/plain"])
            output["data"]["text/plain"] = text[: self._limits.output_characters]
        encoded = json.dumps(output, default=str, skipkeys=True)
        if len(encoded) > self._bytes_left or len(self._items) >= MOST_OUTPUTS_A_CELL:
            self._has_dropped = True
        else:
            self._bytes_left -= len(encoded)
            self._items.append(json.loads(encoded, parse_constant=str))

    def clear(self, *, wait: bool = False) -> None:
        """Forget the cell's outputs, at once or, with `wait`, when the next one comes."""
        if wait:
            self._is_clearing = True
        else:
            self._bytes_left += sum(len(json.dumps(item)) for item in self._items)
            self._start_cell()

    def take(self) -> list[Output]:
        items = self._items
        if self._is_cut or self._has_dropped:
            items.append(dict(CUT_SHORT))
        self._start_cell()
        return items

    def _start_cell(self) -> None:
        self._items = []
        self._lines_left = self._limits.output_lines
        self._characters_left = self._limits.output_characters
        self._is_cut = self._has_dropped = self._is_clearing = False
