"""Building a hierarchy from the bottom up."""

import numpy as np

from course_utils._compile import kernel
from course_utils._validation import Indices, Matrix

SINGLE, COMPLETE, AVERAGE = 0, 1, 2


@kernel
def linked(linkage: int, to_a: float, to_b: float, size_a: float, size_b: float) -> float:
    """Return a cluster's distance to the union of a and b, from its distances to each."""
    if linkage == SINGLE:
        return min(to_a, to_b)
    if linkage == COMPLETE:
        return max(to_a, to_b)
    return (size_a * to_a + size_b * to_b) / (size_a + size_b)


@kernel
def _nearest_of(D: Matrix, i: int, others: Indices) -> tuple[int, float]:
    nearest, least, distances = -1, np.inf, D[i]
    for j in others:
        if distances[np.uint64(j)] < least:
            nearest, least = j, distances[j]
    return nearest, least


@kernel
def merge_all(D: Matrix, linkage: int) -> Matrix:
    """Merge the closest two clusters until one is left, and return the merges in scipy's form.

    A cluster lives in the row of its first member and remembers its nearest later cluster, so that
    the closest pair is found in one pass and the earliest pair wins a tie, as in R. The part of D
    above the diagonal is overwritten.
    """
    n = len(D)
    merges, size, gap = np.empty((n - 1, 4)), np.empty(n), np.empty(n)
    alive, node, partner = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    for i in range(n):
        alive[i], node[i], size[i] = i, i, 1.0
    for i in range(n):
        partner[i], gap[i] = _nearest_of(D, i, alive[i + 1 :])
    for step in range(n - 1):
        a, height = 0, np.inf
        for i in alive:
            if gap[i] < height:
                a, height = i, gap[i]
        b = partner[a]
        merges[step, 0], merges[step, 1] = min(node[a], node[b]), max(node[a], node[b])
        merges[step, 2], merges[step, 3] = height, size[a] + size[b]
        kept = 0
        for i in alive:
            if i != b:
                alive[kept] = i
                kept += 1
        alive = alive[:kept]
        for i in alive:
            if i != a:
                low, high = min(i, a), max(i, a)
                to_b = D[min(i, b), max(i, b)]
                D[low, high] = linked(linkage, D[low, high], to_b, size[a], size[b])
        node[a], size[a] = n + step, size[a] + size[b]
        for place in range(kept):
            i = alive[place]
            if i == a or partner[i] == a or partner[i] == b:
                partner[i], gap[i] = _nearest_of(D, i, alive[place + 1 :])
            elif i < a and D[i, a] < gap[i]:  # rounding can pull an average below both its parts
                partner[i], gap[i] = a, D[i, a]
    return merges
