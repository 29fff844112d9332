"""What the instructor has decided about an assignment, where the gradebook has no column for it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from autograder.store.course import Course
from autograder.store.documents import read_document, write_document


@dataclass(frozen=True)
class GivenScore:
    points: float
    comment: str
    submission_digest: str
    """The work that the score was given for. Empty if nothing had been handed in."""


@dataclass
class Decisions:
    timezone: str = ""
    percent_a_day: float = 0.0
    extensions: dict[str, float] = field(default_factory=dict)
    """In seconds. Each waits here until the student has a submission in the gradebook."""
    scores: dict[str, GivenScore] = field(default_factory=dict)


def read_decisions(course: Course, assignment: str) -> Decisions:
    def build(scores: dict[str, Any], **rest: Any) -> Decisions:
        return Decisions(**rest, scores={name: GivenScore(**s) for name, s in scores.items()})

    return read_document(_path(course, assignment), build) or Decisions()


def write_decisions(course: Course, assignment: str, decisions: Decisions) -> None:
    write_document(_path(course, assignment), asdict(decisions))


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "decisions.json"
