"""Ways of measuring the distance between rows, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from course_utils._columns import as_frame, describe_columns, encode_columns
from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Matrix, Table, as_matrix, check_choice, check_memory
from course_utils.distances import _kernels
from course_utils.distances._precomputed import (
    ANY_ADVICE,
    FILL_ADVICE,
    LOGICAL_ADVICE,
    as_distance_matrix,
    as_distances_to_cases,
    check_known,
    warn_if_distances,
)

Result = TypeVar("Result")

POWERS_AND_ROOTS = {"euclidean": (2.0, 2.0), "manhattan": (1.0, 1.0), "sqeuclidean": (2.0, 1.0)}
ANGLES = ("cosine", "correlation")
_BLOCK_CELLS = 2**17
_TOO_LARGE = (
    "Use a sample of the rows, or a method that needs no such matrix: KMeans, CLARA, DBSCAN, "
    "GaussianMixture or silhouette_from_points."
)


class Measure(ABC):
    """A distance, with whatever it has learnt from the training table."""

    certain = False  # whether every distance between training rows is known to be finite
    advice = FILL_ADVICE  # what to do about two rows that have no distance

    @abstractmethod
    def encode(self, X: Table) -> Matrix:
        """Turn a table into the rows that the other methods take."""

    @abstractmethod
    def fill(self, rows: Matrix, columns: Matrix, skip: Indices, out: Matrix) -> None:
        """Set out[i, j] to the distance from rows[i] to columns[:, j], for j from skip[i] on."""

    def landmarks(self, rows: Matrix, chosen: Indices) -> Matrix:
        """Return some training rows in the form that `between` takes as `others`."""
        return rows[chosen]

    def between(self, rows: Matrix, others: Matrix) -> Matrix:
        """Return the distance from each of `rows` to each of `others`."""
        out = np.empty((len(rows), len(others)))
        self.fill(rows, np.ascontiguousarray(others.T), np.zeros(len(rows), np.int64), out)
        return out

    def from_landmarks(self, landmarks: Matrix, rows: Matrix) -> Matrix:
        """Return the distance from each of a few landmarks to each of many rows."""
        return self.between(np.ascontiguousarray(landmarks), rows)

    def from_rows(self, rows: Matrix, chosen: Indices) -> Matrix:
        """Return the distance from each chosen training row to all of them."""
        distances = self.from_landmarks(self.landmarks(rows, chosen), rows)
        return self._checked(distances, chosen, np.arange(len(rows)))

    def among(self, rows: Matrix, chosen: Indices) -> Matrix:
        """Return the square matrix of distances between some training rows."""
        check_room_for_matrix(len(chosen))
        distances = self.between(np.ascontiguousarray(rows[chosen]), self.landmarks(rows, chosen))
        return self._checked(distances, chosen, chosen)

    def _checked(self, distances: Matrix, sources: Indices, targets: Indices) -> Matrix:
        if not self.certain and not np.isfinite(distances.max(initial=0.0)):
            distances[sources[:, None] == targets] = 0.0  # as on the diagonal of `pairwise`
            check_known(distances, sources, targets, self.advice)
        return distances

    def pairwise(self, rows: Matrix, lower: bool = True) -> Matrix:
        """Return a new square matrix of all distances, NaN where rows share no column.

        Without `lower`, only the cells above the diagonal need be set.
        """
        n = len(rows)
        check_room_for_matrix(n)
        D, columns, skip = np.empty((n, n)), np.ascontiguousarray(rows.T), np.arange(1, n + 1)
        spread_ranges(
            lambda a, b: self.fill(rows[a:b], columns, skip[a:b], D[a:b]), n, n * rows.size / 4, 8
        )
        if lower:
            spread_ranges(lambda a, b: _kernels.mirror(D, a, b), n, n * n, 8)
        return D

    def over_blocks(
        self,
        function: Callable[[Matrix, int], Result],
        rows: Matrix,
        sources: Indices,
        targets: Indices,
    ) -> list[Result]:
        """Call `function(distances, offset)` from a few sources at a time to all targets.

        Both index the training `rows`. No more than a block is ever held, so memory stays linear.
        """
        others = np.asfortranarray(self.landmarks(rows, targets))  # transposed once, not often
        height = max(4, _BLOCK_CELLS // max(1, len(targets)))

        def block_of(chosen: Indices) -> Matrix:
            block = self.between(rows[chosen], others)
            return self._checked(block, chosen, targets)

        def visit(start: int, stop: int) -> list[Result]:
            return [
                function(block_of(sources[offset : min(offset + height, stop)]), offset)
                for offset in range(start, stop, height)
            ]

        parts = spread_ranges(visit, len(sources), len(sources) * others.size)
        return [result for part in parts for result in part]


class Minkowski(Measure):
    """(Σ |difference|^power)^(1/root), scaled up where columns are missing."""

    def __init__(self, power: float, root: float) -> None:
        self.power, self.root = power, root

    def encode(self, X: Table) -> Matrix:
        return as_matrix(X, allow_missing=True)

    def fill(self, rows: Matrix, columns: Matrix, skip: Indices, out: Matrix) -> None:
        _kernels.fill_minkowski(rows, columns, skip, out, self.power, self.root)


class Angle(Measure):
    """1 − the cosine of the angle between two rows; for "correlation", less their own means."""

    def __init__(self, metric: str) -> None:
        self.metric = metric

    def encode(self, X: Table) -> Matrix:
        rows = as_matrix(X)
        centred = self.metric == "correlation"
        extent = np.ptp(rows, axis=1) if centred else np.abs(rows).max(axis=1)
        if not extent.all():
            raise ValueError(
                f"Row {extent.argmin()} of X is {'constant' if centred else 'all zeros'}, so it "
                f"has no {self.metric} distance to any other. Drop it, or use another metric."
            )
        if centred:
            rows = rows - rows.mean(axis=1, keepdims=True)
        rows = rows / extent[:, None]  # or the squares could overflow
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def fill(self, rows: Matrix, columns: Matrix, skip: Indices, out: Matrix) -> None:
        # Half the squared distance of unit vectors, which unlike 1 − x·y is never negative.
        _kernels.fill_minkowski(rows, columns, skip, out, 2.0, 1.0)
        with np.errstate(all="ignore"):  # the skipped cells hold anything
            out /= 2


class Gower(Measure):
    """The mean disagreement over columns of any type, each on a scale from 0 to 1."""

    def __init__(self, X: Table, weights: Any = None) -> None:
        frame = as_frame(X)
        self.columns = describe_columns(frame)
        self.weights = _column_weights(weights, frame.columns)
        special = {"nominal": _kernels.NOMINAL, "logical": _kernels.LOGICAL}
        self.kinds = np.array([special.get(c.kind, _kernels.NUMERIC) for c in self.columns])
        values = encode_columns(frame, self.columns)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        numeric = self.kinds == _kernels.NUMERIC
        self.low = np.where(numeric, low, 0.0)
        self.span = np.where(numeric & (high > low), high - low, 1.0)
        if _kernels.LOGICAL in self.kinds:
            self.advice = ANY_ADVICE if np.isnan(values).any() else LOGICAL_ADVICE

    def encode(self, X: Table) -> Matrix:
        return (encode_columns(as_frame(X), self.columns) - self.low) / self.span

    def fill(self, rows: Matrix, columns: Matrix, skip: Indices, out: Matrix) -> None:
        _kernels.fill_gower(rows, columns, skip, out, self.kinds, self.weights)


class Precomputed(Measure):
    """Distances given by the user: a row holds its distance to every training case."""

    certain = True

    def encode(self, X: Table) -> Matrix:
        return as_distances_to_cases(X)

    def landmarks(self, rows: Matrix, chosen: Indices) -> Matrix:
        return chosen[:, None].astype(np.float64)

    def fill(self, rows: Matrix, columns: Matrix, skip: Indices, out: Matrix) -> None:
        np.take(rows, columns[0].astype(np.int64), axis=1, out=out, mode="clip")

    def from_landmarks(self, landmarks: Matrix, rows: Matrix) -> Matrix:
        return np.ascontiguousarray(rows[:, landmarks[:, 0].astype(np.int64)].T)

    def pairwise(self, rows: Matrix, lower: bool = True) -> Matrix:
        check_room_for_matrix(len(rows))
        return rows.copy()


def numeric_measure(metric: str) -> Measure:
    """Return the measure for tables of numbers that has this name."""
    return Angle(metric) if metric in ANGLES else Minkowski(*POWERS_AND_ROOTS[metric])


def measure_rows(X: Table, metric: str) -> tuple[Measure, Matrix]:
    """Learn the measure named by `metric` from a table, and encode the table with it."""
    check_choice("metric", metric, [*POWERS_AND_ROOTS, *ANGLES, "gower", "precomputed"])
    if metric == "precomputed":
        return Precomputed(), as_distance_matrix(X)
    measure = Gower(X) if metric == "gower" else numeric_measure(metric)
    rows = measure.encode(X)
    if len(rows) == rows.shape[1] and np.asarray(X).dtype.kind in "fiu":
        warn_if_distances(np.asarray(X, np.float64))
    measure.certain = metric != "gower" and bool(np.abs(rows).max() < 1e150)
    return measure, rows


def check_room_for_matrix(n: int) -> None:
    """Refuse an n × n matrix that would not fit in memory."""
    check_memory(8 * n * n, f"The distance matrix of {n:,} rows", _TOO_LARGE)


def _column_weights(weights: Any, names: pd.Index) -> Matrix:
    if weights is None:
        return np.ones(len(names))
    if isinstance(weights, pd.Series) and not isinstance(weights.index, pd.RangeIndex):
        weights = weights.to_dict()
    if isinstance(weights, Mapping):
        if unknown := [name for name in weights if name not in names]:
            raise ValueError(f"weights names {unknown[0]!r}, which is not one of {list(names)}.")
        weights = [weights.get(name, 1.0) for name in names]
    values = np.array(weights, dtype=np.float64)
    if values.shape != names.shape or not (0 < values.sum() < np.inf and values.min() >= 0):
        raise ValueError(
            f"weights must hold one non-negative number for each of the {len(names)} columns, "
            f"not all zero, but is {values.tolist()}."
        )
    return values
