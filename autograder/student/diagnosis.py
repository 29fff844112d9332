"""Reads a run of a student's notebook: where each question stands, and what else went wrong."""

import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.engine.execution.job import NOT_ANSWERED
from autograder.engine.repair import Cell
from autograder.engine.scoring import ScoredNotebook
from autograder.notebook import syntax
from autograder.student.work import Work

UNDEFINED = re.compile(r"name '(\w+)' is not defined")
REACHED_A_STUB = re.compile(rf"NotImplementedError|NotStarted|{re.escape(NOT_ANSWERED)}")
STUB_LINE = re.compile(r"^[ \t]*raise NotImplementedError\b", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    question: str
    status: str
    advice: str = ""

    @property
    def is_done(self) -> bool:
        return self.status in ("passes", "written")


class Diagnosis:
    def __init__(self, work: Work, ran: ScoredNotebook) -> None:
        self._work = work
        self._ran = ran
        self._cells = ran.repaired.cells
        self._code = [cell for cell in self._cells if cell.cell_type == "code"]

    def findings(self) -> Iterator[Finding]:
        for cell in self._cells:
            if _role(cell) == "written":
                yield self._written(cell)
            elif cell in self._answer_to:
                yield self._tested(cell)

    def errors(self) -> Iterator[str]:
        """Those that no finding shows, and that finishing a question would not cure."""
        shown = {answer for test, answer in self._answer_to.items() if self._failure_of(test)}
        for cell in self._code:
            is_covered = cell in shown or cell in self._answer_to or cell.is_unanswered
            if is_covered or not (error := self._error_in(cell)) or self._waits_for(cell, error):
                continue
            error = self._explained(cell, error)
            if cell.is_students_own:
                yield f"{error}\n{self._work.directions(cell)}"
                continue
            used = [each for each in self._used_by(cell) if each.is_students_own]
            if shown.intersection(used) or not (used or cell.is_instructors):
                continue
            titles = " and ".join(map(self._work.title, used))
            cause = f"\nIt uses your code in {titles}." * bool(used)
            yield f"The supplied {self._work.title(cell)}, fails.\n{error}{cause}"

    def _written(self, cell: Cell) -> Finding:
        place = f"{self._work.master.name}/{cell.name}"
        notes = self._ran.repaired.notes
        stray = [n.detail for n in notes if (n.kind, n.cell) == ("answer_elsewhere", place)]
        if not stray and not _is_blank(cell):
            return Finding(cell.name, "written")
        hint = f" If {stray[0]} holds your answer, move it there." if stray else ""
        return Finding(cell.name, "not answered", self._work.directions(cell) + hint)

    def _tested(self, test: Cell) -> Finding:
        question, answer = test.name.removeprefix("test_"), self._answer_to[test]
        directions = self._work.directions(answer)
        if answer and _is_blank(answer):
            return Finding(question, "not answered", directions)
        if not (failure := self._failure_of(test)):
            return Finding(question, "passes")
        cell = answer if answer and self._error_in(answer) else test
        error = failure if cell is test else self._error_in(cell)
        if answer and REACHED_A_STUB.search(error) and STUB_LINE.search(answer.source):
            advice = f"The line `raise NotImplementedError()` is still there.\n{directions}"
            return Finding(question, "not answered", advice)
        if needed := self._waits_for(cell, error):
            advice = f"It needs your answer to {needed.name}, which is not finished."
            return Finding(question, "waits", f"{advice}\n{self._work.directions(needed)}")
        return Finding(question, "fails", f"{self._explained(cell, error)}\n{directions}".strip())

    @cached_property
    def _answer_to(self) -> dict[Cell, Cell | None]:
        """For each test, the coded answer above it."""
        answers, answer = {}, None
        for cell in self._cells:
            if _role(cell) == "answer":
                answer = cell
            elif _role(cell) == "test":
                answers[cell] = answer
        return answers

    def _failure_of(self, test: Cell) -> str:
        return self._ran.verdicts[test.name].message

    def _error_in(self, cell: Cell) -> str:
        if cell.master and "raises-exception" in cell.master.cell["metadata"].get("tags", []):
            return ""
        result = self._ran.results[self._cells.index(cell)]
        if result.accident:
            return f"The cell {result.accident}."
        errors = (output for output in result.outputs if output.get("output_type") == "error")
        return next((f"{error['ename']}: {error['evalue']}" for error in errors), "")

    def _waits_for(self, cell: Cell, error: str) -> Cell | None:
        """The unfinished answer that explains this error, if one does."""
        undefined = UNDEFINED.search(error)
        if not (undefined or REACHED_A_STUB.search(error)):
            return None
        used = self._used_by(cell)
        unfinished = [
            each
            for each in used
            if each.master
            and each.master.is_answer
            and (_is_blank(each) or STUB_LINE.search(each.source))
        ]
        if undefined and not any(undefined[1] in self._gives[each] for each in used):
            return None
        return next(iter(unfinished), None)

    def _used_by(self, cell: Cell) -> list[Cell]:
        """The cells whose names this one uses, itself or through others. Tests give none."""
        givers = [each for each in self._code if each not in self._answer_to and each is not cell]
        used: list[Cell] = []
        names = _takes(cell)
        while more := [each for each in givers if each not in used and names & self._gives[each]]:
            used += more
            names = names.union(*map(_takes, more))
        return sorted(used, key=self._cells.index)

    @cached_property
    def _gives(self) -> dict[Cell, set[str]]:
        """What each cell defines or alters. A blank answer owes what its tests cannot find."""
        gives = {cell: syntax.changed_names(syntax.parse(cell.source)) for cell in self._code}
        known = set(vars(builtins)).union(*gives.values())
        for test, answer in self._answer_to.items():
            if answer in gives and _is_blank(answer):
                gives[answer] |= _takes(test) - known
        return gives

    def _explained(self, cell: Cell, error: str) -> str:
        """A name that is missing in a clean run was made out of order, or in a deleted cell."""
        if not (undefined := UNDEFINED.search(error)):
            return error
        name = undefined[1]
        makers = [c for c in self._code if name in syntax.global_names(syntax.parse(c.source))]
        if not makers:
            return f"No cell defines `{name}`. Is it misspelt, or from a cell that you deleted?"
        if self._cells.index(makers[0]) > self._cells.index(cell):
            return (
                f"`{name}` is defined only later, in {self._work.title(makers[0])}. "
                "The grader runs cells from top to bottom, so move it up."
            )
        return error


def _role(cell: Cell) -> str:
    return cell.master.role if cell.master else "plain"


def _is_blank(cell: Cell) -> bool:
    return cell.is_unanswered or not cell.source.strip()


def _takes(cell: Cell) -> set[str]:
    return set(syntax.read_before_set(syntax.parse(cell.source)))
