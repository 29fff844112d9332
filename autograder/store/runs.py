"""Keeps what each submission's cells last did, to shorten a regrade. Any of it may be deleted."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.base.files import replace_file
from autograder.store.course import Course

LARGEST = 5 * 2**20
T = TypeVar("T")


def read_run(course: Course, assignment: str, student: str, key: str, kind: type[T]) -> T | None:
    """Return what was written with this key, which must cover the grader's own version."""
    with suppress(OSError, msgspec.DecodeError):
        stored_key, _, content = _path(course, assignment, student).read_bytes().partition(b"\n")
        if stored_key == key.encode():
            return msgspec.msgpack.decode(content, type=kind)
    return None


def write_run(course: Course, assignment: str, student: str, key: str, run: object) -> None:
    """None, or a run that is too large or odd to keep, removes the last one."""
    path = _path(course, assignment, student)
    with suppress(OSError, ValueError, OverflowError):
        path.unlink(missing_ok=True)
        if run is not None and len(content := msgspec.msgpack.encode(run)) <= LARGEST:
            replace_file(path, f"{key}\n".encode() + content)


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.records_folder(assignment) / "runs" / f"{student}.msgpack"
