"""Reads how a test ended: its exception, or the value of its last line."""

import builtins
import enum
import numbers
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterable
from types import CodeType
from typing import Any

from .authorship import Authorship
from .rewriting import alias

globals()["__builtins__"] = dict(vars(builtins))

LONGEST_MESSAGE = 2000
FRAMES_SHOWN = 6
CALL = re.compile(r"\w\([^()]+")


def partial_credit(value: Any, *, is_silenced: bool) -> float | None:
    """The points that a test's last value stands for; None when it says nothing about points."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic | numpy.ndarray) and value.ndim == 0:
        value = value.item()
    if value is False:
        return 0.0
    if value is True or is_silenced or isinstance(value, enum.Enum):
        return None
    if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
        return float(value)
    return None


def reports_failure(value: Any) -> bool:
    """Whether `value` is the result of a unittest, doctest or pytest run that failed."""
    kind = type(value)
    if kind.__module__.startswith("unittest") and kind.__name__ == "TestProgram":
        value = value.result
    unittest = sys.modules.get("unittest")
    if unittest and isinstance(value, unittest.TestResult):
        return not value.wasSuccessful()
    if (kind.__module__, kind.__name__) == ("doctest", "TestResults"):
        return bool(value.failed)
    return "pytest" in kind.__module__ and kind.__name__ == "ExitCode" and bool(value)


def describe(
    error: BaseException,
    authorship: Authorship,
    filename: str,
    lines: list[str],
    hidden_lines: Collection[int],
) -> tuple[dict[str, Any], list[str]]:
    """Return the fields of a `Failure`, and a short traceback for the marker."""
    frames = [(f.f_code, line) for f, line in traceback.walk_tb(error.__traceback__)]
    numbers_here = [line for code, line in frames if code.co_filename == filename and line]
    students = [(code, line) for code, line in frames if authorship.is_students(code.co_filename)]
    line = "".join(lines[numbers_here[-1] - 1 :][:1]).strip() if numbers_here else ""
    message = _text(error)

    # Whatever passed through the student's code could be carrying a hidden input.
    hint = ""
    is_hidden = any(n in hidden_lines for n in numbers_here or hidden_lines)
    if isinstance(error, AssertionError) and all(
        authorship.is_trusted(code.co_filename) for code, _ in frames
    ):
        hint = str(getattr(error, "hint", ""))
        if not hint and (not frames or authorship.is_instructors(frames[-1][0].co_filename)):
            is_secret = is_hidden and frames and _may_reveal(message, frames[-1][0], lines)
            hint = "" if is_secret else message
    name = next(kind.__name__ for kind in type(error).__mro__ if authorship.is_installed(kind))
    failure = {
        "name": name,
        "message": message,
        "line": line,
        "hint": hint[:LONGEST_MESSAGE],
        "is_hidden": is_hidden,
    }
    trail = [f"In the test: {line}"] if line else []
    trail += [f"In {code.co_name}, line {number}" for code, number in students[-FRAMES_SHOWN:]]
    return failure, [*trail, f"{name}: {message}" if message else name]


def describe_parts(parts: Iterable[Any], explain: Callable[..., Any]) -> list[list[Any]]:
    """The fields of a `PartResult` for each part of what `checks.score` returns."""
    described = []
    for part in parts:
        if failure := part.failure and explain(part.failure)[0]:
            failure["is_hidden"] = part.is_hidden or (
                failure["is_hidden"] and bool(failure["line"])
            )
        described.append([part.name, float(part.points), float(part.earned), failure])
    return described


def _may_reveal(message: str, code: CodeType, lines: list[str]) -> bool:
    """Whether values were formatted into the message, or it quotes a call that the test makes."""
    source = "\n".join(lines)
    rest = source.replace(message, "")
    return message not in code.co_consts or any(call in rest for call in CALL.findall(message))


def _text(error: BaseException) -> str:
    try:
        return str(error)[:LONGEST_MESSAGE].replace(alias(""), "")
    except Exception:
        return ""
