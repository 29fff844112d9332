"""Reads one student's folder, within the limits and without following links out of it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.base.files import CLUTTER, Files, is_notebook, walk
from autograder.engine.execution.job import MEGABYTE
from autograder.grading.settings import Settings
from autograder.notes import Held, Note

TIMESTAMP = "timestamp.txt"
RECEIPTS = (TIMESTAMP, "submission_secret.txt")


@dataclass
class HandedIn:
    files: Files = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    timestamp: datetime | None = None


def read_submission(folder: Path, settings: Settings) -> HandedIn:
    limits, course = settings.grader, settings.course
    real = folder.resolve()
    is_link = folder.is_symlink() or folder.parent.is_symlink()
    if is_link and real.is_relative_to(course.root) and not real.is_relative_to(folder.parent):
        raise Held(str(real), "linked_folder")

    handed_in = HandedIn()
    sizes = {}
    for path in walk(folder, [*course.directory.ignore, *CLUTTER]):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or (path.is_symlink() and not path.resolve().is_relative_to(real)):
            handed_in.notes.append(Note("linked_file", detail=name))
            continue
        sizes[name] = path.stat().st_size
        if is_notebook(name) and sizes[name] > limits.notebook_mb * MEGABYTE:
            raise _too_large(name, sizes[name], limits.notebook_mb, "notebook_mb")
        if len(sizes) > limits.submission_files:
            excess = f"it has over {limits.submission_files} files (c.Grader.submission_files)"
            raise Held(excess, "past_a_limit")
    if (total := sum(sizes.values())) > limits.submission_mb * MEGABYTE:
        raise _too_large("it", total, limits.submission_mb, "submission_mb")

    handed_in.files = {name: (folder / name).read_bytes() for name in sizes}
    if written := handed_in.files.get(TIMESTAMP, b"").decode("utf-8-sig", "replace").strip():
        try:
            handed_in.timestamp = parse_utc(written)
        except (ValueError, OverflowError):
            handed_in.notes.append(Note("bad_timestamp"))
    return handed_in


def _too_large(what: str, size: int, limit: int, setting: str) -> Held:
    excess = f"{what} is {size / MEGABYTE:.0f} MB, and the limit is {limit} MB (c.Grader.{setting})"
    return Held(excess, "past_a_limit")
