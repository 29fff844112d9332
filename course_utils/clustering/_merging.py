"""Building a hierarchy from the bottom up."""

from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Matrix, Vector

SINGLE, COMPLETE, AVERAGE, WARD = 0, 1, 2, 3

# Unsigned, so that indexing by them needs no test for negatives.
Rows: TypeAlias = NDArray[np.uint32]


class Clusters(NamedTuple):
    """Each cluster lives in the row of its first member, and remembers its nearest later cluster.

    So the closest pair is found in one pass, and the earliest pair wins a tie, as in R.
    """

    D: Matrix  # above the diagonal, the distances between clusters; squared for Ward's linkage
    linkage: int
    alive: Rows  # begins with the rows that hold a cluster
    n_alive: Indices  # how many they are, in one cell
    size: Vector
    node: Indices  # the cluster's number in scipy's form
    partner: Indices
    gap: Vector  # the distance to the partner


@kernel
def agglomerate(D: Matrix, linkage: int) -> Matrix:
    """Merge the two closest clusters until one is left, and return a row for each merge.

    This overwrites the part of D above the diagonal, and reads no other part.
    """
    clusters = each_row_alone(D, linkage)
    merges = np.empty((len(D) - 1, 4))
    for step in range(len(D) - 1):
        a, b, height = closest_pair(clusters)
        write_down(merges[step], clusters, a, b, height)
        merge(clusters, a, b)  # also updates the distances to the new cluster
    return merges


@inner_kernel
def linked(
    linkage: int, to_a: float, to_b: float, a_to_b: float, size_a: float, size_b: float, size: float
) -> float:
    """Return the distance from a cluster of `size` rows to the union of clusters a and b."""
    if linkage == SINGLE:
        return min(to_a, to_b)
    if linkage == COMPLETE:
        return max(to_a, to_b)
    if linkage == AVERAGE:
        return (size_a * to_a + size_b * to_b) / (size_a + size_b)
    total = (size_a + size) * to_a + (size_b + size) * to_b - size * a_to_b
    return total / (size_a + size_b + size)


@inner_kernel
def _least_of(values: Vector, among: Rows) -> tuple[int, float]:
    """Return the first of `among` to have the least value, and that value."""
    first, least = -1, np.inf
    for t in range(len(among)):
        if values[among[t]] < least:
            first, least = among[t], values[among[t]]
            if least == 0:
                break
    return first, least


@inner_kernel
def _place_of(row: int, alive: Rows) -> int:
    low, high = 0, len(alive) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if alive[middle] < row else (low, middle)
    return low


@inner_kernel
def _square(D: Matrix) -> None:
    total = 0.0
    for i in range(len(D)):
        later = D[i][i + 1 :]
        for j in range(len(later)):
            later[j] *= later[j]
            total += later[j]
    if not total * 4 * len(D) < np.inf:  # no update in `linked` can exceed this
        raise ValueError("The squared distances overflow to infinity. Rescale the columns.")


@partial(inner_kernel, makes_arrays=True)
def each_row_alone(D: Matrix, linkage: int) -> Clusters:
    """Make a cluster of every row."""
    n = len(D)
    if linkage == WARD:
        _square(D)
    size, gap = np.empty(n), np.empty(n)
    node, partner, n_alive = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(1, np.int64)
    alive: Rows = np.empty(n, np.uint32)
    n_alive[0] = n
    for i in range(n):
        alive[i], node[i], size[i] = i, i, 1.0
    for i in range(n):
        partner[i], gap[i] = _least_of(D[i], alive[i + 1 :])
    return Clusters(D, linkage, alive, n_alive, size, node, partner, gap)


@inner_kernel
def closest_pair(clusters: Clusters) -> tuple[int, int, float]:
    """Return the rows of the two closest clusters, the earlier first, and their distance."""
    a, gap = _least_of(clusters.gap, clusters.alive[: clusters.n_alive[0]])
    return a, clusters.partner[a], np.sqrt(gap) if clusters.linkage == WARD else gap


@inner_kernel
def write_down(row: Vector, clusters: Clusters, a: int, b: int, height: float) -> None:
    """Describe a merge as scipy does: the two clusters, their distance and the new size."""
    node, size = clusters.node, clusters.size
    row[0], row[1] = min(node[a], node[b]), max(node[a], node[b])
    row[2], row[3] = height, size[a] + size[b]


@inner_kernel
def merge(clusters: Clusters, a: int, b: int) -> None:
    """Put cluster b into cluster a, and bring the other clusters' distances up to date."""
    D, linkage, alive, n_alive, size, node, partner, gap = clusters
    alive = alive[: n_alive[0]]
    place_a, place_b = _place_of(a, alive), _place_of(b, alive)
    a_to_b, size_a, size_b = D[a, b], size[a], size[b]
    node[a], size[a] = 2 * len(D) - n_alive[0], size_a + size_b
    for i in alive[:place_a]:
        D[i, a] = merged = linked(linkage, D[i, a], D[i, b], a_to_b, size_a, size_b, size[i])
        if merged < gap[i]:  # rounding can pull an average below both its parts
            partner[i], gap[i] = a, merged
    for i in alive[place_a + 1 : place_b]:
        D[a, i] = linked(linkage, D[a, i], D[i, b], a_to_b, size_a, size_b, size[i])
    for i in alive[place_b + 1 :]:
        D[a, i] = linked(linkage, D[a, i], D[b, i], a_to_b, size_a, size_b, size[i])
    for place in range(place_b, len(alive) - 1):
        alive[np.uint64(place)] = alive[np.uint64(place + 1)]
    n_alive[0] -= 1
    alive = alive[:-1]
    for place in range(place_b):
        i = alive[place]
        if partner[i] == a or partner[i] == b:
            partner[i], gap[i] = _least_of(D[i], alive[place + 1 :])
