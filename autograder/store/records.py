"""What grading learned about a submission, beyond the scores in the gradebook.

A record is written last, so a submission counts as graded only once everything else is in place.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from autograder.base.files import CLUTTER, folder_digest, replace_file
from autograder.notes import Verdict
from autograder.store.course import Course

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Record:
    status: Literal["graded", "held", "interrupted"]
    submission_digest: str = ""
    source_digest: str = ""
    environment_digest: str = ""
    flags: list[str] = field(default_factory=list)
    """What the instructor should be told. For held work, the first is the reason."""
    repairs: list[str] = field(default_factory=list)
    """Every repair, harmless ones included."""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By `notebook/grade_id`."""
    seconds: float = 0.0


def submission_digest(course: Course, assignment: str, student: str) -> str:
    folder = course.folder("submitted", assignment, student)
    return folder_digest(folder, [*course.directory.ignore, *CLUTTER])


def source_digest(course: Course, assignment: str) -> str:
    """Hash the master notebooks and their data."""
    folder = course.folder("source", assignment)
    return folder_digest(folder, course.directory.ignore, follow_links=True)


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """Return None for work that `course grade` has not met; stock nbgrader may have."""
    path = record_path(course, assignment, student)
    if not path.exists():
        return None
    stored = json.loads(path.read_bytes())
    del stored["version"]
    verdicts = {cell: Verdict(**verdict) for cell, verdict in stored.pop("verdicts").items()}
    return Record(**stored, verdicts=verdicts)


def write_record(course: Course, assignment: str, student: str, record: Record) -> None:
    content = json.dumps({"version": FORMAT_VERSION, **asdict(record)}, indent=1)
    replace_file(record_path(course, assignment, student), content.encode())


def record_path(course: Course, assignment: str, student: str) -> Path:
    return course.records_folder(assignment) / "students" / f"{student}.json"
