"""Building a hierarchy from the bottom up."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import kernel
from course_utils._validation import Matrix, Vector

SINGLE, COMPLETE, AVERAGE = 0, 1, 2

# Unsigned, so that indexing by them needs no test for negatives.
Rows: TypeAlias = NDArray[np.uint32]


@kernel
def linked(linkage: int, to_a: float, to_b: float, size_a: float, size_b: float) -> float:
    """Return a cluster's distance to the union of a and b, from its distances to each."""
    if linkage == SINGLE:
        return min(to_a, to_b)
    if linkage == COMPLETE:
        return max(to_a, to_b)
    return (size_a * to_a + size_b * to_b) / (size_a + size_b)


@kernel
def _least_of(values: Vector, among: Rows) -> tuple[int, float]:
    """Return the first of `among` to have the least value, and that value."""
    first, least = -1, np.inf
    for t in range(len(among)):
        if values[among[t]] < least:
            first, least = among[t], values[among[t]]
            if least == 0:
                break
    return first, least


@kernel
def _place_of(row: int, alive: Rows) -> int:
    low, high = 0, len(alive) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if alive[middle] < row else (low, middle)
    return low


@kernel
def merge_all(D: Matrix, linkage: int) -> Matrix:
    """Merge the closest two clusters until one is left, and return the merges in scipy's form.

    A cluster lives in the row of its first member and remembers its nearest later cluster, so that
    the closest pair is found in one pass and the earliest pair wins a tie, as in R. The part of D
    above the diagonal is overwritten.
    """
    n = len(D)
    merges, size, gap = np.empty((n - 1, 4)), np.empty(n), np.empty(n)
    node, partner = np.empty(n, np.int64), np.empty(n, np.int64)
    alive: Rows = np.empty(n, np.uint32)
    for i in range(n):
        alive[i], node[i], size[i] = i, i, 1.0
    for i in range(n):
        partner[i], gap[i] = _least_of(D[i], alive[i + 1 :])
    for step in range(n - 1):
        a, height = _least_of(gap, alive)
        place_a, b = _place_of(a, alive), partner[a]
        merges[step, 0], merges[step, 1] = min(node[a], node[b]), max(node[a], node[b])
        merges[step, 2], merges[step, 3] = height, size[a] + size[b]
        place_b, size_a, size_b = _place_of(b, alive), size[a], size[b]
        node[a], size[a] = n + step, size_a + size_b
        earlier, between, later = (
            alive[:place_a],
            alive[place_a + 1 : place_b],
            alive[place_b + 1 :],
        )
        for i in earlier:
            D[i, a] = merged = linked(linkage, D[i, a], D[i, b], size_a, size_b)
            if merged < gap[i]:  # rounding can pull an average below both its parts
                partner[i], gap[i] = a, merged
        for i in between:
            D[a, i] = linked(linkage, D[a, i], D[i, b], size_a, size_b)
        for i in later:
            D[a, i] = linked(linkage, D[a, i], D[b, i], size_a, size_b)
        for place in range(place_b, len(alive) - 1):
            alive[np.uint64(place)] = alive[np.uint64(place + 1)]
        alive = alive[:-1]
        for place in range(place_b):
            i = alive[place]
            if partner[i] == a or partner[i] == b:
                partner[i], gap[i] = _least_of(D[i], alive[place + 1 :])
    return merges
