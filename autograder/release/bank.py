"""An assignment's bank: wrong answers that must lose points, and right ones that must not."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.base.errors import CourseError
from autograder.notebook.masters import Master
from autograder.store.course import Course

VERDICTS = ("wrong", "right")


@dataclass(frozen=True)
class Answer:
    cell: str
    verdict: str
    source: str
    why: str = ""


@dataclass(frozen=True)
class Dismissal:
    """Mutants that are not to be reported: a cell's, one line's, or one change to that line."""

    cell: str
    why: str
    line: str = ""
    becomes: str = ""


@dataclass(frozen=True)
class Bank:
    answers: list[Answer] = field(default_factory=list)
    written: dict[str, list[str]] = field(default_factory=dict)
    """Sample answers to written questions, for simulated classes."""
    dismissed: list[Dismissal] = field(default_factory=list)


def read_bank(course: Course, assignment: str, masters: Sequence[Master]) -> Bank:
    path = course.root / "banks" / f"{assignment}.toml"
    if not path.exists():
        return Bank()
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
        answers = [Answer(**table) for table in tables.pop("answer", [])]
        dismissed = [Dismissal(**table) for table in tables.pop("dismissed", [])]
        bank = Bank(answers, dismissed=dismissed, **tables)
    except (ValueError, TypeError) as error:
        raise CourseError(
            f"{path} is not a bank ({error}). Each [[answer]] has cell, verdict, source and why. "
            "Each [[dismissed]] has cell and why, and may have line and becomes."
        ) from None
    names = {cell.name for master in masters for cell in master.cells if cell.is_answer}
    if unknown := {a.cell for a in answers}.union(d.cell for d in dismissed) - names:
        raise CourseError(f"{path}: the assignment has no answer cell {min(unknown)!r}.")
    if any(not str(each.why).strip() for each in bank.dismissed):
        raise CourseError(f"{path}: give each [[dismissed]] its reason, in why.")
    for answer in bank.answers:
        if answer.verdict not in VERDICTS:
            raise CourseError(f'{path}: a verdict is "wrong" or "right", not {answer.verdict!r}.')
    return bank
