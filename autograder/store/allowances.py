"""The extra time that holds for the whole term: standing extensions and free late days."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import editing, read_document


@dataclass
class Allowances:
    late_days: int = 0
    own_late_days: dict[str, int] = field(default_factory=dict)
    """In place of `late_days`."""
    extensions: dict[str, float] = field(default_factory=dict)
    """The seconds that are added to each of a student's due dates."""

    def late_days_of(self, student: str) -> int:
        return self.own_late_days.get(student, self.late_days)


def read_allowances(course: Course) -> Allowances:
    return read_document(_path(course), Allowances) or Allowances()


def allowing(course: Course) -> AbstractContextManager[Allowances]:
    return editing(_path(course), Allowances)


def _path(course: Course) -> Path:
    return course.root / "records" / "allowances.json"
