"""What the LMS said about the work that is now in `submitted/`."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import read_document, write_document


@dataclass(frozen=True)
class Receipt:
    lms: str
    prefix: str = ""
    """What the LMS put before each file's name. It reads the student back from this."""
    names: list[str] = field(default_factory=list)
    """The files, as the download named them."""
    marked_late: bool = False
    time: str = ""
    """ISO 8601, with no offset where the LMS named no zone."""
    stamp: str = ""
    """The same time in UTC, as it was written to timestamp.txt."""
    stated_time: str = ""
    """The time that the instructor gave with `course handed-in`, in UTC."""
    order: float = 0
    """Grows from one attempt to the next. Zero where the LMS gives no such number."""
    digest: str = ""
    earlier: list[str] = field(default_factory=list)
    """The digests of the attempts that do not count."""
    flags: list[str] = field(default_factory=list)


def read_receipt(course: Course, assignment: str, student: str) -> Receipt | None:
    """Return None for work that did not come through `course collect`."""
    return read_document(_path(course, assignment, student), Receipt)


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    write_document(_path(course, assignment, student), receipt)


def feedback_name(course: Course, assignment: str, student: str, notebook: str) -> str:
    """The path of a feedback page in the zip that goes back to the LMS the work came from."""
    receipt = read_receipt(course, assignment, student)
    prefix = receipt.prefix if receipt and receipt.prefix else f"{student}/"
    return f"{prefix}{notebook}.html"


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.records_folder(assignment) / "receipts" / f"{student}.json"
