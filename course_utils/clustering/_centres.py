"""Inner loops of the methods that summarise a cluster by its mean."""

from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from course_utils._compile import lean_kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Matrix, Vector

_STRIP = 128


class Points(ABC):
    """Points that have their own way to take Lloyd's two steps."""

    @abstractmethod
    def nearest(self, centres: Matrix) -> Indices:
        """Do the work of `nearest_centre`."""

    @abstractmethod
    def means(self, labels: Indices, fallback: Matrix) -> Matrix:
        """Do the work of `cluster_means`."""


def nearest_centre(X: Matrix | Points, centres: Matrix) -> Indices:
    """Return the number of the centre nearest to each point; the first wins a tie."""
    if not isinstance(X, np.ndarray):
        return X.nearest(centres)
    labels = np.zeros(len(X), np.int64)
    _find_nearest(X, centres, labels, np.empty((X.shape[1] + 2, _STRIP)))
    return labels


@lean_kernel
def _find_nearest(X: Matrix, centres: Matrix, labels: Indices, columns: Matrix) -> None:
    # A strip of points is turned on its side, so that one instruction serves several of them.
    n_columns, squares, least = X.shape[1], columns[-2], columns[-1]
    for first in range(0, len(X), _STRIP):
        points, best = X[first : first + _STRIP], labels[first : first + _STRIP]
        for i in range(len(points)):
            least[i], squares[i] = np.inf, 0.0
        for c in range(n_columns):
            for i in range(len(points)):
                columns[c, i] = points[i, c]
        for cluster in range(len(centres)):
            for c in range(n_columns):
                x = centres[cluster, c]
                for i in range(len(points)):
                    gap = columns[c, i] - x
                    squares[i] += gap * gap
            for i in range(len(points)):
                square, old = squares[i], least[i]
                best[i] = cluster if square < old else best[i]
                least[i], squares[i] = square if square < old else old, 0.0


def cluster_means(X: Matrix | Points, labels: Indices, fallback: Matrix) -> Matrix:
    """Return the mean of each cluster; an empty one keeps its row of `fallback`."""
    if not isinstance(X, np.ndarray):
        return X.means(labels, fallback)
    means = np.zeros(fallback.shape)
    _average(X, labels, fallback, means, np.zeros(len(means)))
    return means


@lean_kernel
def _average(X: Matrix, labels: Indices, fallback: Matrix, means: Matrix, sizes: Vector) -> None:
    for i in range(len(X)):
        cluster = np.uint64(labels[i])
        sizes[cluster] += 1
        for c in range(X.shape[1]):
            means[cluster, c] += X[i, c]
    for j in range(len(means)):
        for c in range(X.shape[1]):
            means[j, c] = means[j, c] / sizes[j] if sizes[j] else fallback[j, c]


def any_moved(before: Indices, after: Indices) -> bool:
    """Tell whether any point has changed cluster."""
    return bool(np.count_nonzero(before != after))


@inner_kernel
def _squared_distance(a: Vector, b: Vector) -> float:
    total = 0.0
    for c in range(len(a)):
        gap = a[c] - b[c]
        total += gap * gap
    return total


def within_squares(X: Matrix, labels: Indices, centres: Matrix) -> Vector:
    """Return each cluster's sum of squared distances to its centre."""
    totals = np.zeros(len(centres))
    _add_squares(X, labels, centres, totals)
    return totals


@lean_kernel
def _add_squares(X: Matrix, labels: Indices, centres: Matrix, totals: Vector) -> None:
    for i in range(len(X)):
        totals[labels[i]] += _squared_distance(X[i], centres[labels[i]])


def pick_starts(X: Matrix, draws: Vector, favour_far: bool) -> Matrix:
    """Pick a distinct row for each uniform draw, or fewer if the distinct rows run out.

    With `favour_far`, a row's chance is its squared distance to the nearest pick (k-means++).
    """
    picks, owners = np.empty(len(draws), np.int64), np.zeros(len(X), np.int64)
    chances, apart, leading = np.ones(len(X)), np.zeros(len(draws)), X[:, 0].copy()
    n_picked = _pick(X, leading, draws, favour_far, picks, chances, owners, apart)
    return X.take(picks[:n_picked], axis=0)


@partial(lean_kernel, fastmath={"reassoc"})
def _pick(
    X: Matrix,
    leading: Vector,
    draws: Vector,
    favour_far: bool,
    picks: Indices,
    chances: Vector,
    owners: Indices,
    apart: Vector,
) -> int:
    """Fill `picks` and count them. Two quick tests spare most rows a distance to each pick.

    A row can equal the pick only if their `leading` values do. And it can be nearer to the pick
    than to its nearest so far, its owner, only if those two are under twice its distance `apart`.
    """
    total = 1.0 * len(X)
    for pick in range(len(draws)):
        row, remaining = -1, draws[pick] * total
        for i in range(len(X)):
            if chances[i] > 0:
                row, remaining = i, remaining - chances[i]
                if remaining < 0:
                    break
        if row < 0:
            return pick
        picks[pick], centre, total = row, X[row], 0.0
        for earlier in range(pick):
            apart[earlier] = _squared_distance(X[picks[earlier]], centre)
        for i in range(len(X) if pick + 1 < len(draws) else 0):
            if apart[owners[i]] < 4.001 * chances[i] if favour_far else leading[i] == centre[0]:
                square = 0.0
                for c in range(len(centre)):  # in any order, which is faster
                    square += (X[i, c] - centre[c]) ** 2
                if (square < chances[i] or pick == 0) if favour_far else square == 0:
                    chances[i], owners[i] = square, pick
            total += chances[i]
    return len(draws)
