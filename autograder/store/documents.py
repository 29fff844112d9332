"""The JSON files in which we keep what the gradebook has no column for. Each has a version."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from autograder.base.errors import CourseError
from autograder.base.files import replace_file

FORMAT_VERSION = 2
T = TypeVar("T")
Fields = dict[str, Any]


class Damaged(CourseError):
    """A document does not hold what its kind should."""


def read_document(
    path: Path, kind: type[T], from_format_1: Callable[[Fields], Fields] = dict
) -> T | None:
    """Return the file as the dataclass `kind`, or None if there is no such file."""
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("version")) > FORMAT_VERSION:
            raise CourseError(
                f"{path} was written by a later version of `course` (format {version}). "
                "Upgrade to read it."
            )
        return msgspec.convert(from_format_1(fields) if version == 1 else fields, kind)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, AttributeError, msgspec.ValidationError) as error:
        raise Damaged(f"{path} is damaged ({error}). Repair or restore it.") from error


def write_document(path: Path, document: object) -> None:
    fields = {"version": FORMAT_VERSION, **msgspec.to_builtins(document)}
    replace_file(path, json.dumps(fields, indent=1).encode())


@contextmanager
def editing(path: Path, kind: type[T]) -> Iterator[T]:
    """Give the document to change, and store it. Others who edit it wait their turn."""
    with FileLock(path.with_name(f".{path.name}.lock")):
        document = read_document(path, kind) or kind()
        yield document
        write_document(path, document)
