"""Slips that leave an answer's method right: each costs once, however many checks it touches."""

from contextvars import ContextVar
from enum import Enum

from course_utils.checks._failure import CheckFailed


class Slip(Enum):
    CHANGES_DATA = (
        "Changes its arguments",
        "The function changes the data that it is given. Work on a copy, and look out "
        "for +=, *=, sort(), shuffle() and inplace=True.",
    )
    ROUNDS = (
        "Rounds its result",
        "The result is right, but rounded. Return every digit, and round only what you print.",
    )

    def __init__(self, title: str, hint: str) -> None:
        self.title = title
        self.hint = hint


noted_slips: ContextVar[dict[Slip, CheckFailed] | None] = ContextVar("noted_slips", default=None)


def slip(kind: Slip, **facts: str) -> None:
    """Fail or, within a question that has parts, take note and let the checks go on."""
    failure = CheckFailed(kind.hint, **facts)
    if (noted := noted_slips.get()) is None:
        raise failure
    noted.setdefault(kind, failure)
