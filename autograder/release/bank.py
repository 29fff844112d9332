"""An assignment's bank: wrong answers that must lose points, and right ones that must not."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.base.errors import CourseError
from autograder.base.files import Files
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


def model_answers(masters: Sequence[Master]) -> dict[str, str]:
    """By `notebook/grade_id`."""
    return {f"{m.name}/{c.name}": c.solution for m in masters for c in m.cells if c.is_answer}


def filled_in(masters: Sequence[Master], answers: Mapping[str, str]) -> Files:
    """The released notebooks with answers typed in. A bare `grade_id` beats `notebook/grade_id`."""
    files = {}
    for master in masters:
        cells = []
        for number, own in enumerate(master.cells):
            source = answers.get(own.name, answers.get(f"{master.name}/{own.name}", own.released))
            lines = source.splitlines(keepends=True)
            cells.append({"id": f"cell-{number}", **own.released_cell, "source": lines})
        notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
        text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
        files[f"{master.name}.ipynb"] = f"{text}\n".encode()
    return files
