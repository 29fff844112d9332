"""DBSCAN: clusters as connected regions of high density."""

from collections.abc import Iterator
from typing import Protocol, Self

import numpy as np

from course_utils._labels import NOISE, rank_by_appearance
from course_utils._validation import (
    Indices,
    Mask,
    Matrix,
    Table,
    check_integer,
    check_number,
    remember_features,
)
from course_utils.clustering._base import DissimilarityClusterer
from course_utils.clustering._boxes import BoxSearch
from course_utils.distances._measures import Measure, Minkowski, measure_rows

_KINDS = np.array(["noise", "border", "core"])
_MOST_COLUMNS_FOR_BOXES = 12  # beyond this, nearly every box is within reach


class Search(Protocol):
    """Questions about the rows within eps of each other."""

    def find_cores(self, min_samples: int) -> Mask:
        """Tell which rows have this many within eps, themselves included. Ask this first."""

    def new_cores_near(self, rows: Indices) -> Indices:
        """Return the core points within eps of any of `rows` that no earlier call returned."""

    def nearest_core(self, rows: Indices) -> Indices:
        """Return the nearest core point within eps of each, the first on a tie, or -1."""


class ScanSearch:
    """Neighbourhoods under any measure, found by looking at every pair, a block at a time."""

    def __init__(self, measure: Measure, rows: Matrix, eps: float) -> None:
        self._measure, self._rows, self._eps = measure, rows, eps

    def find_cores(self, min_samples: int) -> Mask:
        def enough(block: Matrix, _: int) -> Mask:
            return (block <= self._eps).sum(axis=1, dtype=np.int32) >= min_samples

        everyone = np.arange(len(self._rows))
        is_core = np.concatenate(self._measure.over_blocks(enough, self._rows, everyone, everyone))
        self._cores = self._open = np.flatnonzero(is_core)
        return is_core

    def new_cores_near(self, rows: Indices) -> Indices:
        reached = np.zeros(len(self._open), np.bool_)

        def mark(block: Matrix, _: int) -> None:
            reached[block.min(axis=0) <= self._eps] = True

        self._measure.over_blocks(mark, self._rows, rows, self._open)
        claimed, self._open = self._open[reached], self._open[~reached]
        return claimed

    def nearest_core(self, rows: Indices) -> Indices:
        def nearest(block: Matrix, _: int) -> Indices:
            return np.where(block.min(axis=1) <= self._eps, self._cores[block.argmin(axis=1)], -1)

        return np.concatenate(self._measure.over_blocks(nearest, self._rows, rows, self._cores))


def dbscan(search: Search, is_core: Mask) -> Iterator[Indices]:
    """Grow each cluster in waves through its core points, then attach the border points."""
    labels = np.full(len(is_core), NOISE)
    cluster = 0
    for seed in np.flatnonzero(is_core).tolist():
        if labels[seed] == NOISE:  # no cluster has reached this core point
            wave = search.new_cores_near(np.array([seed]))
            while len(wave) > 0:
                labels[wave] = cluster
                yield labels
                wave = search.new_cores_near(wave)
            cluster += 1
    attach_border_points(search, is_core, labels)
    yield labels


def attach_border_points(search: Search, is_core: Mask, labels: Indices) -> None:
    """Give each row that is not core the label of its nearest core point within eps, if any."""
    if is_core.any() and not is_core.all():
        others = np.flatnonzero(~is_core)
        nearest = search.nearest_core(others)
        labels[others] = np.where(nearest >= 0, labels[nearest], NOISE)


def _prepare(X: Table, eps: float, min_samples: int, metric: str) -> tuple[Search, Mask, int]:
    eps = check_number("eps", eps, above=0)
    min_samples = check_integer("min_samples", min_samples)
    measure, rows = measure_rows(X, metric)
    search: Search
    if (
        isinstance(measure, Minkowski)
        and rows.shape[1] <= _MOST_COLUMNS_FOR_BOXES
        and measure.certain
    ):
        search = BoxSearch(rows, measure.power, measure.root, eps)
    else:
        search = ScanSearch(measure, rows, eps)
    return search, search.find_cores(min(min_samples, len(rows) + 1)), rows.shape[1]


def dbscan_steps(
    X: Table, eps: float, min_samples: int = 5, metric: str = "euclidean"
) -> Iterator[Indices]:
    """Yield the labels after each wave of core points, and last with the border points too.

    Examples
    --------
    >>> from course_utils.clustering import dbscan_steps
    >>> [labels.tolist() for labels in dbscan_steps([[0], [1], [2], [3], [4]], 1, 3)]
    [[-1, 0, 0, -1, -1], [-1, 0, 0, 0, -1], [0, 0, 0, 0, 0]]
    """
    search, is_core, _ = _prepare(X, eps, min_samples, metric)
    return (labels.copy() for labels in dbscan(search, is_core))


class DBSCAN(DissimilarityClusterer):
    """Find clusters of any shape, and leave isolated rows as noise.

    Ester, Kriegel, Sander and Xu (1996); `dbscan::dbscan` in R. A core point has at least
    `min_samples` rows within `eps`, itself included. Core points within `eps` of each other share
    a cluster. Any other row joins its nearest core point within `eps`, where R and scikit-learn
    take the first cluster to reach it. Memory is linear in the rows, whatever `eps` is.

    Parameters
    ----------
    eps : float
    min_samples : int
    metric : str
        "euclidean", "manhattan", "sqeuclidean", "cosine" or "correlation" for numbers, "gower"
        for mixed columns, or "precomputed" if `X` is a distance matrix.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        -1 for noise.
    core_sample_indices_ : ndarray
    kinds_ : ndarray of shape (n,)
        "core", "border" or "noise".

    Examples
    --------
    >>> from course_utils.clustering import DBSCAN
    >>> DBSCAN(eps=1, min_samples=3).fit([[0], [1], [2], [9]]).kinds_.tolist()
    ['border', 'core', 'border', 'noise']
    """

    def __init__(self, eps: float = 0.5, min_samples: int = 5, metric: str = "euclidean") -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric

    def fit(self, X: Table, y: object = None) -> Self:
        """Cluster the rows of `X`."""
        search, is_core, n_columns = _prepare(X, self.eps, self.min_samples, self.metric)
        *_, labels = dbscan(search, is_core)
        self.labels_ = np.append(rank_by_appearance(labels, int(labels.max()) + 1), NOISE)[labels]
        self.core_sample_indices_ = np.flatnonzero(is_core)
        self.kinds_ = _KINDS[np.add(is_core, labels != NOISE, dtype=np.int64)]
        remember_features(self, X, n_columns)
        return self

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline("DBSCAN")
        yield "Points: " + ", ".join(f"{np.sum(self.kinds_ == k)} {k}" for k in _KINDS[::-1])
