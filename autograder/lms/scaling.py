"""A score in the points that an LMS expects."""

import math

from autograder.base.errors import CourseError
from autograder.store.standing import Standing


def scaled(standing: Standing, theirs: float, where: str, *, scale: bool) -> float:
    """To two decimals, which is all that an LMS keeps."""
    score, ours = standing.score or 0.0, standing.max_score
    if math.isclose(ours, theirs, abs_tol=0.005):
        return round(score, 2)
    if not scale or not ours or not theirs:
        raise CourseError(
            f"The assignment is out of {ours:g}, but {where} expects grades out of {theirs:g}. "
            "Add --scale to convert them, or change the maximum in the LMS."
        )
    return round(score * theirs / ours, 2)
