"""A student's notebook beside its original, and how to point at one of its cells."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.engine.repair import Cell, Matching, Repaired, read_cells, repair
from autograder.notebook.masters import Master
from autograder.student.originals import find_original, own_original


@dataclass(frozen=True)
class Work:
    path: Path
    """Where the notebook is or, on Colab, where it would be."""
    content: bytes

    @cached_property
    def original(self) -> Master | None:
        return find_original(self.path, self.content)

    @cached_property
    def master(self) -> Master:
        return self.original or own_original(self.path, self.content)

    @cached_property
    def matching(self) -> Matching:
        return Matching(self.master, read_cells(self.path.name, self.content))

    @cached_property
    def repaired(self) -> Repaired:
        return repair(self.matching)

    def position(self, cell: Cell) -> int | None:
        """Where a cell of the repaired notebook stands in the student's own, if it is there."""
        if cell.master:
            found = self.matching.found.get(cell.master)
            return self.matching.position[found] if found else None
        texts = [each.source for each in self.matching.cells]
        if cell.source in texts:
            return texts.index(cell.source)
        return next((n for n, text in enumerate(texts) if cell.source in text), None)

    def title(self, cell: Cell) -> str:
        if (position := self.position(cell)) is None:
            return f"the cell {cell.name or _first_line(cell.source)}"
        line = _first_line(self.matching.cells[position].source)
        return f"cell {position + 1}, {line}" if line else f"cell {position + 1}"

    def directions(self, cell: Cell | None) -> str:
        return f"Go to {self.title(cell)}." if cell and self.position(cell) is not None else ""


def _first_line(source: str) -> str:
    line = source.strip().partition("\n")[0][:60].strip()
    return line and f"`{line}`"
