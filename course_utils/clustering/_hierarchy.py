"""Agglomerative and divisive hierarchies, and cutting them into clusters."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from course_utils._compile import kernel
from course_utils._labels import rank_by_appearance
from course_utils._validation import Indices, Matrix, Table, check_choice, remember_features
from course_utils.clustering._base import (
    DissimilarityClusterer,
    all_distances,
    check_cluster_count,
)
from course_utils.clustering._line import merges_along, spanning_line
from course_utils.clustering._merging import AVERAGE, COMPLETE, SINGLE, merge_all
from course_utils.clustering._splitting import split_all
from course_utils.distances._measures import Measure, Minkowski, measure_rows

_LINKAGES = {"single": SINGLE, "complete": COMPLETE, "average": AVERAGE}
_FEW_ROWS = 1000  # up to here the matrix is the faster way to single linkage


@kernel
def _undo_last_merges(merges: Matrix, k: int) -> Indices:
    n = len(merges) + 1
    cluster = np.empty(2 * n - 1, np.int64)
    cluster[-1] = 0
    for step in range(n - 2, -1, -1):
        undone = n - 1 - step
        cluster[int(merges[step, 0])] = cluster[n + step]
        cluster[int(merges[step, 1])] = undone if undone < k else cluster[n + step]
    return cluster[:n]


@kernel
def _coefficient(merges: Matrix) -> float:
    """Return the mean over rows of 1 − (height at which it stops being alone) / (top height)."""
    n, total = len(merges) + 1, 0.0
    for step in range(n - 1):
        total += merges[step, 2] * (int(merges[step, 0] < n) + int(merges[step, 1] < n))
    return max(0.0, 1 - total / (n * merges[-1, 2])) if n > 1 and merges[-1, 2] > 0 else 0.0


class _Hierarchy(DissimilarityClusterer):
    n_clusters: int

    def _build(self, measure: Measure, rows: Matrix) -> Matrix:
        raise NotImplementedError

    def fit(self, X: Table, y: object = None) -> Self:
        """Build the whole hierarchy over the rows of `X`, and cut it into `n_clusters`."""
        measure, rows = measure_rows(X, self.metric)
        k = check_cluster_count(self.n_clusters, len(rows))
        self.linkage_ = self._build(measure, rows)
        self.coefficient_ = _coefficient(self.linkage_)
        self.labels_ = self._cut(k)
        remember_features(self, X, rows.shape[1])
        return self

    def cut(self, n_clusters: int) -> Indices:
        """Return the labels for exactly this many clusters, without refitting (R's `cutree`)."""
        check_is_fitted(self)
        return self._cut(check_cluster_count(n_clusters, len(self.labels_)))

    def _cut(self, k: int) -> Indices:
        labels = _undo_last_merges(self.linkage_, k)
        return rank_by_appearance(labels, k)[labels]


class Agglomerative(_Hierarchy):
    """Start with every row alone, and merge the two closest clusters until one is left.

    `cutree(hclust(d, linkage), k)` in R, whose ties it follows. It holds an n × n matrix.

    Parameters
    ----------
    n_clusters : int
    linkage : {"complete", "single", "average"}
        Two clusters are as far apart as their farthest, their nearest or their average pair.
    metric : {"euclidean", "manhattan", "sqeuclidean", "gower", "precomputed"}

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    linkage_ : ndarray of shape (n − 1, 4)
        One row a merge, as in `scipy.cluster.hierarchy`: the two clusters, their distance and
        the new size. Rows are clusters 0 to n − 1, and merge s makes cluster n + s.
    coefficient_ : float
        The agglomerative coefficient: near 1 if rows find company long before the last merge.

    Examples
    --------
    >>> Agglomerative(2, linkage="single").fit([[0], [1], [5]]).linkage_
    array([[0., 1., 1., 2.],
           [2., 3., 4., 3.]])
    """

    def __init__(
        self, n_clusters: int = 2, linkage: str = "complete", metric: str = "euclidean"
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric

    def _build(self, measure: Measure, rows: Matrix) -> Matrix:
        linkage = _LINKAGES[check_choice("linkage", self.linkage, _LINKAGES)]
        if (
            linkage == SINGLE
            and len(rows) > _FEW_ROWS
            and isinstance(measure, Minkowski)
            and measure.certain
        ):
            order, gaps = spanning_line(measure, rows)
            if np.diff(np.sort(gaps)).all():  # only the matrix can break ties as R does
                merges = merges_along(order, gaps)
                merges[:, :2].sort()
                return merges
        D = measure.pairwise(rows, lower=False) if measure.certain else all_distances(measure, rows)
        return merge_all(D, linkage)

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline(f"Agglomerative hierarchy ({self.linkage} linkage)")
        yield f"Agglomerative coefficient: {self.coefficient_:.4f}"


class DIANA(_Hierarchy):
    """Start with one cluster, and split the widest until every row is alone.

    Kaufman and Rousseeuw (1990); `cluster::diana` in R, whose ties it follows. The member farthest
    from the others founds a splinter group, which others join one at a time for as long as one is
    nearer to it, on average, than to the rest. It holds an n × n matrix.

    Parameters
    ----------
    n_clusters : int
    metric : {"euclidean", "manhattan", "sqeuclidean", "gower", "precomputed"}

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    linkage_ : ndarray of shape (n − 1, 4)
        The splits, last first, in the form of `scipy.cluster.hierarchy`. A height is the
        diameter of the cluster that was split.
    coefficient_ : float
        The divisive coefficient (`dc` in R).

    Examples
    --------
    >>> DIANA(2).fit([[0], [1], [5], [7]]).labels_
    array([0, 0, 1, 1])
    """

    def __init__(self, n_clusters: int = 2, metric: str = "euclidean") -> None:
        self.n_clusters = n_clusters
        self.metric = metric

    def _build(self, measure: Measure, rows: Matrix) -> Matrix:
        return split_all(all_distances(measure, rows))

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline("DIANA")
        yield f"Divisive coefficient: {self.coefficient_:.4f}"
