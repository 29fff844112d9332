"""What the clusterers share."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from course_utils._labels import NOISE
from course_utils._summary import SummaryMixin
from course_utils._validation import (
    Indices,
    Matrix,
    Table,
    as_matrix,
    check_features,
    check_integer,
)
from course_utils.distances._measures import ANGLES, Measure, Precomputed
from course_utils.distances._precomputed import check_known, warn_if_distances

State = TypeVar("State")

_MOST_SHOWN = 12


class Clusterer(SummaryMixin, ClusterMixin, BaseEstimator):
    """A clusterer whose labels count from 0 in order of first appearance."""

    labels_: Indices

    def _training_points(self, X: Table) -> Matrix:
        points = as_matrix(X)
        warn_if_distances(points)
        return points

    def _new_points(self, X: Table) -> Matrix:
        check_features(self, X)
        return as_matrix(X)

    def _headline(self, method: str) -> str:
        sizes = np.bincount(self.labels_[self.labels_ != NOISE])
        if len(sizes) == 0:
            return f"{method} with no clusters"
        counted = "1 cluster of size" if len(sizes) == 1 else f"{len(sizes)} clusters of sizes"
        return f"{method} with {counted} {listed(sizes)}"

    def _table(self, rows: Matrix) -> str:
        names = getattr(self, "feature_names_in_", None)
        largest = np.abs(rows).max()
        decimals = int(np.clip(3 - np.floor(np.log10(largest)), 2, 12)) if largest else 0
        return pd.DataFrame(rows, columns=names).to_string(
            float_format=f"{{:z.{decimals}f}}".format, max_rows=_MOST_SHOWN, max_cols=10
        )

    def _warn_unconverged(self, max_iter: int) -> None:
        warnings.warn(
            f"{type(self).__name__} had not settled after max_iter={max_iter} steps. Raise it.",
            ConvergenceWarning,
            stacklevel=3,
        )


class DissimilarityClusterer(Clusterer):
    """A clusterer that sees its rows only through the distances that `metric` names."""

    metric: str

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric not in ("precomputed", *ANGLES)
        return tags


def all_distances(measure: Measure, rows: Matrix) -> Matrix:
    """Return the square matrix of distances, for reading only: it may be the user's own."""
    if isinstance(measure, Precomputed):
        return rows
    D = measure.pairwise(rows)
    return D if measure.certain else check_known(D, advice=measure.advice)


def check_cluster_count(value: object, n_rows: int, name: str = "n_clusters") -> int:
    """Return the number of clusters, if there are rows enough for it."""
    k = check_integer(name, value)
    if k > n_rows:
        raise ValueError(
            f"{name}={k} is more than the number of rows (n_samples={n_rows}). "
            f"Ask for at most {n_rows}."
        )
    return k


def run(steps: Iterator[State], max_iter: int) -> tuple[State, int, bool]:
    """Return the last of at most `max_iter` steps, their number, and whether they had ended."""
    [(count, last)] = deque(enumerate(islice(steps, max_iter), start=1), maxlen=1)
    return last, count, next(steps, None) is None


def listed(values: Iterable[object]) -> str:
    """Join values for a summary, cutting a long list short."""
    words = [str(value) for value in islice(values, _MOST_SHOWN + 1)]
    return ", ".join(words if len(words) <= _MOST_SHOWN else [*words[:_MOST_SHOWN], "..."])
