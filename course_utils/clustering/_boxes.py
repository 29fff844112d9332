"""A k-d tree: nested boxes that let a search by radius skip most of the points."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from course_utils._compile import kernel, lean_kernel
from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Mask, Matrix

_LEAF_SIZE = 16
_DEEPEST = 64


class _Boxes(NamedTuple):
    """Box 1 holds every point, and box b is halved into boxes 2b and 2b + 1."""

    points: Matrix  # reordered, so that box b holds points[start[b]:stop[b]]
    rows: Indices  # where each of them stands in the data
    start: Indices
    stop: Indices
    low: Matrix
    high: Matrix
    leaf: Indices  # the smallest box around each point
    is_open: Mask  # searches find only open points
    n_open: Indices  # in each box, so that a spent one is skipped
    squared: bool
    rooted: bool
    reach: float  # the radius, before the root is taken


@lean_kernel
def _measure(boxes: _Boxes) -> None:
    """Halve the points as scipy's tree does, and find each box's extent and open points."""
    points, _, start, stop, low, high, leaf, is_open, n_open, _, _, _ = boxes
    first_leaf = len(start) // 2
    start[1], stop[1] = 0, len(points)
    for box in range(1, first_leaf):
        start[2 * box], stop[2 * box + 1] = start[box], stop[box]
        stop[2 * box] = start[2 * box + 1] = (start[box] + stop[box]) // 2
    for box in range(len(start) - 1, 0, -1):
        if box < first_leaf:
            n_open[box] = n_open[2 * box] + n_open[2 * box + 1]
            for c in range(points.shape[1]):
                low[box, c] = min(low[2 * box, c], low[2 * box + 1, c])
                high[box, c] = max(high[2 * box, c], high[2 * box + 1, c])
            continue
        n_open[box] = 0
        for c in range(points.shape[1]):
            low[box, c], high[box, c] = np.inf, -np.inf
        for t in range(start[box], stop[box]):
            leaf[t] = box
            n_open[box] += is_open[t]
            for c in range(points.shape[1]):
                low[box, c] = min(low[box, c], points[t, c])
                high[box, c] = max(high[box, c], points[t, c])


@kernel
def _search(
    boxes: _Boxes, queries: Indices, limit: int, counts: Indices, nearest: Indices, found: Indices
) -> int:
    """Count the open points within reach of each query, up to `limit`, and note the nearest.

    If `found` has room, the points met are also closed and listed there, and their number returned.
    """
    points, rows, start, stop, low, high, leaf, is_open, n_open, squared, rooted, reach = boxes
    stack, n_found = np.empty(2 * _DEEPEST, np.int64), 0
    for q in range(len(queries)):
        x, count, closest, least = queries[q], 0, -1, np.inf
        # Work outwards from the query's own box, where neighbours are likeliest.
        searched, stack[0], depth = leaf[x], leaf[x], 1
        while count < limit and (depth > 0 or searched > 1):
            if depth > 0:
                depth -= 1
                box = stack[depth]
            else:
                box, searched = searched ^ 1, searched // 2
            if n_open[box] == 0:
                continue
            bound = 0.0
            for c in range(points.shape[1]):
                gap = max(max(low[box, c] - points[x, c], points[x, c] - high[box, c]), 0.0)
                bound += gap * gap if squared else gap
            if bound > reach:
                continue
            if 2 * box < len(start):
                stack[depth], stack[depth + 1] = 2 * box, 2 * box + 1
                depth += 2
                continue
            for t in range(start[box], stop[box]):
                if not is_open[t]:
                    continue
                total = 0.0
                for c in range(points.shape[1]):
                    gap = abs(points[x, c] - points[t, c])
                    total += gap * gap if squared else gap
                if total <= reach:
                    count += 1
                    distance = np.sqrt(total) if rooted else total
                    if distance < least or (distance == least and rows[t] < closest):
                        closest, least = rows[t], distance
                    if len(found):
                        is_open[t], found[n_found], around = False, rows[t], box
                        n_found += 1
                        while around:
                            n_open[around] -= 1
                            around //= 2
        counts[q], nearest[q] = count, closest
    return n_found


class BoxSearch:
    """Neighbourhoods of complete points, under (Σ |difference|^power)^(1/root) with 1s and 2s."""

    def __init__(self, X: Matrix, power: float, root: float, eps: float) -> None:
        n, n_boxes = len(X), 2 << (len(X) // _LEAF_SIZE).bit_length()
        tree = cKDTree(X, leafsize=_LEAF_SIZE // 2, compact_nodes=False)
        rows = tree.indices.astype(np.int64)
        start, stop, n_open = np.empty((3, n_boxes), np.int64)
        low, high = np.empty((2, n_boxes, X.shape[1]))
        self._place, leaf, self._found = np.empty((3, n), np.int64)
        self._place[rows] = np.arange(n)
        self._boxes = _Boxes(
            *(X[rows], rows, start, stop, low, high, leaf, np.ones(n, np.bool_), n_open),
            *(power == 2, root == 2, _largest_with_root(eps) if root == 2 else eps),
        )
        _measure(self._boxes)

    def _look(self, places: Indices, limit: int) -> tuple[Indices, Indices]:
        counts, nearest = np.empty((2, len(places)), np.int64)
        spread_ranges(
            lambda a, b: _search(
                self._boxes, places[a:b], limit, counts[a:b], nearest[a:b], self._found[:0]
            ),
            len(places),
            500 * len(places),
            4,
        )
        return counts, nearest

    def _open_cores(self) -> None:
        self._boxes.is_open[:] = self._is_core
        _measure(self._boxes)

    def find_cores(self, min_samples: int) -> Mask:
        counts, _ = self._look(np.arange(len(self._place)), min_samples)
        self._is_core = counts >= min_samples
        self._open_cores()
        return self._is_core[self._place]

    def new_cores_near(self, rows: Indices) -> Indices:
        unused = np.empty(len(rows), np.int64)
        found = _search(
            self._boxes, self._place[rows], len(self._place), unused, unused, self._found
        )
        return self._found[:found].copy()

    def nearest_core(self, rows: Indices) -> Indices:
        self._open_cores()
        return self._look(self._place[rows], len(self._place))[1]


def _largest_with_root(eps: float) -> float:
    """Return the largest sum whose root is within eps, so that the tree agrees with `dist`."""
    total = eps * eps
    while math.sqrt(total) > eps:
        total = math.nextafter(total, 0)
    while math.sqrt(math.nextafter(total, math.inf)) <= eps:
        total = math.nextafter(total, math.inf)
    return total
