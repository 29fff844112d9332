"""k-means by Lloyd's algorithm."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from course_utils._labels import rank_by_appearance
from course_utils._threads import spread, spread_ranges
from course_utils._validation import (
    Indices,
    Matrix,
    Seed,
    Table,
    Vector,
    as_generator,
    as_matrix,
    check_choice,
    check_integer,
    remember_features,
)
from course_utils.clustering._base import Clusterer, check_cluster_count, listed, run
from course_utils.clustering._centres import (
    any_moved,
    cluster_means,
    nearest_centre,
    pick_starts,
    within_squares,
)
from course_utils.clustering._tracking import WORTH_TRACKING, TrackedPoints


class Step(NamedTuple):
    """The clusters after an assignment, and their new means."""

    labels: Indices
    centres: Matrix


def lloyd(X: Matrix, centres: Matrix) -> Iterator[Step]:
    """Assign each point to its nearest centre and re-centre, until no point moves."""
    labels = nearest_centre(X, centres)
    while True:
        centres = cluster_means(X, labels, fallback=centres)
        yield Step(labels, centres)
        new_labels = nearest_centre(X, centres)
        if not any_moved(labels, new_labels):
            return
        labels = new_labels


def lloyd_steps(X: Table, centres: Table) -> Iterator[Step]:
    """Yield the labels and centres after each round of Lloyd's algorithm from the given centres.

    Cluster j is the one that grew from `centres[j]`. `lloyd` is the loop itself.

    Examples
    --------
    >>> from course_utils.clustering import lloyd_steps
    >>> [step.centres.ravel().tolist() for step in lloyd_steps([[0], [2], [10]], [[0], [2]])]
    [[0.0, 6.0], [1.0, 10.0]]
    """
    points = as_matrix(X)
    return lloyd(points, _as_centres(centres, points, "centres"))


def _as_centres(centres: Table, points: Matrix, name: str) -> Matrix:
    matrix = as_matrix(centres, name=name)
    if matrix.shape[1] != points.shape[1]:
        raise ValueError(
            f"{name} has {matrix.shape[1]} columns and X has {points.shape[1]}. "
            "Give one row a centre, with the columns of X."
        )
    return matrix


def _for_lloyd(points: Matrix, k: int) -> Any:
    return TrackedPoints(points, k) if k * points.size > WORTH_TRACKING else points


class _Run(NamedTuple):
    inertia: float
    within_ss: Vector
    last: Step
    n_iter: int
    converged: bool


class KMeans(Clusterer):
    """Divide points into k clusters with a small sum of squared distances to their means.

    Lloyd (1982); `kmeans(x, k, algorithm="Lloyd", nstart=n_init)` in R. One start often ends in
    a poor local optimum, so unlike R the default keeps the best of several.

    Parameters
    ----------
    n_clusters : int
    init : {"k-means++", "random"} or array of shape (n_clusters, n_columns)
        "random" starts from distinct rows chosen uniformly, as R does. "k-means++" (Arthur and
        Vassilvitskii, 2007) favours rows far from those already chosen. An array is one start.
    n_init : int
        The number of random starts.
    max_iter : int
    random_state : int, Generator or None

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each row's cluster.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        Each cluster's mean.
    within_ss_ : ndarray of shape (n_clusters,)
        Each cluster's sum of squares.
    inertia_ : float
        The sum of `within_ss_`, which k-means makes small.
    total_ss_ : float
        The sum of squares about the overall mean.
    n_iter_ : int
        The rounds in which some point moved.

    Examples
    --------
    >>> from course_utils.clustering import KMeans
    >>> KMeans(2, random_state=0).fit([[0], [2], [10]]).cluster_centers_.ravel()
    array([ 1., 10.])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        init: Any = "k-means++",
        n_init: int = 20,
        max_iter: int = 1000,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Cluster the rows of `X`, which must be numbers without missing values."""
        points = self._training_points(X)
        k = check_cluster_count(self.n_clusters, len(points))
        max_iter = check_integer("max_iter", self.max_iter)
        starts = self._starts(points, k)

        def descend(centres: Matrix) -> _Run:
            last, n_iter, converged = run(lloyd(_for_lloyd(points, k), centres), max_iter)
            within_ss = within_squares(points, *last)
            return _Run(sum(within_ss.tolist()), within_ss, last, n_iter, converged)

        def best_of(first: int, stop: int) -> _Run:
            return min(map(descend, starts[first:stop]), key=lambda result: result.inertia)

        # Python holds its lock between kernels, so threads only help when each kernel runs long.
        work = len(starts) * 10 * k * points.size if k * points.size > 50_000 else 0
        best = min(spread_ranges(best_of, len(starts), work, 4), key=lambda result: result.inertia)
        if not best.converged:
            self._warn_unconverged(max_iter)
        self._keep(best, points)
        remember_features(self, X, points.shape[1])
        return self

    def _starts(self, points: Matrix, k: int) -> list[Matrix]:
        n_init = check_integer("n_init", self.n_init)
        if not isinstance(self.init, str):
            centres = _as_centres(self.init, points, "init")
            if len(centres) != k:
                raise ValueError(
                    f"init has {len(centres)} centres but n_clusters is {k}. Make them agree."
                )
            return [centres]
        favour_far = check_choice("init", self.init, ["k-means++", "random"]) == "k-means++"
        draws = list(as_generator(self.random_state).random((n_init, k)))
        starts = spread(
            lambda u: pick_starts(points, u, favour_far), draws, n_init * k * points.size
        )
        if (distinct := min(map(len, starts))) < k:
            raise ValueError(
                f"{k} clusters are more than the number of distinct rows. "
                f"Ask for at most {distinct}."
            )
        return starts

    def _keep(self, best: _Run, points: Matrix) -> None:
        labels, self._centres = best.last
        self._rank = rank_by_appearance(labels, len(self._centres))
        order = self._rank.argsort()
        self.labels_ = self._rank[labels]
        self.cluster_centers_ = self._centres[order]
        self.within_ss_ = best.within_ss[order]
        self.inertia_, self.n_iter_ = best.inertia, best.n_iter
        as_one = np.zeros(len(points), np.int64)
        mean = cluster_means(points, as_one, points[:1])
        self.total_ss_ = float(within_squares(points, as_one, mean)[0])
        if not np.isfinite(self.total_ss_):
            raise ValueError("The squared distances overflow to infinity. Rescale the columns.")
        if (found := self.labels_.max() + 1) < len(order):
            warnings.warn(
                f"Only {found} of the {len(order)} centres kept any points. Try other starts.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def predict(self, X: Table) -> Indices:
        """Return the cluster whose centre is nearest to each row."""
        points = self._new_points(X)
        return self._rank[nearest_centre(_for_lloyd(points, len(self._centres)), self._centres)]

    def score(self, X: Table, y: object = None) -> float:
        """Return minus the sum of squared distances to the nearest centres."""
        labels = self.predict(X)
        return -float(within_squares(as_matrix(X), labels, self.cluster_centers_).sum())

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline("k-means")
        yield "Cluster means:"
        yield self._table(self.cluster_centers_)
        yield f"Within-cluster sums of squares: {listed(f'{s:.5g}' for s in self.within_ss_)}"
        if self.total_ss_ > 0:
            explained = max(0, 1 - self.inertia_ / self.total_ss_)
            yield f"Between / total sum of squares: {explained:.1%}"
