"""The search for the best subset of one feature's categories. `_splits` defines the gain."""

import numpy as np
from numba import float64, int64, typeof, uint32
from numba.core.types import Tuple

from course_utils._linking import inner_kernel, optional_kernel
from course_utils._validation import Indices, Matrix, Vector
from course_utils.ensembles._nodes import LEFT, RIGHT, Levels
from course_utils.ensembles._sample import Feature, Rows
from course_utils.ensembles._splits import CLEARLY, NO_SPLIT

_MOST_LEVELS_TO_ENUMERATE = 12
_FEATURE = typeof(Feature(np.empty(0), np.empty(0), np.empty(0, np.int64), np.empty(0)))
_SEARCH = _FEATURE, uint32[::1], float64[::1], float64, int64, float64  # as for a threshold


@optional_kernel(Tuple((float64, int64))(*_SEARCH, float64[:, ::1], int64[::1], int64[:, ::1]))
def best_subset(
    feature: Feature,
    rows: Rows,
    mean: Vector,
    total: float,
    min_leaf: int,
    to_beat: float,
    table: Matrix,
    ranking: Indices,
    levels: Levels,
) -> tuple[float, int]:
    """Write to `levels` any subset that beats `to_beat`; return its gain and their number."""
    n_levels = tabulate(feature, rows, mean, table)
    return try_subsets(table, ranking[:n_levels], total, min_leaf, to_beat, levels), n_levels


@inner_kernel
def tabulate(feature: Feature, rows: Rows, mean: Vector, table: Matrix) -> int:
    """Give each category a row of `table`, and count them.

    The columns are its deviations from each mean, then its cases, its weight and its number.
    """
    x, y, copies, weight = feature
    n_outputs, n_levels, sums = len(mean), 0, table[0]
    for row in rows:
        if n_levels == 0 or x[row] != sums[-1]:
            sums = table[n_levels]
            n_levels += 1
            for k in range(len(sums)):
                sums[k] = 0.0
            sums[-1] = x[row]
        for k in range(n_outputs):
            sums[k] += weight[row] * ((y[row] if n_outputs == 1 else y[row] == k) - mean[k])
        sums[-3] += copies[row]
        sums[-2] += weight[row]
    return n_levels


@inner_kernel
def rank_levels(table: Matrix, k: int, ranking: Indices) -> None:
    """Order the categories by their mean in column `k` of `table`, by Shell's sort."""
    gap = len(ranking)
    for level in range(gap):
        ranking[level] = level
    while gap > 1:
        gap = (gap + 1) // 3
        for i in range(gap, len(ranking)):
            level, j = ranking[i], i
            key = table[level, k] / table[level, -2]
            while j >= gap:
                earlier = ranking[j - gap]
                if table[earlier, k] / table[earlier, -2] <= key:
                    break
                ranking[j] = earlier
                j -= gap
            ranking[j] = level


@inner_kernel
def try_subsets(
    table: Matrix, ranking: Indices, total: float, min_leaf: int, to_beat: float, levels: Levels
) -> float:
    """Find the best subset of categories; if it beats `to_beat`, write it to `levels`.

    With one output, the best subset is a prefix of the categories in order of their means
    (Fisher, 1958). With more, every subset is tried, in Gray code order so that one category moves
    at a time; when there are too many, the prefixes in order of each class's share are tried.
    `ranking` has a place for each category. Returns the gain.
    """
    n_levels, n_outputs = len(ranking), table.shape[1] - 3
    left, gain, all_cases = table[n_levels], NO_SPLIT, 0.0
    for level in range(n_levels):
        all_cases += table[level, -3]
    exhaustive = n_outputs > 1 and n_levels <= _MOST_LEVELS_TO_ENUMERATE
    for ranked_by in range(1 if exhaustive else n_outputs):
        rank_levels(table, ranked_by, ranking)
        for k in range(len(left)):
            left[k] = 0.0
        best_move = 0
        for move in range(1, 1 << (n_levels - 1) if exhaustive else n_levels):
            rank, sign = move - 1, 1.0
            if exhaustive:
                rank = 0
                while not move >> rank & 1:
                    rank += 1
                sign = -1.0 if move >> (rank + 1) & 1 else 1.0
            squared = 0.0
            for k in range(len(left)):
                left[k] = amount = left[k] + sign * table[ranking[rank], k]
                squared += amount * amount if k < n_outputs else 0.0
            balance = left[-2] * (total - left[-2]) / total
            allowed = min_leaf <= left[-3] <= all_cases - min_leaf and balance > 0
            if allowed and squared > to_beat * CLEARLY * balance:
                gain = to_beat = squared / balance
                best_move = move
        for rank in range(n_levels if best_move else 0):
            moved = (best_move ^ best_move >> 1) >> rank & 1 if exhaustive else rank < best_move
            level = ranking[rank]
            levels[level, 0], levels[level, 1] = table[level, -1], LEFT if moved else RIGHT
    return gain
