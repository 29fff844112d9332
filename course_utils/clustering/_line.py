"""Hierarchies written as a line of rows, with a height in each gap between them."""

import numpy as np

from course_utils._compile import kernel
from course_utils._validation import Indices, Matrix, Vector
from course_utils.distances._measures import Measure


@kernel
def _close_gaps(order: Indices, heights: Vector, gaps: Indices) -> Matrix:
    n = len(order)
    # Both ends of a stretch know the other end, and the number of the stretch's cluster.
    merges, other_end, node = np.empty((n - 1, 4)), np.empty(n, np.int64), np.empty(n, np.int64)
    for place in range(n):
        other_end[place], node[place] = place, order[place]
    for step in range(n - 1):
        gap = gaps[step]
        first, last = other_end[gap], other_end[gap + 1]
        merges[step, 0], merges[step, 1] = node[first], node[last]
        merges[step, 2], merges[step, 3] = heights[gap], last - first + 1
        other_end[first], other_end[last] = last, first
        node[first] = node[last] = n + step
    return merges


def merges_along(order: Indices, heights: Vector) -> Matrix:
    """Close the gaps from the lowest up, the rightmost first on a tie as in R; scipy's form."""
    return _close_gaps(order, heights, np.argsort(-heights, kind="stable")[::-1].copy())


@kernel
def _admit_nearest(
    to_newest: Vector, gaps: Vector, order: Indices, columns: Matrix, at: int
) -> None:
    """Of the rows from place `at` on, move there the one nearest to any row before it."""
    waiting, fresh = gaps[at:], to_newest[at:]
    for t in range(len(waiting)):
        waiting[t] = min(waiting[t], fresh[t])
    nearest, least = at, np.inf
    for t in range(len(waiting)):
        if waiting[t] < least:
            nearest, least = at + t, waiting[t]
            if least == 0:
                break
    gaps[at], gaps[nearest] = gaps[nearest], gaps[at]
    order[at], order[nearest] = order[nearest], order[at]
    for c in range(len(columns)):
        columns[c, at], columns[c, nearest] = columns[c, nearest], columns[c, at]


def spanning_line(measure: Measure, rows: Matrix) -> tuple[Indices, Vector]:
    """Return the order and the gaps in which Prim's algorithm reaches the rows.

    Every single-linkage cluster is a stretch of this line, and no matrix is needed to find it.
    """
    n = len(rows)
    places, order, gaps = np.arange(n), np.arange(n), np.full(n, np.inf)
    columns, to_newest = rows.T.copy(), np.empty((1, n))
    for at in range(1, n):
        newest = order[at - 1]
        measure.fill(rows[newest : newest + 1], columns, places[at:], to_newest)
        _admit_nearest(to_newest[0], gaps, order, columns, at)
    return order, gaps[1:]
