"""Dividing a node's rows between its children, once its question is chosen."""

from typing import Any

import numpy as np

from course_utils.ensembles._inner import inner_kernel
from course_utils.ensembles._nodes import LEFT, NEITHER, RIGHT, Levels, Nodes, as_int, step
from course_utils.ensembles._sample import Order, Sample, Sides
from course_utils.ensembles._surrogates import Sent, next_branch


@inner_kernel
def ask(
    sample: Sample, order: Order, start: int, stop: int, node: Any, levels: Levels, side: Sides
) -> Sent:
    """Write each row's answer to `side`; a row with a gap gets NEITHER."""
    columns, _, count, weight = sample
    f, left, right, cases = np.uint32(node.feature), 0.0, 0.0, 0
    for i in range(start, stop):
        row = order[f, np.uintp(i)]
        distance = step(node, levels, columns[f, row])
        side[row] = distance - node.left if distance else NEITHER
        left += weight[row] * (side[row] == LEFT)
        right += weight[row] * (side[row] == RIGHT)
        cases += count[row] * (side[row] != NEITHER)
    return left, right, cases


@inner_kernel
def settle(
    sample: Sample,
    order: Order,
    start: int,
    stop: int,
    nodes: Nodes,
    at: int,
    levels: Levels,
    side: Sides,
) -> tuple[int, int, float, float]:
    """Find a side for the rows with gaps, where the node offers one, and count the children.

    Returns the number of rows on each side, then the weight of the strays that have no side and
    their weighted deviation from the node's value.
    """
    columns, y, count, weight = sample
    node = nodes[at]
    n_left = n_right = left_cases = right_cases = 0
    stray_weight = stray_deviation = 0.0
    for i in range(start, stop):
        row = order[np.uint32(node.feature), np.uintp(i)]
        if side[row] == NEITHER:
            distance = next_branch(nodes, levels, at, columns, as_int(row)) - at
            side[row] = distance - node.left if distance else NEITHER
        if side[row] == LEFT:
            n_left, left_cases = n_left + 1, left_cases + count[row]
        elif side[row] == RIGHT:
            n_right, right_cases = n_right + 1, right_cases + count[row]
        else:
            stray_weight += weight[row]
            stray_deviation += weight[row] * (y[row] - node.value)
    nodes[at + node.left].count, nodes[at + node.right].count = left_cases, right_cases
    return n_left, n_right, stray_weight, stray_deviation
