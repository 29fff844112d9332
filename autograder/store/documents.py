"""The small JSON files in which we keep what the gradebook has no column for."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from autograder.base.errors import CourseError
from autograder.base.files import replace_file

FORMAT_VERSION = 1
T = TypeVar("T")


def read_document(path: Path, build: Callable[..., T]) -> T | None:
    """Call `build` with the stored fields, if the file exists."""
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("version")) != FORMAT_VERSION:
            raise CourseError(f"{path} has format {version}. Upgrade `course` to read it.")
        return build(**fields)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise CourseError(f"{path} is damaged ({error}). Repair or restore it.") from error


def write_document(path: Path, fields: dict[str, Any]) -> None:
    replace_file(path, json.dumps({"version": FORMAT_VERSION, **fields}, indent=1).encode())
