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
class Bank:
    answers: list[Answer] = field(default_factory=list)
    written: dict[str, list[str]] = field(default_factory=dict)
    """Sample answers to written questions, for simulated classes."""


def read_bank(course: Course, assignment: str, masters: Sequence[Master]) -> Bank:
    path = course.root / "banks" / f"{assignment}.toml"
    if not path.exists():
        return Bank()
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
        answers = [Answer(**table) for table in tables.pop("answer", [])]
        bank = Bank(answers, **tables)
    except (ValueError, TypeError) as error:
        raise CourseError(
            f"{path} is not a bank ({error}). Each [[answer]] has cell, verdict, source and why."
        ) from None
    names = {cell.name for master in masters for cell in master.cells if cell.is_answer}
    for answer in bank.answers:
        if answer.cell not in names:
            raise CourseError(f"{path}: the assignment has no answer cell {answer.cell!r}.")
        if answer.verdict not in VERDICTS:
            raise CourseError(f'{path}: a verdict is "wrong" or "right", not {answer.verdict!r}.')
    return bank
