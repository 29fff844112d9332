"""The search for the best question at a node.

Both impurities are sums of squares: of the target in regression, and of the class indicators for
Gini. If the cases on the left weigh `w` of the node's `total`, and their deviations from the
node's mean add up to `s`, a split lowers the impurity by `s² · total / (w · (total − w))`.
Two classes need only one indicator, so they are searched as a regression.
"""

from typing import Any

import numpy as np

from course_utils._validation import Indices, Mask, Matrix, Vector
from course_utils.ensembles._inner import inner_kernel
from course_utils.ensembles._nodes import LEFT, RIGHT, Levels
from course_utils.ensembles._sample import OWN_BRANCH, Order, Rules, Sample, summarise

# A later split must win by more than rounding error, so ties go to the first on every machine.
CLEARLY = 1 + 1e-10
_MOST_LEVELS_TO_ENUMERATE = 12


@inner_kernel
def halfway(low: float, high: float) -> float:
    """Return a threshold `t` with `low < t <= high`, even for neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if middle > low else high


@inner_kernel
def best_threshold(
    sample: Sample,
    order: Order,
    f: int,
    start: int,
    stop: int,
    mean: Vector,
    total: float,
    min_leaf: int,
    to_beat: float,
    left: Vector,
) -> tuple[float, float]:
    """Slide a cut along the sorted rows; return the best gain above `to_beat`, or 0, and where."""
    columns, y, count, weight = sample
    first, cases = start, count[order[f, start]]
    while cases < min_leaf and first < stop - 1:
        first += 1
        cases += count[order[f, first]]
    last, cases = stop - 1, count[order[f, stop - 1]]
    while cases < min_leaf and last > start:
        last -= 1
        cases += count[order[f, last]]

    best = -1
    gain = left_weight = 0.0
    bar = to_beat * CLEARLY / total
    if len(mean) == 1:  # a loop of its own, because this is where a fit spends its time
        centre, deviation = mean[0], 0.0
        for i in range(start, last):
            row = order[f, np.uintp(i)]
            left_weight += weight[row]
            deviation += weight[row] * (y[row] - centre)
            squared, balance = deviation * deviation, left_weight * (total - left_weight)
            if squared > bar * balance:
                distinct = columns[f, row] < columns[f, order[f, np.uintp(i + 1)]]
                if distinct and i >= first and balance > 0:
                    best, gain = i, squared / balance
                    bar = gain * CLEARLY
    else:
        for k in range(len(mean)):
            left[k] = 0.0
        for i in range(start, last):
            row = order[f, np.uintp(i)]
            left_weight += weight[row]
            left[np.uint32(y[row])] += weight[row]
            if columns[f, row] < columns[f, order[f, np.uintp(i + 1)]]:
                squared, balance = 0.0, left_weight * (total - left_weight)
                for k in range(len(mean)):
                    deviation = left[k] - left_weight * mean[k]
                    squared += deviation * deviation
                if squared > bar * balance and i >= first and balance > 0:
                    best, gain = i, squared / balance
                    bar = gain * CLEARLY
    if best < 0:
        return 0.0, 0.0
    return gain * total, halfway(columns[f, order[f, best]], columns[f, order[f, best + 1]])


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
            key = table[level, k] / table[level, -1]
            while j >= gap and table[ranking[j - gap], k] / table[ranking[j - gap], -1] > key:
                ranking[j] = ranking[j - gap]
                j -= gap
            ranking[j] = level


@inner_kernel
def best_subset(
    sample: Sample,
    order: Order,
    f: int,
    start: int,
    stop: int,
    mean: Vector,
    total: float,
    min_leaf: int,
    to_beat: float,
    levels: Levels,
    first_level: int,
) -> tuple[float, int]:
    """Find the best subset of categories; if it beats `to_beat`, write it to `levels`.

    With one output, the best subset is a prefix of the categories in order of their means
    (Fisher, 1958). With more, every subset is tried, in Gray code order so that one category moves
    at a time; when there are too many, the prefixes in order of each class's share are tried.
    Returns the gain, or 0, and the number of categories.
    """
    columns, y, count, weight = sample
    n_outputs, n_levels = len(mean), 1
    for i in range(start + 1, stop):
        n_levels += columns[f, order[f, i]] != columns[f, order[f, i - 1]]
    # A row for each category and one for the left side: deviations, then cases, then weight.
    table = np.empty((n_levels + 1, n_outputs + 2))
    codes, ranking = np.empty(n_levels, np.int64), np.empty(n_levels, np.int64)
    level, all_cases = -1, 0
    for i in range(start, stop):
        row = order[f, i]
        if level < 0 or columns[f, row] != codes[level]:
            level += 1
            codes[level] = columns[f, row]
            for k in range(n_outputs + 2):
                table[level, k] = 0.0
        for k in range(n_outputs):
            table[level, k] += weight[row] * ((y[row] if n_outputs == 1 else y[row] == k) - mean[k])
        table[level, -2] += count[row]
        table[level, -1] += weight[row]
        all_cases += count[row]

    gain = 0.0
    exhaustive = n_outputs > 1 and n_levels <= _MOST_LEVELS_TO_ENUMERATE
    for ranked_by in range(1 if exhaustive else n_outputs):
        rank_levels(table, ranked_by, ranking)
        for k in range(n_outputs + 2):
            table[-1, k] = 0.0
        best_move = 0
        for move in range(1, 1 << (n_levels - 1) if exhaustive else n_levels):
            rank, sign = move - 1, 1.0
            if exhaustive:
                rank = 0
                while not move >> rank & 1:
                    rank += 1
                sign = -1.0 if move >> (rank + 1) & 1 else 1.0
            squared = 0.0
            for k in range(n_outputs + 2):
                table[-1, k] += sign * table[ranking[rank], k]
                squared += table[-1, k] * table[-1, k] if k < n_outputs else 0.0
            balance = table[-1, -1] * (total - table[-1, -1]) / total
            allowed = min_leaf <= table[-1, -2] <= all_cases - min_leaf and balance > 0
            if allowed and squared > to_beat * CLEARLY * balance:
                gain = to_beat = squared / balance
                best_move = move
        for rank in range(n_levels if best_move else 0):
            moved = (best_move ^ best_move >> 1) >> rank & 1 if exhaustive else rank < best_move
            levels[first_level + ranking[rank], 0] = codes[ranking[rank]]
            levels[first_level + ranking[rank], 1] = LEFT if moved else RIGHT
    return gain, n_levels


@inner_kernel
def choose_question(
    sample: Sample,
    order: Order,
    start: int,
    stop: int,
    features: Indices,
    nominal: Mask,
    rules: Rules,
    mean: Vector,
    total: float,
    best: float,
    node: Any,
    levels: Levels,
    known_mean: Vector,
    scratch: Vector,
) -> float:
    """Write to `node` the best question on the first `features`, if one gains more than `best`.

    A feature with gaps is judged on the rows that have it. Returns the gain.
    """
    columns = sample.columns
    for j in range(rules.max_features):
        f, known, known_total, bonus = features[j], stop, total, 0.0
        while known > start and np.isnan(columns[f, order[f, known - 1]]):
            known -= 1
        if known == start or columns[f, order[f, start]] == columns[f, order[f, known - 1]]:
            continue
        for k in range(len(mean)):
            known_mean[k] = mean[k]
        if known < stop:
            known_total, _ = summarise(sample.y, sample.weight, order, f, start, known, known_mean)
            if rules.gaps == OWN_BRANCH:  # setting the gaps apart is part of the gain
                shift = known_mean[0] - mean[0]
                bonus = shift * shift * known_total * total / (total - known_total)
        bar = best - bonus if best > bonus else 0.0
        threshold, n_levels = 0.0, 0
        if nominal[f]:
            gain, n_levels = best_subset(
                sample, order, f, start, known, known_mean, known_total, rules.min_leaf, bar,
                levels, node.first_level,
            )  # fmt: skip
        else:
            gain, threshold = best_threshold(
                sample,
                order,
                f,
                start,
                known,
                known_mean,
                known_total,
                rules.min_leaf,
                bar,
                scratch,
            )
        if gain > 0:
            best = gain + bonus
            node.feature, node.threshold, node.n_levels = f, threshold, n_levels
    return best
