"""FANNY: fuzzy clustering on distances."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from course_utils._compile import lean_kernel
from course_utils._labels import rank_by_appearance
from course_utils._linking import inner_kernel
from course_utils._validation import (
    Matrix,
    Table,
    Vector,
    check_integer,
    check_number,
    remember_features,
)
from course_utils.clustering._base import (
    DissimilarityClusterer,
    all_distances,
    check_cluster_count,
    run,
)
from course_utils.distances._measures import measure_rows
from course_utils.distances._precomputed import as_distance_matrix


class Sweep(NamedTuple):
    """The memberships after every row has been visited once more, and their cost."""

    membership: Matrix
    objective: float


class _Totals(NamedTuple):
    """Running sums for each cluster v, over the weights w = membership ** exponent."""

    weights: Matrix  # w[i, v]
    size: Vector  # Σᵢ w[i, v]
    pull: Matrix  # pull[v, i] = Σⱼ w[j, v] D[i, j]
    scatter: Vector  # Σᵢ w[i, v] pull[v, i]


@inner_kernel
def _reweigh(D: Matrix, i: int, shares: Vector, exponent: float, totals: _Totals) -> None:
    """Bring the running sums up to date with row i's new memberships."""
    for v in range(len(shares)):
        weight = shares[v] * shares[v] if exponent == 2 else shares[v] ** exponent
        change, pull, distances = weight - totals.weights[i, v], totals.pull[v], D[i]
        totals.weights[i, v] = weight
        totals.size[v] += change
        totals.scatter[v] += 2 * change * pull[i]
        for j in range(len(pull)):
            pull[j] += change * distances[j]


@inner_kernel
def _best_shares(i: int, exponent: float, totals: _Totals, shares: Vector) -> None:
    """Share row i among the clusters in inverse proportion to a power of its distance from each."""
    closest, least = 0, np.inf
    for v in range(len(shares)):
        shares[v] = (totals.pull[v, i] - totals.scatter[v] / (2 * totals.size[v])) / totals.size[v]
        if shares[v] < least:
            closest, least = v, shares[v]
    total = 0.0
    for v in range(len(shares)):
        ratio = least / shares[v]  # at most 1, so that no power of it overflows
        shares[v] = ratio if exponent == 2 else ratio ** (1 / (exponent - 1))
        total += shares[v]
    kept = 0.0
    for v in range(len(shares)):
        shares[v] = max(shares[v] / total, 0.0)
        kept += shares[v]
    for v in range(len(shares)):
        # A row at no distance from a cluster belongs to it wholly.
        shares[v] = shares[v] / kept if 0 < kept < np.inf else int(v == closest)


@lean_kernel
def sweep(D: Matrix, membership: Matrix, exponent: float, totals: _Totals, improve: bool) -> float:
    """Visit the rows in order, improving their memberships if asked, and return the objective."""
    for i in range(len(D)):
        if improve:
            _best_shares(i, exponent, totals, membership[i])
        _reweigh(D, i, membership[i], exponent, totals)
    objective = 0.0
    for v in range(len(totals.size)):
        objective += totals.scatter[v] / (2 * totals.size[v]) if totals.size[v] > 0 else 0.0
    return objective


def fanny(D: Matrix, k: int, exponent: float, tol: float) -> Iterator[Sweep]:
    """Start as R does, from k blocks of consecutive rows, and sweep until the objective settles."""
    n = len(D)
    membership = np.full((n, k), 0.1 / max(k - 1, 1))
    membership[np.arange(n), np.minimum(np.arange(n) // (n // k), k - 1)] = 0.9
    totals = _Totals(np.zeros((n, k)), np.zeros(k), np.zeros((k, n)), np.zeros(k))
    objective = sweep(D, membership, exponent, totals, False)
    while True:
        previous, objective = objective, sweep(D, membership, exponent, totals, True)
        yield Sweep(membership.copy(), objective)
        if abs(previous - objective) <= tol * objective or objective <= 0:
            return


def fanny_steps(
    distances: Table, n_clusters: int, exponent: float = 2, tol: float = 1e-15
) -> Iterator[Sweep]:
    """Yield the memberships and the objective after each sweep over the rows.

    Examples
    --------
    >>> from course_utils.clustering import fanny_steps
    >>> from course_utils.distances import dist
    >>> sweeps = list(fanny_steps(dist([[0], [1], [2], [10], [11], [12]]), 2))
    >>> sweeps[-1].membership.argmax(axis=1)
    array([0, 0, 0, 1, 1, 1])
    """
    return _checked_steps(as_distance_matrix(distances), n_clusters, exponent, tol)


def _checked_steps(D: Matrix, n_clusters: int, exponent: float, tol: float) -> Iterator[Sweep]:
    k = check_cluster_count(n_clusters, len(D))
    if k > max(1, len(D) // 2 - 1):
        raise ValueError(
            f"FANNY needs at least {2 * k + 2} rows for n_clusters={k}, but there are {len(D)}. "
            "Ask for fewer clusters, or use PAM."
        )
    exponent = check_number("exponent", exponent, above=1)
    return fanny(D, k, exponent, check_number("tol", tol, at_least=0))


class FANNY(DissimilarityClusterer):
    """Give each row a degree of membership in each of k clusters.

    Kaufman and Rousseeuw (1990); `cluster::fanny` in R. With w = membership ** exponent, it
    minimises Σᵥ (Σᵢⱼ wᵢᵥ wⱼᵥ d(i, j)) / (2 Σᵢ wᵢᵥ). The distances are not squared;
    `metric="sqeuclidean"` makes it fuzzy c-means.

    Parameters
    ----------
    n_clusters : int
        At most n/2 − 1.
    exponent : float
        Above 1 (`memb.exp` in R). Nearer 1, memberships are crisper.
    metric : str
        "euclidean", "manhattan", "sqeuclidean", "cosine" or "correlation" for numbers, "gower"
        for mixed columns, or "precomputed" if `X` is a distance matrix.
    max_iter : int
    tol : float
        Stop when a sweep changes the objective by no more than this share of it.

    Attributes
    ----------
    membership_ : ndarray of shape (n, n_clusters)
        Each row sums to 1.
    labels_ : ndarray of shape (n,)
        The cluster of largest membership.
    objective_ : float
    dunn_ : float
        Dunn's coefficient of crispness, from 1/k to 1.
    normalized_dunn_ : float
        The same, rescaled to run from 0 to 1.
    n_iter_ : int

    Examples
    --------
    >>> from course_utils.clustering import FANNY
    >>> FANNY(2).fit([[0], [1], [2], [6], [10], [11], [12]]).membership_[3].round(2)
    array([0.5, 0.5])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        exponent: float = 2,
        metric: str = "euclidean",
        max_iter: int = 5000,
        tol: float = 1e-15,
    ) -> None:
        self.n_clusters = n_clusters
        self.exponent = exponent
        self.metric = metric
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Table, y: object = None) -> Self:
        """Cluster the rows of `X`."""
        measure, rows = measure_rows(X, self.metric)
        max_iter = check_integer("max_iter", self.max_iter)
        steps = _checked_steps(
            all_distances(measure, rows), self.n_clusters, self.exponent, self.tol
        )
        (membership, self.objective_), self.n_iter_, converged = run(steps, max_iter)
        if not converged:
            self._warn_unconverged(max_iter)
        labels, k = membership.argmax(axis=1), membership.shape[1]
        rank = rank_by_appearance(labels, k)
        self.labels_, self.membership_ = rank[labels], membership[:, rank.argsort()]
        self.dunn_ = float(np.square(membership).sum() / len(rows))
        self.normalized_dunn_ = max(0.0, (k * self.dunn_ - 1) / (k - 1)) if k > 1 else 1.0
        if self.normalized_dunn_ < 1e-7:
            warnings.warn(
                f"Every membership is 1/{k}, so the labels mean nothing. "
                f"Try an exponent nearer 1 than {self.exponent:g}.",
                stacklevel=2,
            )
        remember_features(self, X, rows.shape[1])
        return self

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline("FANNY")
        yield f"Objective: {self.objective_:.6g}"
        yield f"Dunn's coefficient: {self.dunn_:.3f} (normalised: {self.normalized_dunn_:.3f})"
