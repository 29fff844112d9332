"""Where an assignment is in the LMS, and what we last took from there and sent there."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import editing, read_document


@dataclass(frozen=True)
class Column:
    key: str
    """What tells the column in any export, such as the LMS's id for it."""
    maximum: float | None = None
    """As the instructor gave it, for a file that does not."""


@dataclass
class Link:
    columns: dict[str, Column] = field(default_factory=dict)
    """By LMS."""
    url: str = ""
    """The assignment's page in Canvas. The fields below are by Canvas's user id."""
    due: str = ""
    """The class's due date in Canvas, in UTC."""
    pulled: dict[str, int] = field(default_factory=dict)
    """The number of the last attempt."""
    sent: dict[str, list[str]] = field(default_factory=dict)
    """Our last grade, or while it is not known whether a new one arrived, both."""
    waived: dict[str, int] = field(default_factory=dict)
    """The attempt for which we turned Canvas's own late penalty off."""


def read_link(course: Course, assignment: str) -> Link:
    return read_document(_path(course, assignment), Link) or Link()


def linking(course: Course, assignment: str) -> AbstractContextManager[Link]:
    return editing(_path(course, assignment), Link)


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "lms.json"
