"""Binned features, with which a node is searched bin by bin instead of row by row.

One pass over a node's rows adds them up into a histogram. Each bin then stands in for its rows as
a single weighted case, and goes through the same search as a row. Only the smaller child of a
split needs that pass: the other's histogram is their parent's, less the smaller one's.

The sums are kept in fixed point, so that subtracting is exact and one addition does two jobs:
the low bits count the rows, and the high bits add up their targets. That rounding affects only
the choice of a split. The values of the leaves come from the rows themselves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import inner_kernel, lean_kernel
from course_utils._threads import spread
from course_utils._validation import Indices, Mask, Matrix, Vector
from course_utils.ensembles._nodes import as_int
from course_utils.ensembles._sample import Feature, Rows

MOST_BINS = 255  # a bin's number is one byte, and the last number is for missing values
_CODES = MOST_BINS + 1
_ABREAST = 4  # features added up in one pass: few enough for their sums to stay in the fast cache


class Bins(NamedTuple):
    """The bin of every value, and room for the histograms of the nodes that are waiting."""

    codes: NDArray[np.uint8]  # (groups of features, rows, features in a group)
    edges: Matrix  # (features, bins): the threshold between each bin and the one below
    addends: Indices  # (1 or 2, rows): each row's target and count, then its weight if they vary
    units: Vector  # what 1 is worth in each row of `addends`
    histograms: Indices  # (waiting nodes, 1 or 2, features × bins)
    cases: Feature  # the bins of one feature in one node
    occupied: Rows


def _no_bins() -> Bins:
    vector, indices = np.empty(0), np.empty(0, np.int64)
    return Bins(
        np.empty((0, 0, 0), np.uint8),
        vector.reshape(0, 0),
        indices.reshape(0, 0),
        vector,
        indices.reshape(0, 0, 0),
        Feature(vector, vector, indices, vector),
        np.empty(0, np.uint32),
    )


NO_BINS = _no_bins()


def make_bins(columns: Matrix, nominal: Mask, max_bins: int, weighted: bool, depth: int) -> Bins:
    """Bin each feature for trees of this `depth`. A nominal one has a bin for each category."""
    n_features, n_rows = columns.shape
    n_groups, n_sums = -(-n_features // _ABREAST), 1 + weighted
    codes = np.zeros((n_groups, n_rows, _ABREAST), np.uint8)
    edges = np.full((n_features, _CODES), np.inf)

    def fill_group(group: int) -> None:
        for f in range(n_features)[group * _ABREAST :][:_ABREAST]:
            cuts = np.arange(1, MOST_BINS) if nominal[f] else _equal_cuts(columns[f], max_bins)
            edges[f, 1 : len(cuts) + 1] = cuts
            _find_bins(columns[f], edges[f], codes[group], f % _ABREAST)

    spread(fill_group, range(n_groups), work=20 * columns.size)
    numbers = np.append(np.arange(float(MOST_BINS)), np.nan)
    return Bins(
        codes,
        edges,
        np.empty((n_sums, n_rows), np.int64),
        np.ones(2),
        np.empty((depth + 1, n_sums, n_groups * _ABREAST * _CODES), np.int64),
        Feature(numbers, np.empty(_CODES), np.empty(_CODES, np.int64), np.empty(_CODES)),
        np.empty(_CODES, np.uint32),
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


def set_targets(bins: Bins, y: Vector, weight: Vector) -> None:
    """Write each row's target and weight in fixed point, as finely as cannot overflow."""
    shift, weighted = _count_bits(len(y)), len(bins.addends) == 2
    amounts = y * weight if weighted else y
    bins.units[0] = max(np.abs(amounts).sum() / 2.0 ** (61 - shift), 1e-300)
    _pack(amounts, 1 / bins.units[0], shift, bins.addends[0])
    if weighted:
        bins.units[1] = weight.sum() / 2.0**61
        bins.addends[1] = np.ceil(weight / bins.units[1])


@lean_kernel
def _count_bits(n_rows: int) -> int:
    bits = 0
    while n_rows >> bits:
        bits += 1
    return bits


@lean_kernel
def _pack(amounts: Vector, scale: float, shift: int, addends: Indices) -> None:
    for row in range(len(amounts)):
        addends[row] = (as_int(amounts[row] * scale) << shift) + 1


@inner_kernel
def fill_histogram(bins: Bins, rows: Rows, slot: int) -> None:
    """Add up `rows` in histogram number `slot`."""
    for kind in range(len(bins.addends)):
        sums, addends = bins.histograms[slot, kind], bins.addends[kind]
        for i in range(len(sums)):
            sums[i] = 0
        for group in range(len(bins.codes)):
            codes, part = bins.codes[group], sums[group * _ABREAST * _CODES :]
            for row in rows:
                addend = addends[row]
                for j in range(_ABREAST):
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


@inner_kernel
def read_histogram(bins: Bins, slot: int, f: int) -> int:
    """Describe feature `f`'s bins in `cases`; list those that are `occupied`, and count them."""
    _, y, copies, weight = bins.cases
    sums, weights = bins.histograms[slot, 0, f * _CODES :], bins.histograms[slot, -1, f * _CODES :]
    shift, weighted, n_occupied = _count_bits(bins.addends.shape[1]), len(bins.addends) == 2, 0
    target_unit, weight_unit = bins.units[0], bins.units[1]
    for code in range(_CODES):
        cases = sums[code] & ((1 << shift) - 1)
        w = (weights[code] if weighted else cases) * weight_unit
        y[code], copies[code], weight[code] = (sums[code] >> shift) * target_unit / w, cases, w
        bins.occupied[np.uintp(n_occupied)] = code
        n_occupied += cases > 0
    return n_occupied
