"""Agglomerative and divisive hierarchies, and cutting them into clusters."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from course_utils._compile import kernel, lean_kernel
from course_utils._labels import rank_by_appearance
from course_utils._validation import (
    Indices,
    Matrix,
    Table,
    check_choice,
    check_number,
    remember_features,
)
from course_utils.clustering._base import (
    DissimilarityClusterer,
    all_distances,
    check_cluster_count,
)
from course_utils.clustering._chain import merge_along_chain
from course_utils.clustering._line import merges_along
from course_utils.clustering._merging import AVERAGE, COMPLETE, SINGLE, WARD, agglomerate
from course_utils.clustering._splitting import split_all
from course_utils.distances._measures import Measure, Minkowski, measure_rows
from course_utils.distances._spanning import spanning_line

_LINKAGES = {"single": SINGLE, "complete": COMPLETE, "average": AVERAGE, "ward": WARD}
_FEW_ROWS = 1000  # up to here the plain loop is as fast as any short cut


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


@lean_kernel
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

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> Indices:
        """Return the labels at another level of the hierarchy, without refitting (R's `cutree`).

        Give one of the two parameters.

        Parameters
        ----------
        n_clusters : int, optional
            Cut into exactly this many clusters.
        height : float, optional
            Keep the merges at this height or below, and undo the others.

        Examples
        --------
        >>> from course_utils.clustering import Agglomerative
        >>> tree = Agglomerative().fit([[0], [1], [5], [8]])
        >>> tree.cut(2), tree.cut(height=2)
        (array([0, 0, 1, 1]), array([0, 0, 1, 2]))
        """
        check_is_fitted(self)
        if (n_clusters is None) == (height is None):
            raise ValueError("Give either n_clusters or height, as in cut(3) or cut(height=2.5).")
        if height is not None:
            above = self.linkage_[:, 2] > check_number("height", height, at_least=0)
            return self._cut(1 + int(above.sum()))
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
    linkage : {"complete", "single", "average", "ward"}
        Two clusters are as far apart as their farthest, their nearest or their average pair.
        "ward" (R's "ward.D2") merges the two that add least to the within-cluster sum of
        squares, at the height √(2 × that rise). It treats the distances as Euclidean, and
        squares them itself.
    metric : str
        "euclidean", "manhattan", "sqeuclidean", "cosine" or "correlation" for numbers, "gower"
        for mixed columns, or "precomputed" if `X` is a distance matrix.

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
    >>> from course_utils.clustering import Agglomerative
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
        if len(rows) > _FEW_ROWS and measure.certain:
            merges = _merges_if_untied(measure, rows, linkage)
            if merges is not None:
                return merges
        D = measure.pairwise(rows, lower=False) if measure.certain else all_distances(measure, rows)
        return agglomerate(D, linkage)

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline(f"Agglomerative hierarchy ({self.linkage} linkage)")
        yield f"Agglomerative coefficient: {self.coefficient_:.4f}"


def _merges_if_untied(measure: Measure, rows: Matrix, linkage: int) -> Matrix | None:
    """Take a short cut, or return None: only `agglomerate` can break ties as R does."""
    if linkage == SINGLE and isinstance(measure, Minkowski):
        order, gaps = spanning_line(measure, rows)
        if not np.diff(np.sort(gaps)).all():
            return None
        merges = merges_along(order, gaps)
        merges[:, :2].sort()
        return merges
    return merge_along_chain(measure, rows, linkage)


class Merge(NamedTuple):
    """The rows in each of two clusters, and the distance at which they merge."""

    first: list[int]
    second: list[int]
    height: float


def merge_steps(distances: Table, linkage: str = "complete") -> Iterator[Merge]:
    """Yield the members of the two clusters, and the height, for each merge from the lowest up.

    `agglomerate` is the loop that finds them.

    Examples
    --------
    >>> from course_utils.clustering import merge_steps
    >>> from course_utils.distances import dist
    >>> for merge in merge_steps(dist([[0], [1], [5]]), "single"):
    ...     print(merge)
    Merge(first=[0], second=[1], height=1.0)
    Merge(first=[0, 1], second=[2], height=4.0)
    """
    return _with_members(Agglomerative(1, linkage, "precomputed").fit(distances).linkage_)


def _with_members(merges: Matrix) -> Iterator[Merge]:
    members = {row: [row] for row in range(len(merges) + 1)}
    for node, (a, b, height, _) in enumerate(merges.tolist(), start=len(members)):
        first, second = sorted([members.pop(int(a)), members.pop(int(b))])
        members[node] = sorted(first + second)
        yield Merge(first, second, height)


class DIANA(_Hierarchy):
    """Start with one cluster, and split the widest until every row is alone.

    Kaufman and Rousseeuw (1990); `cluster::diana` in R, whose ties it follows. The member farthest
    from the others founds a splinter group, which others join one at a time for as long as one is
    nearer to it, on average, than to the rest. It holds an n × n matrix.

    Parameters
    ----------
    n_clusters : int
    metric : str
        "euclidean", "manhattan", "sqeuclidean", "cosine" or "correlation" for numbers, "gower"
        for mixed columns, or "precomputed" if `X` is a distance matrix.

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
    >>> from course_utils.clustering import DIANA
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
