"""Inner loops of the distances.

Each takes the other rows transposed, as `columns`, and works along a short strip of them at once.
That lets the compiler use vector instructions while every sum still runs over the columns in
R's order, so distances agree to the last bit and ties fall the same way.
"""

import numpy as np

from course_utils._compile import kernel, lean_kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Matrix, Vector

NUMERIC, NOMINAL, LOGICAL = 0, 1, 2
_STRIP = 512
_TILE = 32


@inner_kernel
def _add_powers(totals: Vector, x: float, others: Vector, power: float) -> None:
    if power == 2:
        for j in range(len(totals)):
            totals[j] += (x - others[j]) * (x - others[j])
    elif power == 1:
        for j in range(len(totals)):
            totals[j] += abs(x - others[j])
    elif power == 3:
        for j in range(len(totals)):
            totals[j] += abs(x - others[j]) ** 3
    else:
        for j in range(len(totals)):
            totals[j] += abs(x - others[j]) ** power


@inner_kernel
def sum_powers(totals: Vector, row: Vector, columns: Matrix, first: int, power: float) -> None:
    """Set totals[j] to Σ |difference|^power between `row` and column `first + j` of `columns`."""
    for j in range(len(totals)):
        totals[j] = 0.0
    in_fours = len(row) // 4 * 4 if power == 2 else 0  # to read and write the totals less often
    for c in range(0, in_fours, 4):
        w, x, y, z = row[c], row[c + 1], row[c + 2], row[c + 3]
        ws, xs = columns[c][first:], columns[c + 1][first:]
        ys, zs = columns[c + 2][first:], columns[c + 3][first:]
        for j in range(len(totals)):
            dw, dx, dy, dz = w - ws[j], x - xs[j], y - ys[j], z - zs[j]
            totals[j] = totals[j] + dw * dw + dx * dx + dy * dy + dz * dz
    for c in range(in_fours, len(row)):
        _add_powers(totals, row[c], columns[c][first:], power)


@inner_kernel
def _sum_over_shared_columns(
    totals: Vector, row: Vector, columns: Matrix, first: int, power: float, scratch: Matrix
) -> None:
    """Sum over the columns that both rows have, and scale up as if the others were alike."""
    gaps, shared = scratch[0], scratch[1]
    for j in range(len(totals)):
        totals[j] = shared[j] = 0.0
    for c in range(len(row)):
        x, others = row[c], columns[c][first:]
        for j in range(len(totals)):
            gap = x - others[j]
            gaps[j] = gap if gap == gap else 0.0
            shared[j] += gap == gap
        _add_powers(totals, 0.0, gaps, power)
    for j in range(len(totals)):
        totals[j] /= shared[j] / len(row)


@kernel
def fill_minkowski(
    rows: Matrix, columns: Matrix, skip: Indices, out: Matrix, power: float, root: float
) -> None:
    """Set out[i, j] to (Σ |difference|^power)^(1/root), for every j from skip[i] on."""
    scratch = np.empty((2, _STRIP))
    for strip in range(0, columns.shape[1], _STRIP):
        for i in range(len(rows)):
            first = max(strip, skip[i])
            totals = out[i][first : strip + _STRIP]
            sum_powers(totals, rows[i], columns, first, power)
            n_missing = 0
            for j in range(len(totals)):
                n_missing += totals[j] != totals[j]
            if n_missing:
                _sum_over_shared_columns(totals, rows[i], columns, first, power, scratch)
            if root == 2:
                for j in range(len(totals)):
                    totals[j] = np.sqrt(totals[j])
            elif root != 1:
                for j in range(len(totals)):
                    totals[j] **= 1 / root


@kernel
def fill_gower(
    rows: Matrix, columns: Matrix, skip: Indices, out: Matrix, kinds: Indices, weights: Vector
) -> None:
    """Set out[i, j] to the weighted mean disagreement over the columns that can be compared."""
    compared = np.empty(_STRIP)
    for strip in range(0, columns.shape[1], _STRIP):
        for i in range(len(rows)):
            first = max(strip, skip[i])
            totals = out[i][first : strip + _STRIP]
            for j in range(len(totals)):
                totals[j] = compared[j] = 0.0
            for c in range(len(columns)):
                x, others, weight = rows[i, c], columns[c][first:], weights[c]
                # Codes of different levels differ by 1 or more, so a cap of 1 makes them 0 or 1.
                cap = 1.0 if kinds[c] == NOMINAL else np.inf
                # Two Falses are no evidence of likeness: after one, only a gap of 1 counts.
                least = 1.0 if kinds[c] == LOGICAL and x == 0 else 0.0
                for j in range(len(totals)):
                    gap = abs(x - others[j])
                    counts = gap >= least  # false for NaN too
                    totals[j] += weight * min(gap, cap) if counts else 0.0
                    compared[j] += weight if counts else 0.0
            for j in range(len(totals)):
                totals[j] /= compared[j]


@lean_kernel
def mirror(D: Matrix, start: int, stop: int) -> None:
    """Complete rows `start` to `stop` from the part of D above the diagonal."""
    for top in range(start, stop, _TILE):
        bottom = min(top + _TILE, stop)
        for left in range(0, bottom, _TILE):
            for i in range(top, bottom):
                target, source = D[i][left : min(left + _TILE, i)], D[left:, i]
                for j in range(len(target)):
                    target[j] = source[j]
        for i in range(top, bottom):
            D[i, i] = 0.0


@lean_kernel
def count_faults(D: Matrix, start: int, stop: int) -> int:
    """Count signs, in rows `start` to `stop`, that D is not finite, symmetric and non-negative."""
    faults = 0
    for top in range(start, stop, _TILE):
        bottom = min(top + _TILE, stop)
        for left in range(0, bottom, _TILE):
            for i in range(top, bottom):
                below, above = D[i][left : min(left + _TILE, i + 1)], D[left:, i]
                for j in range(len(below)):
                    faults += (below[j] - above[j] != 0) | (below[j] < 0)
    return faults
