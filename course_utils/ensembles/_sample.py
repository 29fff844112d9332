"""The training rows of a tree, kept in order of every feature.

Each feature is sorted once for a whole ensemble. A node owns the same stretch of every sorted
list, and a split partitions those stretches without disturbing their order, so nothing is sorted
again. A sample is a count of copies for each row, so no data is copied either.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Mask, Matrix, Vector
from course_utils.ensembles._nodes import LEFT, RIGHT, as_int

Rows: TypeAlias = NDArray[np.uint32]  # row numbers; unsigned, to spare a test at each use
Order: TypeAlias = NDArray[np.uint32]  # (features, rows): row numbers by rising value, NaN last
Sides: TypeAlias = NDArray[np.uint8]  # LEFT, RIGHT or NEITHER for each row

NO_SURROGATES, SURROGATES, OWN_BRANCH = 0, 1, 2


class Data(NamedTuple):
    """A training set, ready for any number of trees."""

    columns: Matrix  # (features, rows); categories as their numbers, missing values as NaN
    order: Order
    nominal: Mask
    y: Vector  # classes as their numbers
    n_classes: int  # 0 in regression


class Rules(NamedTuple):
    """When to stop splitting, how many features to try, and what to do about missing values."""

    min_split: int
    min_leaf: int
    max_depth: int
    max_features: int
    cp: float  # a node with no more than this share of the root's error is left alone
    gaps: int  # NO_SURROGATES, SURROGATES or OWN_BRANCH


class Feature(NamedTuple):
    """One feature of a sample, with `copies[i]` of row `i` that together weigh `weight[i]`."""

    x: Vector
    y: Vector
    copies: Indices
    weight: Vector


def sort_rows(columns: Matrix) -> Order:
    """Sort every feature, with equal values in row order so that sums are the same everywhere.

    NumPy's stable sort would do the same, but takes longer than two of its default sorts.
    """
    order, values = np.argsort(columns, axis=1), np.sort(columns, axis=1)
    rises = (values[:, 1:] != values[:, :-1]) & ~np.isnan(values[:, :-1])
    if not rises.all():
        order[:, 1:] += np.cumsum(rises, axis=1) << 32
        order.sort(axis=1)
    return order.astype(np.uint32)


@inner_kernel
def keep_sampled(rows: Rows, copies: Indices, kept: Rows) -> int:
    """Copy the rows that are in the sample to `kept`, which needs a spare place, and count them."""
    n_kept = 0
    for row in rows:
        kept[np.uintp(n_kept)] = row
        n_kept += copies[row] > 0
    return n_kept


@inner_kernel
def partition(rows: Rows, side: Sides, target: Rows, left: int, right: int) -> None:
    """Copy each row to `target`, in order, from place `left` or from place `right` on."""
    for row in rows:
        goes_left, goes_right = as_int(side[row] == LEFT), as_int(side[row] == RIGHT)
        target[np.uintp(right + (-goes_left & (left - right)))] = row
        left += goes_left
        right += goes_right


@inner_kernel
def summarise(y: Vector, weight: Vector, rows: Rows, mean: Vector) -> tuple[float, float]:
    """Fill in the mean (or the class shares) of some rows; return their weight and impurity."""
    total = 0.0
    if len(mean) == 1:
        origin = y[rows[0]]  # keeps the impurity of a constant target exactly 0
        linear = squares = 0.0
        for row in rows:
            w, deviation = weight[row], y[row] - origin
            total += w
            linear += w * deviation
            squares += w * deviation * deviation
        mean[0] = origin + linear / total
        return total, squares - linear * linear / total
    for k in range(len(mean)):
        mean[k] = 0.0
    for row in rows:
        total += weight[row]
        mean[np.uint32(y[row])] += weight[row]
    gini = 0.0
    for k in range(len(mean)):
        share = mean[k] / total
        mean[k] = share
        gini += share * (1 - share)
    return total, total * gini


@inner_kernel
def count_known(x: Vector, rows: Rows) -> int:
    """Count the sorted rows that come before the missing values."""
    n_known = len(rows)
    while n_known and np.isnan(x[rows[n_known - 1]]):
        n_known -= 1
    return n_known
