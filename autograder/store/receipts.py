"""What the LMS said about the work that is now in `submitted/`."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.base.files import folder_digest
from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.documents import Damaged, Fields, read_document, write_document


@dataclass(frozen=True)
class Receipt:
    lms: str
    prefix: str = ""
    """What the LMS put before each file's name. It reads the student back from this."""
    names: list[str] = field(default_factory=list)
    """The files, as the download named them. Empty if the work came another way."""
    marked_late: bool = False
    is_draft: bool = False
    time: str = ""
    """ISO 8601, with no offset where the LMS named no zone. So are `due` and `extended_to`."""
    due: str = ""
    """The student's own due date in the LMS, where it is not the class's."""
    extended_to: str = ""
    unread_time: str = ""
    unread_extension: str = ""
    stamp: str = ""
    """`time` in UTC, as it was written to timestamp.txt."""
    stated_time: str = ""
    """The time that the instructor gave with `course handed-in`, in UTC."""
    order: float = 0
    """Grows from one attempt to the next. Zero where the LMS gives no such number."""
    digest: str = ""
    earlier: list[str] = field(default_factory=list)
    """The digests of the attempts that do not count."""
    notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Fail on reading a damaged receipt, and not later."""
        for time in filter(None, (self.due, self.extended_to, self.stamp, self.stated_time)):
            datetime.fromisoformat(time)
        if self.time or self.stamp:
            datetime.fromisoformat(self.time)


DAMAGED = Receipt("", notes=[Note("receipt_damaged")])


def content_digest(folder: Path) -> str:
    return folder_digest(folder, ignore=["timestamp.txt"])


def read_receipt(course: Course, assignment: str, student: str) -> Receipt | None:
    """Return None for work that did not come through `course collect` or `course pull`."""
    try:
        receipt = read_document(_path(course, assignment, student), Receipt, _from_format_1)
    except Damaged:
        return DAMAGED
    if receipt and receipt.stated_time and not receipt.names:
        # Nothing renews this receipt when nbgrader's exchange brings other work.
        folder = course.folder("submitted", assignment, student)
        return receipt if folder.is_dir() and receipt.digest == content_digest(folder) else None
    return receipt


def write_receipt(course: Course, assignment: str, student: str, receipt: Receipt) -> None:
    write_document(_path(course, assignment, student), receipt)


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.records_folder(assignment) / "receipts" / f"{student}.json"


def _from_format_1(fields: Fields) -> Fields:
    return fields | {"notes": [{"kind": "worded_flag", "detail": f} for f in fields.pop("flags")]}
