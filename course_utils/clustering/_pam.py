"""Partitioning around medoids: the BUILD and SWAP phases, on a distance matrix."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from course_utils._compile import kernel
from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Matrix, Table, Vector
from course_utils.clustering._base import check_cluster_count
from course_utils.distances._precomputed import as_distance_matrix

_ROUNDING = 16 * 2.0**-52


class Assignment(NamedTuple):
    """Medoids in increasing order, each row's medoid, and its distances to the nearest two."""

    medoids: Indices
    labels: Indices
    nearest: Vector
    second: Vector
    cost: float


@kernel
def nearest_two(to_medoids: Matrix) -> tuple[Indices, Vector, Vector, float]:
    """From distances of shape (k, n), return labels, the two least distances and the cost."""
    k, n = to_medoids.shape
    labels, nearest, second = np.empty(n, np.int64), np.empty(n), np.empty(n)
    for j in range(n):
        labels[j], nearest[j], second[j] = 0, to_medoids[0, j], np.inf
    for m in range(1, k):
        for j in range(n):
            distance = to_medoids[m, j]
            labels[j] = m if distance < nearest[j] else labels[j]
            second[j] = min(second[j], max(distance, nearest[j]))
            nearest[j] = min(nearest[j], distance)
    cost = 0.0
    for j in range(n):
        cost += nearest[j]
    return labels, nearest, second, cost


@kernel
def _add_gains(D: Matrix, nearest: Vector, gains: Vector, first: int) -> None:
    """Add up what each candidate from `first` on would save as one more medoid."""
    for j in range(len(D)):
        to_candidates, current = D[j][first:], nearest[j]
        for h in range(len(gains)):
            gains[h] += max(current - to_candidates[h], 0.0)


@kernel
def _swap_estimates(
    D: Matrix, labels: Indices, nearest: Vector, second: Vector, k: int, first: int, stop: int
) -> Matrix:
    """Return the change in cost for each medoid and each candidate in a range, in one pass.

    A row gains the same from a nearer candidate whichever medoid leaves, and loses only if its
    own does (Schubert and Rousseeuw, 2021), so the pass costs n² and not k·n².
    """
    changes, shared = np.zeros((k, stop - first)), np.zeros(stop - first)
    for j in range(len(D)):
        to_candidates, own, current, spare = D[j][first:], changes[labels[j]], nearest[j], second[j]
        for h in range(len(shared)):
            kept = min(to_candidates[h], current)
            shared[h] += kept - current
            own[h] += min(to_candidates[h], spare) - kept
    for m in range(k):
        for h in range(len(shared)):
            changes[m, h] += shared[h]
    return changes


@kernel
def _settle_swap(
    D: Matrix, estimates: Matrix, medoids: Indices, nearest: Vector, second: Vector, slack: float
) -> tuple[float, int, int]:
    """Redo the sums that come within `slack` of the best in R's order, so ties fall as in R."""
    for m in range(len(medoids)):
        for medoid in medoids:
            estimates[m, medoid] = np.inf
    least = 0.0
    for m in range(len(medoids)):
        for h in range(len(D)):
            least = min(least, estimates[m, h])
    best, leaving, entering = 0.0, -1, -1
    for h in range(len(D)):
        for m in range(len(medoids)):
            if estimates[m, h] < min(least + slack, 0.0):
                change = 0.0
                for j in range(len(D)):
                    stays = second[j] if D[medoids[m], j] == nearest[j] else nearest[j]
                    change += min(stays, D[h, j]) - nearest[j]
                if change < best:
                    best, leaving, entering = change, m, h
    return best, leaving, entering


def assign(to_medoids: Matrix, medoids: Indices) -> Assignment:
    """Give each row to its nearest medoid, the first on a tie; a medoid always keeps itself."""
    state = Assignment(medoids, *nearest_two(to_medoids))
    state.labels[medoids] = np.arange(len(medoids))
    return state


def build(D: Matrix, k: int) -> Indices:
    """Add, k times, the row that lowers the cost most; the last wins a tie, as in R."""
    n, medoids = len(D), list[int]()
    nearest, gains = np.full(n, 1.1 * D.max() + 1), np.empty(n)
    for _ in range(k):
        gains.fill(0.0)
        spread_ranges(lambda a, b: _add_gains(D, nearest, gains[a:b], a), n, D.size / 2)
        for medoid in medoids:
            gains[medoid] = -1.0
        medoids.append(n - 1 - int(gains[::-1].argmax()))
        np.minimum(nearest, D[medoids[-1]], out=nearest)
    return np.array(sorted(medoids))


def best_swap(D: Matrix, state: Assignment) -> tuple[float, int, int]:
    """Return the largest fall in cost from one exchange, the medoid's position and the new row."""
    medoids, labels, nearest, second, cost = state
    parts = spread_ranges(
        lambda a, b: _swap_estimates(D, labels, nearest, second, len(medoids), a, b),
        len(D),
        D.size / 2,
    )
    estimates = parts[0] if len(parts) == 1 else np.hstack(parts)
    return _settle_swap(D, estimates, medoids, nearest, second, 1e-10 * cost)


def pam(D: Matrix, k: int) -> Iterator[Assignment]:
    """Choose k medoids greedily, then make the best exchange for as long as one lowers the cost."""
    medoids = build(D, k)
    while True:
        yield (state := assign(D[medoids], medoids))
        change, leaving, entering = best_swap(D, state)
        if change >= -_ROUNDING * state.cost:
            return
        medoids = medoids.copy()
        medoids[leaving] = entering
        medoids.sort()


def pam_steps(distances: Table, n_clusters: int) -> Iterator[Assignment]:
    """Yield the medoids, labels and cost after BUILD, and then after each swap.

    `pam` is the loop itself.

    Examples
    --------
    >>> from course_utils.distances import dist
    >>> [step.cost for step in pam_steps(dist([[0], [1], [2], [6], [10], [11], [12]]), 2)]
    [17.0, 9.0]
    """
    D = as_distance_matrix(distances)
    return pam(D, check_cluster_count(n_clusters, len(D)))
