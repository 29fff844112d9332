"""The audit's leads that a person has looked into, and that need not be shown again."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.decisions import Acceptance
from autograder.store.documents import editing, read_document
from autograder.store.history import now


@dataclass
class Leads:
    confirmed: dict[str, Acceptance] = field(default_factory=dict)
    """By a digest of the student, the answer and its mark, so that it lapses with any of them."""


def read_leads(course: Course, assignment: str) -> Leads:
    return read_document(_path(course, assignment), Leads) or Leads()


def confirm_mark(course: Course, assignment: str, digest: str, by: str) -> None:
    with editing(_path(course, assignment), Leads) as leads:
        leads.confirmed[digest] = Acceptance(by, now())


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "audit.json"
