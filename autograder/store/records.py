"""What grading learned about a submission, beyond the scores in the gradebook."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.base.files import CLUTTER, folder_digest
from autograder.notes import Note, Verdict
from autograder.store.course import Course
from autograder.store.documents import Damaged, Fields, read_document, write_document

CONTROL = "control.json"
# Format 1 counted these as part of the work.
_NEWER_CLUTTER = {"Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Basis:
    """What a score on one cell rests on."""

    answer: str
    """A digest of the student's answer."""
    max_score: float
    auto: float | None = None
    test: str = ""
    """A digest of the test, with the locked code and the data that it uses."""


@dataclass(frozen=True)
class LapsedMark:
    basis: Basis
    manual: float | None
    extra: float


@dataclass(frozen=True)
class Record:
    status: Literal["graded", "held", "interrupted"]
    submission_digest: str = ""
    source_digest: str = ""
    environment_digest: str = ""
    notes: list[Note] = field(default_factory=list)
    """For held work, the first is the reason."""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By `notebook/grade_id`."""
    seconds: float = 0.0
    bases: dict[str, Basis] = field(default_factory=dict)
    lapsed: dict[str, LapsedMark] = field(default_factory=dict)
    """The manual marks that were given on another basis, which may yet come back."""

    @property
    def flags(self) -> list[str]:
        return [note.words() for note in self.notes if note.weight != "repair"]


def submission_digest(course: Course, assignment: str, student: str, stored: str = "") -> str:
    """Hash the work. Where `stored` is format 1's hash of this very work, that is returned."""
    folder, ignore = course.folder("submitted", assignment, student), course.directory.ignore
    digest = folder_digest(folder, [*ignore, *CLUTTER])
    if stored in ("", digest):
        return digest
    is_same = stored == folder_digest(folder, [*ignore, *set(CLUTTER) - _NEWER_CLUTTER])
    return stored if is_same else digest


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """Return None for work that `course grade` has not met; stock nbgrader may have."""
    try:
        return read_document(record_path(course, assignment, student), Record, _from_format_1)
    except Damaged:  # Grading again writes it anew.
        return Record("interrupted")


def write_record(course: Course, assignment: str, student: str, record: Record) -> None:
    write_document(record_path(course, assignment, student), record)


def read_control(course: Course, assignment: str) -> Record:
    """Return how the master fared when it was last graded as a student is."""
    with suppress(Damaged):
        if control := read_document(course.records_folder(assignment) / CONTROL, Record):
            return control
    return Record("interrupted")


def write_control(course: Course, assignment: str, control: Record) -> None:
    write_document(course.records_folder(assignment) / CONTROL, control)


def outdate_stock_grades(course: Course, assignment: str, student: str) -> None:
    """Call this before replacing work: nbgrader keeps no digest, so its scores would pass on."""
    is_graded = course.folder("autograded", assignment, student).is_dir()
    if is_graded and not record_path(course, assignment, student).exists():
        write_record(course, assignment, student, Record("held"))


def record_path(course: Course, assignment: str, student: str) -> Path:
    return course.records_folder(assignment) / "students" / f"{student}.json"


def _from_format_1(fields: Fields) -> Fields:
    flags, repairs = fields.pop("flags"), fields.pop("repairs")
    notes = [{"kind": "worded_flag", "detail": flag} for flag in flags]
    notes += [{"kind": "worded_repair", "detail": text} for text in repairs if text not in flags]
    if notes and fields["status"] == "held":
        notes[0]["kind"] = "worded_hold"
    return fields | {"notes": notes}
