"""How one named part of a test is shown."""

from autograder.base.wording import points
from autograder.notes.verdict import Part


def tone_of_part(part: Part) -> str:
    return "full" if part.earned >= part.points else "partial" if part.earned > 0 else "none"


def points_of_part(part: Part) -> str:
    """A slip has no points of its own, and only takes some away."""
    earned = points(part.earned).replace("-", "−")
    return f"{earned} / {points(part.points)}" if part.points else earned
