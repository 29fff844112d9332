"""Binned features, with which a node is searched bin by bin instead of row by row.

One pass over a node's rows adds them up into a histogram. Each bin then stands in for its rows as
a single weighted case, and goes through the same search as a row. Only the smaller child of a
split needs that pass: the other's histogram is their parent's, less the smaller one's.

The sums are kept in fixed point, so that subtracting is exact and one addition does two jobs:
the low bits count the rows, and the high bits add up their targets. A target is rounded to
about nine digits on 50,000 rows, and to seven on a million.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import int64, typeof, void
from numpy.typing import NDArray

from course_utils._compile import lean_kernel
from course_utils._linking import inner_kernel, optional_kernel
from course_utils._threads import spread
from course_utils._validation import Indices, Mask, Matrix, Vector
from course_utils.ensembles._nodes import as_int
from course_utils.ensembles._sample import Feature, Rows, Sides

MOST_BINS = 255  # a bin's number is one byte, and the last number is for missing values
_CODES = MOST_BINS + 1
ABREAST = 4  # features added up in one pass: few enough for their sums to stay in the fast cache


class Bins(NamedTuple):
    """The bin of every value, and room for the histograms of the nodes that are waiting."""

    codes: NDArray[np.uint8]  # (groups of features, rows, features in a group)
    edges: Matrix  # (features, bins): the threshold between each bin and the one below
    addends: Indices  # (1 or 2, rows): each row's target and count, then its weight if they vary
    count_bits: int  # how many of the low bits count rows
    units: Vector  # what 1 is worth in each row of `addends`
    histograms: Indices  # (waiting nodes, 1 or 2, features × bins)
    cases: Feature  # the bins of one feature in one node
    occupied: Rows  # those that hold any rows
    side: Sides  # of each of them


def _no_bins() -> Bins:
    vector, indices = np.empty(0), np.empty(0, np.int64)
    return Bins(
        np.empty((0, 0, 0), np.uint8),
        vector.reshape(0, 0),
        indices.reshape(0, 0),
        0,
        vector,
        indices.reshape(0, 0, 0),
        Feature(vector, vector, indices, vector),
        np.empty(0, np.uint32),
        np.empty(0, np.uint8),
    )


NO_BINS = _no_bins()
_BINS, _ROWS = typeof(NO_BINS), typeof(NO_BINS.occupied)


def make_bins(columns: Matrix, nominal: Mask, max_bins: int, weight: Vector, depth: int) -> Bins:
    """Bin each feature for trees of this `depth`. A nominal one has a bin for each category."""
    n_features, n_rows = columns.shape
    n_groups, addends, units = (
        -(-n_features // ABREAST),
        np.empty((1, n_rows), np.int64),
        np.ones(2),
    )
    if weight.min() < 1:
        units[1] = weight.sum() / 2.0**61
        addends = np.vstack([addends, np.ceil(weight / units[1]).astype(np.int64)])
    codes = np.zeros((n_groups, n_rows, ABREAST), np.uint8)
    edges = np.full((n_features, _CODES), np.inf)

    def fill_group(group: int) -> None:
        for f in range(n_features)[group * ABREAST :][:ABREAST]:
            cuts = np.arange(1, MOST_BINS) if nominal[f] else _equal_cuts(columns[f], max_bins)
            edges[f, 1 : len(cuts) + 1] = cuts
            _find_bins(columns[f], edges[f], codes[group], f % ABREAST)

    spread(fill_group, range(n_groups), work=20 * columns.size)
    numbers = np.append(np.arange(float(MOST_BINS)), np.nan)
    return Bins(
        codes,
        edges,
        addends,
        n_rows.bit_length(),
        units,
        np.empty((depth + 1, len(addends), n_groups * ABREAST * _CODES), np.int64),
        Feature(numbers, np.empty(_CODES), np.empty(_CODES, np.int64), np.empty(_CODES)),
        np.empty(_CODES, np.uint32),
        np.empty(_CODES, np.uint8),
    )


def _equal_cuts(x: Vector, max_bins: int) -> Vector:
    """Return thresholds between all the different values or, if they are too many, at quantiles."""
    values = np.sort(x[~np.isnan(x)])
    rises = 1 + np.flatnonzero(values[1:] > values[:-1])
    if len(rises) >= max_bins:
        quantiles = np.arange(1, max_bins) * len(values) / max_bins
        rises = np.unique(rises.take(np.searchsorted(rises, quantiles), mode="clip"))
    low, high = values[rises - 1], values[rises]
    return np.maximum(low / 2 + high / 2, np.nextafter(low, high))


@lean_kernel
def _find_bins(x: Vector, edges: Vector, codes: NDArray[np.uint8], place: int) -> None:
    for row in range(len(x)):
        code = 0
        for bit in range(7, -1, -1):  # bisect, with no branch to mispredict
            code += as_int(edges[np.uintp(code + (1 << bit))] <= x[row]) << bit
        codes[row, place] = code if x[row] == x[row] else MOST_BINS


@partial(lean_kernel, fastmath={"reassoc"})
def set_targets(bins: Bins, y: Vector, weight: Vector) -> None:
    """Write each row's weighted target in fixed point, as finely as cannot overflow."""
    size = 0.0
    for row in range(len(y)):
        size += abs(y[row]) * weight[row]
    # A power of two, so that the order of that sum makes no difference.
    unit = 2.0 ** (np.ceil(np.log2(size + 1e-280)) + bins.count_bits - 61)
    bins.units[0], targets, scale, shift = unit, bins.addends[0], 1 / unit, bins.count_bits
    for row in range(len(y)):
        targets[row] = (as_int(y[row] * weight[row] * scale) << shift) + 1


@optional_kernel(void(_BINS, _ROWS, int64))
def fill_histogram(bins: Bins, rows: Rows, slot: int) -> None:
    """Add up `rows` in histogram number `slot`."""
    for kind in range(len(bins.addends)):
        sums, addends = bins.histograms[slot, kind], bins.addends[kind]
        for i in range(len(sums)):
            sums[i] = 0
        for group in range(len(bins.codes)):
            codes, part = bins.codes[group], sums[group * ABREAST * _CODES :]
            for row in rows:
                addend = addends[row]
                for j in range(ABREAST):
                    part[np.uintp(j * _CODES + codes[row, j])] += addend


@inner_kernel
def split_histogram(bins: Bins, left: Rows, right: Rows, n_rows: int, slot: int) -> None:
    """Turn a parent's histogram into its right child's, and put the left child's after it."""
    left_is_smaller = len(left) < len(right)
    if len(left) + len(right) < n_rows:  # some rows took a third branch
        for child in range(2):
            fill_histogram(bins, left if child else right, slot + child)
        return
    fill_histogram(bins, left if left_is_smaller else right, slot + 1)
    for kind in range(len(bins.addends)):
        first, second = bins.histograms[slot, kind], bins.histograms[slot + 1, kind]
        for i in range(len(first)):
            smaller, larger = second[i], first[i] - second[i]
            first[i] = larger if left_is_smaller else smaller
            second[i] = smaller if left_is_smaller else larger


@optional_kernel(int64(_BINS, int64, int64))
def read_histogram(bins: Bins, slot: int, f: int) -> int:
    """Describe feature `f`'s bins in `cases`; list those that are `occupied`, and count them."""
    _, y, copies, weight = bins.cases
    sums, weights = bins.histograms[slot, 0, f * _CODES :], bins.histograms[slot, -1, f * _CODES :]
    shift, weighted, n_occupied = bins.count_bits, len(bins.addends) == 2, 0
    target_unit, weight_unit = bins.units[0], bins.units[1]
    for code in range(_CODES):
        cases = sums[code] & ((1 << shift) - 1)
        w = (weights[code] if weighted else cases) * weight_unit
        y[code], copies[code], weight[code] = (sums[code] >> shift) * target_unit / w, cases, w
        bins.occupied[np.uintp(n_occupied)] = code
        n_occupied += cases > 0
    return n_occupied
