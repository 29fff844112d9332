"""The search for the best way to split a node's rows by one feature.

Both impurities are sums of squares: of the target in regression, and of the class indicators for
Gini. If the cases on the left weigh `w` of the node's `total`, and their deviations from the
node's mean add up to `s`, a split lowers the impurity by `s² · total / (w · (total − w))`.
Two classes need only one indicator, so they are searched as a regression.
"""

import numpy as np

from course_utils._compile import inner_kernel
from course_utils._validation import Indices, Matrix, Vector
from course_utils.ensembles._nodes import LEFT, RIGHT, Levels
from course_utils.ensembles._sample import Feature, Rows

# A later split must win by more than rounding error, so ties go to the first on every machine.
CLEARLY = 1 + 1e-10
NEGLIGIBLE = 1e-12  # a share this small is rounding error
NO_SPLIT = -1.0  # the gain, if no split is allowed or good enough
_MOST_LEVELS_TO_ENUMERATE = 12


@inner_kernel
def halfway(low: float, high: float) -> float:
    """Return a threshold `t` with `low < t <= high`, even for neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if middle > low else high


@inner_kernel
def best_threshold(
    feature: Feature,
    rows: Rows,
    mean: Vector,
    total: float,
    min_leaf: int,
    to_beat: float,
    left: Vector,
) -> tuple[float, float]:
    """Slide a cut along the sorted rows; return the best gain above `to_beat`, and where."""
    x, y, copies, weight = feature
    first, cases = -1, 0
    while cases < min_leaf and first < len(rows) - 1:
        first += 1
        cases += copies[rows[first]]
    last, cases = len(rows), 0
    while cases < min_leaf and last > 0:
        last -= 1
        cases += copies[rows[last]]

    low = high = left_weight = deviation = 0.0
    gain, bar, centre = NO_SPLIT, to_beat * CLEARLY / total, mean[0]
    for k in range(len(mean)):
        left[k] = 0.0
    for i in range(last):
        row = rows[np.uintp(i)]
        w = weight[row]
        left_weight += w
        if len(mean) == 1:
            deviation += w * (y[row] - centre)
            squared = deviation * deviation
        else:
            left[np.uint32(y[row])] += w
            squared = 0.0
            if x[row] < x[rows[np.uintp(i + 1)]]:
                for k in range(len(mean)):
                    excess = left[k] - left_weight * mean[k]
                    squared += excess * excess
        balance = left_weight * (total - left_weight)
        if squared > bar * balance:
            here, following = x[row], x[rows[np.uintp(i + 1)]]
            if here < following and i >= first and balance > 0:
                gain, low, high = squared / balance, here, following
                bar = gain * CLEARLY
    return gain * total, halfway(low, high)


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
def best_subset(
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
