"""Mean shift: clusters as the hills of a kernel density estimate."""

from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from course_utils._compile import kernel
from course_utils._labels import rank_by_appearance
from course_utils._threads import spread_ranges
from course_utils._validation import (
    Indices,
    Matrix,
    Table,
    Vector,
    check_choice,
    check_integer,
    check_number,
    remember_features,
)
from course_utils.clustering._base import Clusterer, run
from course_utils.clustering._centres import nearest_centre

_NEGLIGIBLE = 50.0  # squared bandwidths; a Gaussian weight out there is 1e-11
_REACH = 8 / 3  # bandwidths; a Gaussian weight out there is 3%, and still pulls
_MOST_ROWS_SURVEYED = 200


@kernel
def _window_means(
    positions: Matrix, columns: Matrix, bandwidth: float, flat: bool, means: Matrix, mass: Vector
) -> None:
    """Set the weighted mean of the data around each position, and the sum of the weights."""
    squares, inside = np.empty(columns.shape[1]), np.empty(columns.shape[1], np.uint64)
    reach, rate = bandwidth**2 * (1.0 if flat else _NEGLIGIBLE), -0.5 / bandwidth**2
    for i in range(len(positions)):
        for j in range(len(squares)):
            squares[j] = 0.0
        for c in range(len(columns)):
            x = positions[i, c]
            for j in range(len(squares)):
                squares[j] += (columns[c, j] - x) * (columns[c, j] - x)
        count = 0
        for j in range(len(squares)):
            inside[count] = j
            count += squares[j] <= reach
        weights, total = squares, 0.0  # a weight is never written ahead of the square being read
        for t in range(count):
            weights[t] = 1.0 if flat else np.exp(rate * squares[inside[t]])
            total += weights[t]
        for c in range(len(columns)):
            moment = 0.0
            for t in range(count):
                moment += weights[t] * columns[c, inside[t]]
            means[i, c] = moment / total if count else positions[i, c]
        mass[i] = total


@kernel
def _distinct_peaks(ends: Matrix, densest_first: Indices, radius: float) -> Indices:
    """Keep, densest first, each end that is not within `radius` of one already kept."""
    peaks, n_peaks = np.empty(len(ends), np.int64), 0
    for i in densest_first:
        is_new = True
        for peak in peaks[:n_peaks]:
            square = 0.0
            for c in range(ends.shape[1]):
                square += (ends[i, c] - ends[peak, c]) ** 2
            if square <= radius * radius:
                is_new = False
                break
        if is_new:
            peaks[n_peaks] = i
            n_peaks += 1
    return peaks[:n_peaks]


class Window:
    """A kernel of one bandwidth, laid over the data."""

    def __init__(self, X: Matrix, bandwidth: float, flat: bool) -> None:
        self.columns, self.bandwidth, self.flat = X.T.copy(), bandwidth, flat

    def look(self, positions: Matrix) -> tuple[Matrix, Vector]:
        """Return the weighted mean of the data around each position, and the total weight."""
        means, mass = np.empty_like(positions), np.empty(len(positions))
        spread_ranges(
            lambda a, b: _window_means(
                positions[a:b], self.columns, self.bandwidth, self.flat, means[a:b], mass[a:b]
            ),
            len(positions),
            len(positions) * self.columns.size,
            4,
        )
        return means, mass

    def means_around(self, positions: Matrix) -> Matrix:
        """Return the weighted mean of the data around each position."""
        return self.look(positions)[0]


def mean_shift(window: Window, positions: Matrix, tol: float) -> Iterator[Matrix]:
    """Move each position to the mean of the data around it, until every one has come to rest."""
    moving = np.arange(len(positions))
    while len(moving):
        means = window.means_around(positions[moving])
        shifts = np.linalg.norm(means - positions[moving], axis=1)
        positions = positions.copy()  # earlier steps keep their own
        positions[moving] = means
        moving = moving[shifts > tol * window.bandwidth]
        yield positions


class MeanShift(Clusterer):
    """Let every point climb the estimated density, and group those that reach the same peak.

    Comaniciu and Meer (2002). Base R has no equivalent. Each step compares every moving point with
    every row, so time grows with n² and memory with n. Peaks within one bandwidth of a higher one
    are merged into it.

    Parameters
    ----------
    bandwidth : float, optional
        The Gaussian's standard deviation, or the flat window's radius. By default it is Scott's
        rule, widened if need be until nine rows in ten have √n others within reach. That happens
        with many columns, where Scott's rule would make a peak of nearly every row. Either way,
        put the columns on one scale first.
    kernel : {"gaussian", "flat"}
    max_iter : int
    tol : float
        A point stops once it moves less than this many bandwidths in a step.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        The peaks.
    bandwidth_ : float
    n_iter_ : int

    Examples
    --------
    >>> from course_utils.clustering import MeanShift
    >>> MeanShift(2, kernel="flat").fit([[0], [1], [2], [10], [11]]).cluster_centers_.ravel()
    array([ 1. , 10.5])
    """

    def __init__(
        self,
        bandwidth: float | None = None,
        kernel: str = "gaussian",
        max_iter: int = 5000,
        tol: float = 1e-4,
    ) -> None:
        self.bandwidth = bandwidth
        self.kernel = kernel
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Table, y: object = None) -> Self:
        """Cluster the rows of `X`, which must be numbers without missing values."""
        points = self._training_points(X)
        flat = check_choice("kernel", self.kernel, ["gaussian", "flat"]) == "flat"
        if self.bandwidth is None:
            self.bandwidth_ = _default_bandwidth(points, flat)
        else:
            self.bandwidth_ = check_number("bandwidth", self.bandwidth, above=1e-150)
        self._window = Window(points, self.bandwidth_, flat)
        ends, self.n_iter_ = self._climb(points)
        # Rounded so that the last bits of exp, which differ between machines, break no ties.
        densest_first = np.lexsort((*-ends.T[::-1], -self._window.look(ends)[1].round(9)))
        peaks = ends[_distinct_peaks(ends, densest_first, self.bandwidth_)]
        labels = nearest_centre(ends, peaks)
        self._peaks, self._rank = peaks, rank_by_appearance(labels, len(peaks))
        self.labels_, self.cluster_centers_ = self._rank[labels], peaks[self._rank.argsort()]
        remember_features(self, X, points.shape[1])
        return self

    def _steps(self, starts: Matrix) -> Iterator[Matrix]:
        return mean_shift(self._window, starts, check_number("tol", self.tol, above=0))

    def _climb(self, starts: Matrix) -> tuple[Matrix, int]:
        max_iter = check_integer("max_iter", self.max_iter)
        ends, n_iter, converged = run(self._steps(starts), max_iter)
        if not converged:
            self._warn_unconverged(max_iter)
        return ends, n_iter

    def predict(self, X: Table) -> Indices:
        """Let each row climb the training density, and return the cluster of the nearest peak."""
        ends, _ = self._climb(self._new_points(X))
        return self._rank[nearest_centre(ends, self._peaks)]

    def paths(self, X: Table) -> Matrix:
        """Return the search path from each row, with shape (n, 1 + n_steps, n_columns).

        A path begins at its row, and repeats its last position once it has come to rest.
        """
        starts = self._new_points(X)
        return np.stack([starts, *islice(self._steps(starts), self.max_iter)], axis=1)

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline(f"Mean shift ({self.kernel}, bandwidth {self.bandwidth_:.3g})")
        yield "Peaks:"
        yield self._table(self.cluster_centers_)


def _default_bandwidth(X: Matrix, flat: bool) -> float:
    n, d = X.shape
    spread = float(np.sqrt(X.var(axis=0).mean())) or 1.0
    scott = spread * n ** (-1 / (d + 4))
    # Rows are taken evenly along the first column, so that their order does not matter.
    surveyed = X[np.lexsort(X.T[::-1])[:: -(-n // _MOST_ROWS_SURVEYED)]]
    company = min(int(n**0.5), n - 1)
    radius = float(np.quantile(np.partition(cdist(surveyed, X), company)[:, company], 0.9))
    # A flat window of this radius has the variance of Scott's Gaussian.
    return max(scott * (d + 2) ** 0.5, radius) if flat else max(scott, radius / _REACH)
