"""A faster way to a large hierarchy without ties: follow a chain of nearest neighbours.

Under all four linkages, a merged cluster is no nearer to a third than the nearer of its parts
was. So two clusters that are each other's nearest may merge at once, whatever the others do
(Murtagh, 1983). A cluster's row of distances is measured when the chain first reaches it, and
catches up with the merges only when it is read, so no column of a matrix is ever touched.
"""

from collections.abc import Callable

import numpy as np

from course_utils._compile import lean_kernel
from course_utils._validation import Matrix, Vector
from course_utils.clustering._merging import WARD, linked
from course_utils.distances._measures import Measure, check_room_for_matrix

_TIED = 1 + 1e-12  # distances this close may be equal but for rounding
_NARROW = 2**17  # cells of a table that stays in the cache, to be measured a row at a time


@np.errstate(over="ignore")
def merge_along_chain(measure: Measure, rows: Matrix, linkage: int) -> Matrix | None:
    """Return what `agglomerate` would, or None if a tie or an overflow could matter."""
    n, measure_row = len(rows), _row_measurer(measure, rows)
    history, size = np.empty((n - 1, 5)), np.ones(n)  # a, b, their distance and their sizes
    distances: dict[int, Vector] = {}
    merges_seen, n_merges, chain = [0] * n, 0, [0]

    def nearest_to(a: int) -> int:
        if a not in distances:
            distances[a] = measure_row(a) ** 2 if linkage == WARD else measure_row(a)
            distances[a][a] = np.inf
        news, merges_seen[a] = history[merges_seen[a] : n_merges], n_merges
        return _find_nearest(distances[a], linkage, news, size[a])

    while n_merges < n - 1:
        nearest = nearest_to(chain[-1])
        if nearest < 0:
            return None
        if len(chain) == 1 or nearest != chain[-2]:
            chain.append(nearest)
            continue
        a, b = sorted([chain.pop(), chain.pop()])
        if merges_seen[nearest] < n_merges:
            nearest_to(nearest)
        _join(distances[a], distances.pop(b), linkage, a, b, size, history[n_merges])
        merges_seen[a] = n_merges = n_merges + 1
        chain = chain or [a]
    return _in_order_of_height(history, linkage)


def _row_measurer(measure: Measure, rows: Matrix) -> Callable[[int], Vector]:
    if rows.size > _NARROW:
        return measure.pairwise(rows).__getitem__
    check_room_for_matrix(len(rows))
    columns = measure.landmarks(rows, np.arange(len(rows))).T.copy()
    return lambda a: measure.between(rows[a : a + 1], columns.T)[0]


@lean_kernel
def _find_nearest(row: Vector, linkage: int, news: Matrix, size: float) -> int:
    """Apply the merges in `news` to a cluster's row; return its one nearest cluster, or -1."""
    for step in range(len(news)):
        a, b, a_to_b = np.uint32(news[step, 0]), np.uint32(news[step, 1]), news[step, 2]
        row[a] = linked(linkage, row[a], row[b], a_to_b, news[step, 3], news[step, 4], size)
        row[b] = np.inf
    least = np.float64(np.inf).view(np.int64)
    for j in range(len(row)):  # the bits have the same order, and suit vector instructions
        least = min(least, np.float64(abs(row[j])).view(np.int64))
    bound, n_nearest, nearest = np.int64(least).view(np.float64) * _TIED, 0, 0
    for j in range(len(row)):
        n_nearest += row[j] <= bound
        nearest += j if row[j] <= bound else 0
    return nearest if n_nearest == 1 and bound < 1e290 else -1


@lean_kernel
def _join(
    row_a: Vector, row_b: Vector, linkage: int, a: int, b: int, size: Vector, record: Vector
) -> None:
    """Put cluster b into cluster a, and record that."""
    a_to_b, size_a, size_b = row_a[b], size[a], size[b]
    record[0], record[1], record[2], record[3], record[4] = a, b, a_to_b, size_a, size_b
    for j in range(len(row_a)):
        row_a[j] = linked(linkage, row_a[j], row_b[j], a_to_b, size_a, size_b, size[j])
    row_a[a] = row_a[b] = np.inf
    size[a] += size_b


def _in_order_of_height(history: Matrix, linkage: int) -> Matrix | None:
    """Write the merges in scipy's form, unless two are too close in height to be put in order."""
    a, b, heights, size_a, size_b = history[np.argsort(history[:, 2])].T
    if (heights[1:] <= heights[:-1] * _TIED).any():
        return None
    node, pairs = list(range(len(history) + 1)), []
    for kept, gone in zip(a.astype(int).tolist(), b.astype(int).tolist(), strict=True):
        pairs.append((node[kept], node[gone]))
        node[kept] = len(history) + len(pairs)
    heights = np.sqrt(heights) if linkage == WARD else heights
    return np.column_stack([np.sort(pairs, axis=1), heights, size_a + size_b])
