"""Lloyd's two steps on a large table, with the same labels for less work.

A point's slack is how much nearer its centre is than the next. When centres move, the slack
shrinks by no more than they moved, so only the points whose slack is used up are measured again
(Hamerly, 2010). They are measured by one matrix product in single precision, and again exactly if
its rounding could have changed the answer. The means change only by the points that moved.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import lean_kernel
from course_utils._threads import one_blas_thread, spread_ranges
from course_utils._validation import Indices, Matrix, Vector
from course_utils.clustering._centres import Points, nearest_centre

Singles = NDArray[np.float32]

WORTH_TRACKING = 10_000_000  # rows × columns × centres
_PRODUCTS_AT_ONCE = 2**16  # few enough to stay in the cache
_ROUNDING = float(np.finfo(np.float32).eps)


class TrackedPoints(Points):
    """Points that remember their last assignment and their clusters' sums."""

    def __init__(self, X: Matrix, k: int) -> None:
        self._X, self._centres = X, np.zeros((k, X.shape[1]))
        self._labels, self._slack = np.zeros(len(X), np.int64), np.zeros(len(X))
        self._counted, self._sizes = np.full(len(X), -1), np.zeros(k)
        self._sums, self._lost = np.zeros((2, k, X.shape[1]))

    @np.errstate(all="ignore")
    def nearest(self, centres: Matrix) -> Indices:
        moves = np.linalg.norm(centres - self._centres, axis=1)
        runner_up, farthest = np.sort(np.append(moves, 0))[-2:]
        shrinkage = moves + np.where(moves == farthest, runner_up, farthest)
        self._centres, self._labels = centres, self._labels.copy()

        def reassign(start: int, stop: int) -> None:
            slack = self._slack[start:stop]
            slack -= shrinkage.take(self._labels[start:stop])
            self._measure(start + np.flatnonzero(~(slack > 0)))

        with one_blas_thread:
            spread_ranges(reassign, len(self._X), len(centres) * self._X.size / 20)
        return self._labels

    @np.errstate(all="ignore")  # whatever overflows is unsure, and is measured exactly
    def _measure(self, rows: Indices) -> None:
        origin = self._centres.mean(axis=0)
        unit = np.abs(self._centres - origin).max() or 1.0
        scaled = (self._centres - origin) / unit
        squares = np.square(scaled).sum(axis=1, keepdims=True)
        # With a 1 after each point, a product is the squared distance less the point's own square.
        factors = np.hstack([-2 * scaled, squares]).astype(np.float32)
        height, reach = max(256, _PRODUCTS_AT_ONCE // len(scaled)), np.sqrt(squares.max())
        block = np.ones((height, factors.shape[1]), np.float32)
        own, least, next_least = np.empty((3, height), np.float32)
        for first in range(0, len(rows), height):
            some = rows[first : first + height]
            _gather(self._X, some, origin, 1 / unit, block, own)
            best = np.zeros(len(some), np.int32)
            _least_two(factors @ block[: len(some)].T, best, least, next_least)
            rounding = (factors.shape[1] + 4) * _ROUNDING
            self._labels[some] = best
            _note_slack(some, own, least, next_least, reach, rounding, unit, self._slack)
        unsure = rows[~(self._slack[rows] > 0)]
        self._labels[unsure] = nearest_centre(self._X[unsure], self._centres)

    @np.errstate(all="ignore")
    def means(self, labels: Indices, fallback: Matrix) -> Matrix:
        _move_points(self._X, labels, self._counted, self._sizes, self._sums, self._lost)
        sizes = self._sizes[:, None]
        return np.where(sizes > 0, (self._sums + self._lost) / sizes, fallback)


@partial(lean_kernel, fastmath={"reassoc", "contract"})
def _gather(
    X: Matrix, rows: Indices, origin: Vector, scale: float, block: Singles, squares: Singles
) -> None:
    """Copy some points to `block`, moved and scaled to suit single precision."""
    for i in range(len(rows)):
        point, copy, square = X[rows[i]], block[i], np.float32(0)
        for c in range(len(point)):
            copy[c] = value = np.float32((point[c] - origin[c]) * scale)
            square += value * value
        squares[i] = square


@lean_kernel
def _least_two(
    products: Singles, best: NDArray[np.int32], least: Singles, next_least: Singles
) -> None:
    """Find the row with the least value in each column, that value and the next."""
    for i in range(len(best)):
        least[i] = next_least[i] = np.inf
    for cluster in range(len(products)):
        values, number = products[cluster], np.int32(cluster)
        for i in range(len(best)):
            value, old, old_next = values[i], least[i], next_least[i]
            loser = value if value > old else old
            best[i] = max(best[i], number if value < old else np.int32(0))
            least[i] = value if value < old else old
            next_least[i] = loser if loser < old_next else old_next


@lean_kernel
def _note_slack(
    rows: Indices,
    own: Singles,
    least: Singles,
    next_least: Singles,
    reach: float,
    rounding: float,
    unit: float,
    slack: Vector,
) -> None:
    """Write the least slack that the products allow, given their worst `rounding`."""
    for i in range(len(rows)):
        error = 2 * rounding * (own[i] + reach * reach) + 1e-30
        farther, nearer = next_least[i] - error + own[i], least[i] + error + own[i]
        slack[rows[i]] = unit * (np.sqrt(farther) - np.sqrt(nearer))


@lean_kernel
def _move_points(
    X: Matrix, labels: Indices, counted: Indices, sizes: Vector, sums: Matrix, lost: Matrix
) -> None:
    """Move each point from the cluster where it is `counted`, if any, to that of its label."""
    for i in range(len(X)):
        if labels[i] != counted[i]:
            for cluster, sign in ((counted[i], -1.0), (labels[i], 1.0)):
                if cluster >= 0:
                    sizes[cluster] += sign
                    point, total, remainder = X[i], sums[cluster], lost[cluster]
                    for c in range(len(point)):
                        # Knuth's two-sum keeps what rounding drops, so no error builds up.
                        before, change = total[c], sign * point[c]
                        total[c] = after = before + change
                        added = after - before
                        remainder[c] += (before - (after - added)) + (change - added)
            counted[i] = labels[i]
