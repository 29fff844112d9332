"""How a test cell went."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """A named part of a test that gives partial credit. A slip has no points and earns below 0."""

    name: str
    points: float
    earned: float
    message: str = ""


@dataclass(frozen=True)
class Verdict:
    score: float
    message: str = ""
    """For the student: why points were lost. It never quotes a hidden test."""
    mistake: str = ""
    """For the instructor: a short label that is the same for students who failed alike."""
    parts: tuple[Part, ...] = ()
