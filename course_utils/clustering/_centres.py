"""Inner loops of the methods that summarise a cluster by its mean."""

import numpy as np

from course_utils._compile import kernel
from course_utils._validation import Indices, Matrix, Vector

_STRIP = 128


@kernel
def nearest_centre(X: Matrix, centres: Matrix) -> Indices:
    """Return the number of the centre nearest to each point; the first wins a tie."""
    labels = np.empty(len(X), np.int64)
    # A strip of points is turned on its side, so that one instruction serves several of them.
    columns, squares, least = np.empty((X.shape[1], _STRIP)), np.empty(_STRIP), np.empty(_STRIP)
    for first in range(0, len(X), _STRIP):
        points, best = X[first : first + _STRIP], labels[first : first + _STRIP]
        for c in range(len(columns)):
            for i in range(len(points)):
                columns[c, i] = points[i, c]
        for i in range(len(points)):
            least[i], best[i], squares[i] = np.inf, 0, 0.0
        for cluster in range(len(centres)):
            for c in range(len(columns)):
                x = centres[cluster, c]
                for i in range(len(points)):
                    squares[i] += (columns[c, i] - x) * (columns[c, i] - x)
            for i in range(len(points)):
                best[i] = cluster if squares[i] < least[i] else best[i]
                least[i] = min(least[i], squares[i])
                squares[i] = 0.0
    return labels


@kernel
def cluster_means(X: Matrix, labels: Indices, fallback: Matrix) -> Matrix:
    """Return the mean of each cluster; an empty one keeps its row of `fallback`."""
    means, sizes = np.zeros(fallback.shape), np.zeros(len(fallback))
    for i in range(len(X)):
        cluster = np.uint64(labels[i])
        sizes[cluster] += 1
        for c in range(X.shape[1]):
            means[cluster, c] += X[i, c]
    for j in range(len(means)):
        for c in range(X.shape[1]):
            means[j, c] = means[j, c] / sizes[j] if sizes[j] else fallback[j, c]
    return means


@kernel
def any_moved(before: Indices, after: Indices) -> bool:
    """Tell whether any point has changed cluster."""
    i = 0
    while i < len(after) and before[i] == after[i]:
        i += 1
    return i < len(after)


@kernel
def _squared_distance(A: Matrix, i: int, B: Matrix, j: int) -> float:
    total = 0.0
    for c in range(A.shape[1]):
        total += (A[i, c] - B[j, c]) * (A[i, c] - B[j, c])
    return total


@kernel
def within_squares(X: Matrix, labels: Indices, centres: Matrix) -> Vector:
    """Return each cluster's sum of squared distances to its centre."""
    totals = np.zeros(len(centres))
    for i in range(len(X)):
        totals[labels[i]] += _squared_distance(X, i, centres, labels[i])
    return totals


@kernel
def pick_starts(X: Matrix, draws: Vector, favour_far: bool) -> Matrix:
    """Pick a distinct row for each uniform draw, or fewer if the distinct rows run out.

    With `favour_far`, a row's chance is its squared distance to the nearest pick (k-means++).
    """
    centres, chances = np.empty((len(draws), X.shape[1])), np.empty(len(X))
    for i in range(len(X)):
        chances[i] = 1.0
    total = float(len(X))
    for pick in range(len(draws)):
        row, remaining = -1, draws[pick] * total
        for i in range(len(X)):
            if chances[i] > 0:
                row, remaining = i, remaining - chances[i]
                if remaining < 0:
                    break
        if row < 0:
            return centres[:pick]
        for c in range(X.shape[1]):
            centres[pick, c] = X[row, c]
        total = 0.0
        for i in range(len(X) if pick + 1 < len(draws) else 0):
            square = _squared_distance(X, i, centres, pick)
            chance = square if favour_far else (1.0 if square > 0 else 0.0)
            chances[i] = min(chances[i], chance) if pick else chance
            total += chances[i]
    return centres
