"""The training rows of a tree, kept in order of every feature.

Each feature is sorted once for a whole ensemble. A node owns the same stretch, `start` to `stop`,
of every sorted list, and a split partitions those stretches without disturbing their order, so
nothing is sorted again. A sample is a count of copies for each row, so no data is copied either.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import kernel
from course_utils._validation import Indices, Mask, Matrix, Vector
from course_utils.ensembles._inner import inner_kernel
from course_utils.ensembles._nodes import LEFT, RIGHT, as_int

Order: TypeAlias = NDArray[np.uint32]  # (features, rows): row numbers by rising value, gaps last
Sides: TypeAlias = NDArray[np.uint8]  # LEFT, RIGHT or NEITHER for each row

NO_SURROGATES, SURROGATES, OWN_BRANCH = 0, 1, 2


class Data(NamedTuple):
    """A training set, ready for any number of trees."""

    columns: Matrix  # (features, rows); categories as their numbers, gaps as NaN
    order: Order
    nominal: Mask
    y: Vector  # classes as their numbers
    n_classes: int  # 0 in regression


class Rules(NamedTuple):
    """When to stop splitting, how many features to try, and what to do about gaps."""

    min_split: int
    min_leaf: int
    max_depth: int
    max_features: int
    cp: float  # a node with no more than this share of the root's error is left alone
    gaps: int  # NO_SURROGATES, SURROGATES or OWN_BRANCH


class Sample(NamedTuple):
    """What one tree learns from: `count[i]` copies of row `i`, which together weigh `weight[i]`."""

    columns: Matrix
    y: Vector
    count: Indices  # type: ignore[assignment]
    weight: Vector


def prepare(columns: Matrix, nominal: Mask, y: Vector, n_classes: int) -> Data:
    """Sort every feature."""
    order = np.argsort(columns, axis=1).astype(np.uint32)
    settle_ties(columns, order)
    return Data(columns, order, nominal, y, n_classes)


@kernel
def settle_ties(columns: Matrix, order: Order) -> None:
    """Put equal values in row order, so that sums are the same on every machine.

    NumPy's stable sort would do the same, but takes several times as long as its default.
    """
    n = columns.shape[1]
    run_of, next_place = np.empty(n, np.int64), np.empty(n, np.int64)
    for f in range(len(columns)):
        run, previous = 0, columns[f, order[f, 0]]
        for i in range(n):
            x = columns[f, order[f, i]]
            if x != previous and previous == previous:  # the gaps, which come last, are one run
                run, previous = i, x
            run_of[order[f, i]], next_place[i] = run, i
        for row in range(n):
            order[f, next_place[run_of[row]]] = row
            next_place[run_of[row]] += 1


@inner_kernel
def keep_sampled(order: Order, count: Indices, kept: Order) -> None:
    """Copy the rows that are in the sample to `kept`, which needs one spare place."""
    for f in range(len(order)):
        n_kept = 0
        for i in range(order.shape[1]):
            row = order[f, i]
            kept[f, np.uintp(n_kept)] = row
            n_kept += count[row] > 0


@inner_kernel
def partition(
    source: Order, target: Order, n_lists: int, start: int, stop: int, middle: int, side: Sides
) -> None:
    """Copy the rows that go left to `start` and those that go right to `middle`, in order."""
    for f in range(n_lists):
        left, right = start, middle
        for i in range(start, stop):
            row = source[f, np.uintp(i)]
            goes_left, goes_right = as_int(side[row] == LEFT), as_int(side[row] == RIGHT)
            target[f, np.uintp(right + (-goes_left & (left - right)))] = row
            left += goes_left
            right += goes_right


@inner_kernel
def summarise(
    y: Vector, weight: Vector, order: Order, f: int, start: int, stop: int, mean: Vector
) -> tuple[float, float]:
    """Fill in the mean (or the class shares) of some rows; return their weight and impurity."""
    total = 0.0
    if len(mean) == 1:
        origin = y[order[f, start]]  # keeps the impurity of a constant target exactly 0
        linear = squares = 0.0
        for i in range(start, stop):
            row = order[f, np.uintp(i)]
            total += weight[row]
            linear += weight[row] * (y[row] - origin)
            squares += weight[row] * (y[row] - origin) * (y[row] - origin)
        mean[0] = origin + linear / total
        return total, squares - linear * linear / total
    for k in range(len(mean)):
        mean[k] = 0.0
    for i in range(start, stop):
        row = order[f, np.uintp(i)]
        total += weight[row]
        mean[np.uint32(y[row])] += weight[row]
    gini = 0.0
    for k in range(len(mean)):
        mean[k] /= total
        gini += mean[k] * (1 - mean[k])
    return total, total * gini
