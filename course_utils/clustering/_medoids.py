"""PAM and CLARA: clusters represented by rows of the data."""

from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np

from course_utils._labels import rank_by_appearance
from course_utils._validation import (
    Indices,
    Matrix,
    Seed,
    Table,
    as_generator,
    as_matrix,
    check_features,
    check_integer,
    remember_features,
)
from course_utils.clustering._base import (
    DissimilarityClusterer,
    all_distances,
    check_cluster_count,
    listed,
)
from course_utils.clustering._pam import Assignment, assign, nearest_two, pam
from course_utils.distances._measures import Angle, Measure, Minkowski, measure_rows
from course_utils.distances._precomputed import check_known


class _MedoidClusterer(DissimilarityClusterer):
    def _keep(self, X: Table, measure: Measure, rows: Matrix, best: Assignment) -> Self:
        self._measure, self._landmarks = measure, measure.landmarks(rows, best.medoids)
        self._rank = rank_by_appearance(best.labels, len(best.medoids))
        self.labels_ = self._rank[best.labels]
        self.medoid_indices_ = best.medoids[self._rank.argsort()]
        self.cluster_centers_ = None
        if isinstance(measure, Minkowski):
            self.cluster_centers_ = rows[self.medoid_indices_]
        elif isinstance(measure, Angle):  # whose rows are scaled to length 1
            self.cluster_centers_ = as_matrix(X)[self.medoid_indices_]
        self.inertia_, self.objective_ = best.cost, best.cost / len(rows)
        remember_features(self, X, rows.shape[1])
        return self

    def _assign_new(self, X: Table) -> tuple[Indices, float]:
        check_features(self, X)
        distances = self._measure.from_landmarks(self._landmarks, self._measure.encode(X))
        check_known(distances, self.medoid_indices_[self._rank], advice=self._measure.advice)
        labels, _, _, cost = nearest_two(distances, np.empty(0, np.int64))
        return self._rank[labels], cost

    def predict(self, X: Table) -> Indices:
        """Return the cluster of the nearest medoid for each row.

        With `metric="precomputed"`, a row of `X` holds its distances to all the training rows.
        """
        return self._assign_new(X)[0]

    def score(self, X: Table, y: object = None) -> float:
        """Return minus the sum of distances to the nearest medoids."""
        return -self._assign_new(X)[1]

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline(type(self).__name__)
        yield f"Medoids: rows {listed(self.medoid_indices_)}"
        if self.cluster_centers_ is not None:
            yield self._table(self.cluster_centers_)
        yield f"Mean distance to the medoid: {self.objective_:.4g}"


class PAM(_MedoidClusterer):
    """Choose k rows, the medoids, with a small sum of distances from each row to the nearest.

    Kaufman and Rousseeuw (1990); `cluster::pam` in R, whose ties it follows. It holds an n × n
    matrix: for many rows use `CLARA`.

    Parameters
    ----------
    n_clusters : int
    metric : str
        "euclidean", "manhattan", "sqeuclidean", "cosine" or "correlation" for numbers, "gower"
        for mixed columns, or "precomputed" if `X` is a distance matrix.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    medoid_indices_ : ndarray of shape (n_clusters,)
        The position of each cluster's medoid among the rows.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns) or None
        The medoids themselves; None under "gower" and "precomputed".
    inertia_ : float
        The sum of the distances from the rows to their medoids.
    objective_ : float
        The mean of those distances, which R reports.
    n_swaps_ : int

    Examples
    --------
    >>> from course_utils.clustering import PAM
    >>> PAM(2).fit([[0], [1], [2], [10], [11], [40]]).medoid_indices_
    array([2, 5])
    """

    def __init__(self, n_clusters: int = 2, metric: str = "euclidean") -> None:
        self.n_clusters = n_clusters
        self.metric = metric

    def fit(self, X: Table, y: object = None) -> Self:
        """Cluster the rows of `X`."""
        measure, rows = measure_rows(X, self.metric)
        k = check_cluster_count(self.n_clusters, len(rows))
        *earlier, last = pam(all_distances(measure, rows), k)
        self.n_swaps_ = len(earlier)
        return self._keep(X, measure, rows, last)


def clara(
    measure: Measure, rows: Matrix, k: int, size: int, rng: np.random.Generator
) -> Iterator[Assignment]:
    """Run PAM on sample after sample, judge its medoids on all rows, and yield the best so far."""
    best = None
    while True:
        sample = draw_sample(len(rows), size, rng, keep_medoids_of=best)
        medoids = pam_on_sample(measure, rows, sample, k)
        trial = assign_all_rows(measure, rows, medoids)
        if best is None or trial.cost < best.cost:
            best = trial
        yield best


def pam_on_sample(measure: Measure, rows: Matrix, sample: Indices, k: int) -> Indices:
    """Return the rows that PAM chooses as medoids when it sees only the sample."""
    states = list(pam(measure.among(rows, sample), k))
    return sample[states[-1].medoids]


def assign_all_rows(measure: Measure, rows: Matrix, medoids: Indices) -> Assignment:
    """Give every row to its nearest medoid, which takes only n × k distances."""
    return assign(measure.from_rows(rows, medoids), medoids)


def draw_sample(
    n: int, size: int, rng: np.random.Generator, keep_medoids_of: Assignment | None
) -> Indices:
    """Return `size` distinct rows in increasing order, among them the medoids so far."""
    sample = dict.fromkeys([] if keep_medoids_of is None else keep_medoids_of.medoids.tolist())
    while len(sample) < size:
        sample |= dict.fromkeys((n * rng.random(2 * size)).astype(np.int64).tolist())
    return np.array(sorted(islice(sample, size)))


class CLARA(_MedoidClusterer):
    """PAM for many rows: find medoids in small samples and keep those that suit all rows best.

    Kaufman and Rousseeuw (1990); `cluster::clara(x, k, rngR=TRUE, pamLike=TRUE)` in R. Every
    sample after the first contains the best medoids so far. Time and memory are linear in n.

    Parameters
    ----------
    n_clusters : int
    n_samples : int
        How many samples to draw.
    sample_size : int, optional
        Rows in each sample; 40 + 2·n_clusters by default, and never more than all of them.
    metric : str
        "euclidean", "manhattan", "sqeuclidean", "cosine" or "correlation" for numbers, "gower"
        for mixed columns, or "precomputed" if `X` is a distance matrix.
    random_state : int, Generator or None

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    medoid_indices_ : ndarray of shape (n_clusters,)
        The position of each cluster's medoid among the rows.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns) or None
        The medoids themselves; None under "gower" and "precomputed".
    inertia_ : float
        The sum of the distances from the rows to their medoids.
    objective_ : float
        The mean of those distances, which R reports.
    objective_path_ : ndarray of shape (n_samples,)
        The best `objective_` after each sample.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.clustering import CLARA
    >>> X = np.repeat([[0.0], [5.0]], 1000, axis=0)
    >>> CLARA(2, random_state=0).fit(X).cluster_centers_.ravel()
    array([0., 5.])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        n_samples: int = 5,
        sample_size: int | None = None,
        metric: str = "euclidean",
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_samples = n_samples
        self.sample_size = sample_size
        self.metric = metric
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Cluster the rows of `X`."""
        measure, rows = measure_rows(X, self.metric)
        k = check_cluster_count(self.n_clusters, len(rows))
        size = 40 + 2 * k if self.sample_size is None else self.sample_size
        size = min(check_integer("sample_size", size, minimum=k), len(rows))
        by_column = np.asfortranarray(rows)  # transposed once, not for each sample
        steps = clara(measure, by_column, k, size, as_generator(self.random_state))
        self.objective_path_ = np.empty(check_integer("n_samples", self.n_samples))
        for sample in range(self.n_samples):
            best = next(steps)
            self.objective_path_[sample] = best.cost / len(rows)
        return self._keep(X, measure, rows, best)
