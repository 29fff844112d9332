"""The shortest tree that joins all the rows, by Prim's algorithm, without a distance matrix."""

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import lean_kernel
from course_utils._validation import Indices, Matrix, Vector
from course_utils.distances._kernels import sum_powers
from course_utils.distances._measures import Minkowski

_STRIP = 256


def spanning_line(measure: Minkowski, rows: Matrix) -> tuple[Indices, Vector]:
    """Return the order in which complete rows join the tree, and the gap that each one crosses.

    Every single-linkage cluster is a stretch of this line.
    """
    order, gaps, fresh = np.arange(len(rows)), np.full(len(rows), np.inf), np.empty(_STRIP)
    columns, bits = rows.T.copy(), (gaps.view(np.int64), fresh.view(np.int64))
    _join_in_turn(rows, columns, measure.power, order, fresh, *bits)
    return order, gaps[1:] ** (1 / measure.root)


@lean_kernel
def _join_in_turn(
    rows: Matrix,
    columns: Matrix,
    power: float,
    order: Indices,
    fresh: Vector,
    gap_bits: NDArray[np.int64],
    fresh_bits: NDArray[np.int64],
) -> None:
    """Move to each place in turn the waiting row that is nearest to any row before it.

    Distances are compared by their bits, which have the same order and suit vector instructions.
    """
    for at in range(1, len(order)):
        newest, nearest, least = rows[order[at - 1]], at, gap_bits[at]
        for first in range(at, len(order), _STRIP):
            waiting, least_here = gap_bits[first : first + _STRIP], least
            sum_powers(fresh[: len(waiting)], newest, columns, first, power)
            for t in range(len(waiting)):
                waiting[t] = gap = min(waiting[t], fresh_bits[t])
                least_here = min(least_here, gap)
            if least_here < least:
                nearest, least = first, least_here
        while gap_bits[nearest] != least:
            nearest += 1
        gap_bits[at], gap_bits[nearest] = gap_bits[nearest], gap_bits[at]
        order[at], order[nearest] = order[nearest], order[at]
        for c in range(len(columns)):
            columns[c, nearest] = columns[c, at]
