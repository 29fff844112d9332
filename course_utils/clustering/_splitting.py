"""Building a hierarchy from the top down, by splinter groups."""

from functools import partial

import numpy as np

from course_utils._compile import kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Mask, Matrix, Vector
from course_utils.clustering._line import merges_along

_NEAR_TIE = 1e-10


@inner_kernel
def _survey(D: Matrix, members: Indices, totals: Vector) -> float:
    """Set each member's total distance to the others, and return the cluster's diameter."""
    diameter = 0.0
    for i in members:
        total, distances = 0.0, D[i]
        for j in members:
            total += distances[np.uint64(j)]
            diameter = max(diameter, distances[np.uint64(j)])
        totals[i] = total
    return diameter


@inner_kernel
def _exact_urge(D: Matrix, members: Indices, gone: Mask, i: int, n_gone: int) -> float:
    to_rest = to_splinter = 0.0
    for j in members:
        if gone[j]:
            to_splinter += D[i, j]
        else:
            to_rest += D[i, j]
    return to_rest / (len(members) - n_gone - 1) - to_splinter / n_gone


@inner_kernel
def _next_to_leave(
    D: Matrix, members: Indices, gone: Mask, urges: Vector, n_gone: int, slack: float
) -> int:
    """Return the first member with the greatest positive urge to leave, or -1.

    Urges come from running sums. Those near the top are summed afresh in R's order, so that
    rounding decides ties as it does there.
    """
    top = 0.0
    for t in range(len(members)):
        top = max(top, urges[t])
    leaver, greatest, last = -1, 0.0, -1
    for t in range(len(members)):
        if urges[t] >= top - slack:
            i = members[t]
            if last >= 0 and urges[t] == urges[last] and D[members[last], i] == 0:
                continue  # a copy of the row just tried
            urge, last = _exact_urge(D, members, gone, i, n_gone), t
            if urge > greatest:
                leaver, greatest = i, urge
    return leaver


@partial(inner_kernel, makes_arrays=True)
def splinter(D: Matrix, members: Indices, totals: Vector, gone: Mask, diameter: float) -> None:
    """Mark in `gone` the outermost member, and all who then prefer its group to the rest."""
    leaver = members[0]
    for i in members:
        gone[i] = False
        if totals[i] > totals[leaver]:
            leaver = i
    to_splinter, urges = np.zeros(len(members)), np.empty(len(members))
    for n_gone in range(1, len(members)):
        gone[leaver] = True
        n_others = len(members) - n_gone - 1
        if n_others == 0 or diameter == 0:
            return
        per_other, per_gone, distances = 1 / n_others, 1 / n_gone, D[leaver]
        for t in range(len(members)):
            i = np.uint64(members[t])
            to_splinter[t] += distances[i]
            urge = (totals[i] - to_splinter[t]) * per_other - to_splinter[t] * per_gone
            urges[t] = -np.inf if gone[i] else urge
        leaver = _next_to_leave(D, members, gone, urges, n_gone, _NEAR_TIE * diameter)
        if leaver < 0:
            return


@partial(inner_kernel, makes_arrays=True)
def _divide(
    D: Matrix, members: Indices, totals: Vector, gone: Mask, diameter: float
) -> tuple[int, float, float]:
    """Split `members` in place, the first one's part first; return its size and both diameters."""
    splinter(D, members, totals, gone, diameter)
    side, right = gone[members[0]], np.empty(len(members), np.int64)
    n_left = n_right = 0
    for i in members:
        if gone[i] == side:
            members[n_left] = i
            n_left += 1
        else:
            right[n_right] = i
            n_right += 1
    for t in range(n_right):
        members[n_left + t] = right[t]
    if diameter == 0:
        return n_left, 0.0, 0.0
    return n_left, _survey(D, members[:n_left], totals), _survey(D, members[n_left:], totals)


@kernel
def _banner(D: Matrix) -> tuple[Indices, Vector]:
    """Split every cluster until each row is alone, which leaves the rows in a line.

    Return that order, and for each gap in it the diameter of the cluster that was split there.
    """
    n = len(D)
    heights, totals, gone = np.empty(n - 1), np.empty(n), np.empty(n, np.bool_)
    # A cluster is a stretch of `order`; its end and diameter are filed under its start.
    order, end, diameter = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    for i in range(n):
        order[i] = i
    end[0], diameter[0] = n, _survey(D, order, totals)
    for start in range(n):
        while end[start] > start + 1:
            height, members = diameter[start], order[start : end[start]]
            n_left, left_width, right_width = _divide(D, members, totals, gone, height)
            middle = start + n_left
            heights[middle - 1] = height
            end[start], end[middle] = middle, end[start]
            diameter[start], diameter[middle] = left_width, right_width
    return order, heights


def split_all(D: Matrix) -> Matrix:
    """Return DIANA's splits in scipy's form, as the merges that would undo them."""
    return merges_along(*_banner(D))
