"""Partitioning around medoids: the BUILD and SWAP phases, on a distance matrix."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from course_utils._compile import kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Matrix, Table, Vector
from course_utils.clustering._base import check_cluster_count
from course_utils.distances._precomputed import as_distance_matrix

ROUNDING = 16 * 2.0**-52
_NEAR_TIE = 1e-10


class Assignment(NamedTuple):
    """Medoids in increasing order, each row's medoid, and its distances to the nearest two."""

    medoids: Indices
    labels: Indices
    nearest: Vector
    second: Vector
    cost: float


@kernel
def nearest_two(to_medoids: Matrix, medoids: Indices) -> tuple[Indices, Vector, Vector, float]:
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
    for m in range(len(medoids)):
        labels[medoids[m]] = m
    cost = 0.0
    for j in range(n):
        cost += nearest[j]
    return labels, nearest, second, cost


@kernel
def build(D: Matrix, k: int) -> Indices:
    """Add, k times, the row that lowers the cost most; the last wins a tie, as in R."""
    n, farthest = len(D), 0.0
    medoids, nearest, gains = np.empty(k, np.int64), np.empty(n), np.zeros(n)
    for j in range(n):
        for h in range(n):
            gains[h] = max(gains[h], D[j, h])
    for h in range(n):
        farthest = max(farthest, gains[h])
    for j in range(n):
        nearest[j] = 1.1 * farthest + 1
    for chosen in range(k):
        for h in range(n):
            gains[h] = 0.0
        for j in range(n):
            current = nearest[j]
            for h in range(n):
                gains[h] += max(current - D[j, h], 0.0)
        for m in range(chosen):
            gains[medoids[m]] = -1.0
        medoids[chosen] = best = 0
        for h in range(n):
            if gains[h] >= gains[best]:
                medoids[chosen] = best = h
        for j in range(n):
            nearest[j] = min(nearest[j], D[best, j])
    return medoids


@partial(inner_kernel, makes_arrays=True)
def _swap_estimates(D: Matrix, k: int, labels: Indices, nearest: Vector, second: Vector) -> Matrix:
    """Return the change in cost from exchanging each medoid for each row, in one pass.

    A row gains the same from a nearer candidate whichever medoid leaves, and loses only if its
    own does (Schubert and Rousseeuw, 2021), so the pass costs n² and not k·n².
    """
    changes, shared = np.zeros((k, len(D))), np.zeros(len(D))
    for j in range(len(D)):
        own, current, spare = labels[j], nearest[j], second[j]
        for h in range(len(D)):
            kept = min(D[j, h], current)
            shared[h] += kept - current
            changes[own, h] += min(D[j, h], spare) - kept
    for m in range(k):
        for h in range(len(D)):
            changes[m, h] += shared[h]
    return changes


@kernel
def _best_swap(
    D: Matrix, medoids: Indices, labels: Indices, nearest: Vector, second: Vector, cost: float
) -> tuple[float, int, int]:
    """Return the best change in cost from one exchange, the medoid's position and the new row."""
    estimates, least = _swap_estimates(D, len(medoids), labels, nearest, second), 0.0
    for m in range(len(medoids)):
        for other in range(len(medoids)):
            estimates[m, medoids[other]] = np.inf
        for h in range(len(D)):
            least = min(least, estimates[m, h])
    best, leaving, entering = 0.0, -1, -1
    for h in range(len(D)):
        for m in range(len(medoids)):
            # Sums that come near the best are redone in R's order, so that ties fall as in R.
            if estimates[m, h] < min(least + _NEAR_TIE * cost, 0.0):
                change = 0.0
                for j in range(len(D)):
                    stays = second[j] if D[medoids[m], j] == nearest[j] else nearest[j]
                    change += min(stays, D[h, j]) - nearest[j]
                if change < best:
                    best, leaving, entering = change, m, h
    return best, leaving, entering


def assign(to_medoids: Matrix, medoids: Indices) -> Assignment:
    """Give each row to its nearest medoid, the first on a tie; a medoid always keeps itself."""
    return Assignment(medoids, *nearest_two(to_medoids, medoids))


def best_swap(D: Matrix, state: Assignment) -> tuple[float, int, int]:
    """Hand the kernel plain arrays, which it takes faster than a named tuple."""
    return _best_swap(D, *state)


def pam(D: Matrix, k: int) -> Iterator[Assignment]:
    """Choose k medoids greedily, then make the best exchange for as long as one lowers the cost."""
    medoids = build(D, k)
    while True:
        medoids = np.sort(medoids)
        state = assign(D[medoids], medoids.copy())
        yield state
        change, leaving, entering = best_swap(D, state)
        if change >= -ROUNDING * state.cost:  # no gain beyond rounding error
            return
        medoids[leaving] = entering


def pam_steps(distances: Table, n_clusters: int) -> Iterator[Assignment]:
    """Yield the medoids, labels and cost after BUILD, and then after each swap.

    `pam` is the loop itself.

    Examples
    --------
    >>> from course_utils.clustering import pam_steps
    >>> from course_utils.distances import dist
    >>> [step.cost for step in pam_steps(dist([[0], [1], [2], [6], [10], [11], [12]]), 2)]
    [17.0, 9.0]
    """
    D = as_distance_matrix(distances)
    return pam(D, check_cluster_count(n_clusters, len(D)))
