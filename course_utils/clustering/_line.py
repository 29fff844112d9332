"""Hierarchies written as a line of rows, with a height in each gap between them."""

import numpy as np

from course_utils._compile import kernel
from course_utils._validation import Indices, Matrix, Vector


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
