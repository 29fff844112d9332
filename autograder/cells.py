"""The instructor's notebook as grading sees it. Nothing here needs nbgrader imported."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from autograder import syntax

Json = dict[str, Any]
Role = Literal["plain", "given", "test", "answer", "written", "task"]
"""`given` is locked; `answer` is judged by tests, `written` and `task` by a person."""


def role_of(tags: Json) -> Role:
    """Read a cell's role from its nbgrader metadata."""
    if tags.get("task"):
        return "task"
    if tags.get("solution"):
        return "written" if tags.get("grade") else "answer"
    if tags.get("grade"):
        return "test"
    return "given" if tags.get("locked") else "plain"


def checksum(source: str, cell_type: str, tags: Json) -> str:
    """The checksum that nbgrader stamps on a released cell."""
    is_grade, is_solution = tags.get("grade", False), tags.get("solution", False)
    is_locked = not is_solution and (is_grade or tags.get("locked", False))
    parts = [source, cell_type, is_grade, is_solution, is_locked, tags.get("grade_id")]
    if is_grade and isinstance(tags.get("points"), int | float):
        parts.append(float(tags["points"]))
    return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()


def runnable(source: str) -> str:
    """Drop leading blank lines, as IPython does, so that line numbers agree with it."""
    return re.sub(r"\A\s*\n", "", source)


def same_text(one: str, other: str) -> bool:
    """Equal but for white space, which editors change freely."""
    return one == other or one.split() == other.split()


@dataclass(frozen=True, eq=False)
class MasterCell:
    cell: Json
    """As nbgrader keeps it for grading: answers are stubs, and hidden tests are in place."""
    released_cell: Json
    """As students were given it."""
    solution: str = ""
    """The instructor's own text, where it is known."""
    hidden_lines: tuple[int, ...] = ()
    is_new: bool = False
    """Added after the release, so that its absence is no fault of the student's."""

    @cached_property
    def tags(self) -> Json:
        return self.cell["metadata"].get("nbgrader", {})

    @cached_property
    def role(self) -> Role:
        return role_of(self.tags)

    @property
    def name(self) -> str:
        return self.tags.get("grade_id", "") if self.role != "plain" else ""

    @property
    def source(self) -> str:
        return self.cell["source"]

    @property
    def released(self) -> str:
        return self.released_cell["source"]

    @property
    def cell_type(self) -> str:
        return self.cell["cell_type"]

    @property
    def points(self) -> float:
        return float(self.tags.get("points", 0))

    @property
    def is_instructors(self) -> bool:
        return self.role in ("given", "test", "task")

    @property
    def is_answer(self) -> bool:
        return self.role in ("answer", "written")


@dataclass(frozen=True, eq=False)
class Master:
    name: str
    cells: list[MasterCell]
    metadata: Json

    @property
    def tests(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.role == "test"]

    @property
    def code(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.cell_type == "code"]

    @cached_property
    def tested_names(self) -> dict[MasterCell, set[str]]:
        """For each coded answer, the names that it must bind for the instructor's cells to use."""
        used = {
            name
            for cell in self.code
            if cell.is_instructors
            for name in syntax.loaded_names(syntax.parse(cell.source))
        }
        bound = {}
        for cell in self.code:
            if cell.is_answer:
                body = syntax.parse(cell.solution or cell.source).body
                own = (each for each in body if not isinstance(each, syntax.IMPORTS))
                bound[cell] = used & {name for each in own for name in syntax.global_names(each)}
        return bound
