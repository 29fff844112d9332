"""The search for the best threshold on one feature.

Both impurities are sums of squares: of the target in regression, and of the class indicators for
Gini. If the cases on the left weigh `w` of the node's `total`, and their deviations from the
node's mean add up to `s`, a split lowers the impurity by `s² · total / (w · (total − w))`.
Two classes need only one indicator, so they are searched as a regression.
"""

import numpy as np

from course_utils._linking import inner_kernel
from course_utils._validation import Vector
from course_utils.ensembles._sample import Feature, Rows

# A later split must win by more than rounding error, so ties go to the first on every machine.
CLEARLY = 1 + 1e-10
NEGLIGIBLE = 1e-12  # a share this small is rounding error
NO_SPLIT = -1.0  # the gain, if no split is allowed or good enough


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

    best, left_weight, deviation = -1, 0.0, 0.0
    gain, bar, centre = NO_SPLIT, to_beat * CLEARLY / total, mean[0]
    if len(mean) == 1:  # a loop of its own, because this is where a fit spends its time
        for i in range(last):
            row = rows[np.uintp(i)]
            w = weight[row]
            left_weight += w
            deviation += w * (y[row] - centre)
            squared, balance = deviation * deviation, left_weight * (total - left_weight)
            if squared > bar * balance:
                distinct = x[row] < x[rows[np.uintp(i + 1)]]
                if distinct & (i >= first) & (balance > 0):
                    best, gain = i, squared / balance
                    bar = gain * CLEARLY
    else:
        for k in range(len(mean)):
            left[k] = 0.0
        for i in range(last):
            row = rows[np.uintp(i)]
            w = weight[row]
            left_weight += w
            left[np.uint32(y[row])] += w
            if x[row] < x[rows[np.uintp(i + 1)]]:
                squared, balance = 0.0, left_weight * (total - left_weight)
                for k in range(len(mean)):
                    excess = left[k] - left_weight * mean[k]
                    squared += excess * excess
                if (squared > bar * balance) & (i >= first) & (balance > 0):
                    best, gain = i, squared / balance
                    bar = gain * CLEARLY
    if best < 0:
        return NO_SPLIT, 0.0
    return gain * total, halfway(x[rows[best]], x[rows[best + 1]])
