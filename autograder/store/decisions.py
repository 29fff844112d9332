"""What the instructor has decided about an assignment, where the gradebook has no column for it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import editing, read_document
from autograder.store.standing import GivenScore

EVERYONE = ""


@dataclass(frozen=True)
class Acceptance:
    by: str
    when: str


@dataclass
class Decisions:
    timezone: str = ""
    percent_a_day: float = 0.0
    grace_minutes: float = 0.0
    excused: dict[str, str] = field(default_factory=dict)
    """Each student, with the LMS that excused them, if it was not done here."""
    extensions: dict[str, float] = field(default_factory=dict)
    """In seconds. Each waits here until the student has a submission in the gradebook."""
    scores: dict[str, GivenScore] = field(default_factory=dict)
    accepted: dict[str, dict[str, Acceptance]] = field(default_factory=dict)
    """By student or `EVERYONE`, and then by the digest of what the doubt was about."""


def read_decisions(course: Course, assignment: str) -> Decisions:
    return read_document(_path(course, assignment), Decisions) or Decisions()


def deciding(course: Course, assignment: str) -> AbstractContextManager[Decisions]:
    return editing(_path(course, assignment), Decisions)


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "decisions.json"
