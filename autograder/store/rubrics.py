"""The rubrics that marks were given by. A master's own holds only until it is first used."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.notebook.rubric import Item, Rubric
from autograder.store.course import Course
from autograder.store.documents import read_document, write_document


@dataclass(frozen=True)
class KeptRubric:
    items: list[Item]
    masters: list[Item]
    """What the master had when these were stored, so that a later change there is noticed."""


@dataclass
class Rubrics:
    cells: dict[str, KeptRubric] = field(default_factory=dict)


def read_rubric(course: Course, assignment: str, key: str, masters: Rubric) -> KeptRubric:
    return _read(course, assignment).cells.get(key) or KeptRubric(list(masters), list(masters))


def keep_rubric(course: Course, assignment: str, key: str, rubric: KeptRubric) -> None:
    """Call this under the `marking_lock`."""
    if (rubrics := _read(course, assignment)).cells.get(key) != rubric:
        write_document(_path(course, assignment), Rubrics(rubrics.cells | {key: rubric}))


def _read(course: Course, assignment: str) -> Rubrics:
    return read_document(_path(course, assignment), Rubrics) or Rubrics()


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "rubrics.json"
