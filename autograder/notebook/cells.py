"""A cell's role and text. Nothing here needs nbgrader imported."""

import hashlib
import re
from typing import Any, Literal

Json = dict[str, Any]
Role = Literal["plain", "given", "test", "answer", "written", "task"]
"""`given` is locked; `answer` is judged by tests, `written` and `task` by a person."""


def role_of(tags: Json) -> Role:
    """Read a cell's role from its nbgrader metadata."""
    if tags.get("task"):
        return "task"
    if tags.get("solution"):
        return "written" if tags.get("grade") else "answer"
    if tags.get("grade"):
        return "test"
    return "given" if tags.get("locked") else "plain"


def checksum(source: str, cell_type: str, tags: Json) -> str:
    """The checksum that nbgrader stamps on a released cell."""
    is_grade, is_solution = tags.get("grade", False), tags.get("solution", False)
    is_locked = not is_solution and (is_grade or tags.get("locked", False))
    parts = [source, cell_type, is_grade, is_solution, is_locked, tags.get("grade_id")]
    if is_grade and isinstance(tags.get("points"), int | float):
        parts.append(float(tags["points"]))
    return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()


def runnable(source: str) -> str:
    """Drop leading blank lines, as IPython does, so that line numbers agree with it."""
    return re.sub(r"\A\s*\n", "", source)


def same_text(one: str, other: str) -> bool:
    """Equal but for white space, which editors change freely."""
    return one == other or one.split() == other.split()
