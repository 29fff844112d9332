"""Surrogate questions: stand-ins that imitate a split when its own feature is missing."""

from typing import Any, TypeAlias

import numpy as np

from course_utils._validation import Mask, Matrix
from course_utils.ensembles._inner import inner_kernel
from course_utils.ensembles._nodes import (
    LEFT,
    NEITHER,
    RIGHT,
    Levels,
    Nodes,
    as_int,
    make_leaf,
    step,
)
from course_utils.ensembles._sample import Order, Sample, Sides
from course_utils.ensembles._splits import CLEARLY, halfway

MOST_SURROGATES = 5
# Tables, because a comparison would compile to a branch that cannot be predicted.
_IS_LEFT, _IS_RIGHT = np.eye(3)[LEFT].copy(), np.eye(3)[RIGHT].copy()

Sent: TypeAlias = tuple[float, float, int]  # by a split: weight left, weight right, cases in all


@inner_kernel
def imitate(
    sample: Sample,
    order: Order,
    f: int,
    nominal: bool,
    start: int,
    stop: int,
    side: Sides,
    sent: Sent,
    node: Any,
    levels: Levels,
) -> tuple[float, bool]:
    """Write to `node` the question on feature `f` that best reproduces `side`.

    Returns the weight of the cases that it sends the right way, and whether its answers must be
    swapped. As in rpart, it must send at least two cases each way.
    """
    columns, _, count, weight = sample
    to_left, to_right, all_cases = sent
    while stop > start and np.isnan(columns[f, order[f, stop - 1]]):
        stop -= 1
        row = order[f, stop]
        to_left -= weight[row] * (side[row] == LEFT)
        to_right -= weight[row] * (side[row] == RIGHT)
        all_cases -= count[row] * (side[row] != NEITHER)

    node.feature, node.n_levels = f, 0
    agreement, swapped = 0.0, False
    left = right = 0.0
    cases = dissenters = 0
    for i in range(start, stop):
        row = order[f, np.uintp(i)]
        left += weight[row] * _IS_LEFT[side[row]]
        right += weight[row] * _IS_RIGHT[side[row]]
        cases += count[row] * (side[row] != NEITHER)
        if not nominal:
            straight, crossed = left + to_right - right, right + to_left - left
            better = crossed if crossed > straight else straight
            if better > agreement * CLEARLY and 2 <= cases <= all_cases - 2:
                low, high = columns[f, row], columns[f, order[f, i + 1]]
                if low < high:
                    agreement, swapped = better, crossed > straight
                    node.threshold = halfway(low, high)
        elif cases and (i == stop - 1 or columns[f, row] != columns[f, order[f, i + 1]]):
            goes_left = left > right or (left == right and to_left > to_right)
            levels[node.first_level + node.n_levels, 0] = columns[f, row]
            levels[node.first_level + node.n_levels, 1] = LEFT if goes_left else RIGHT
            node.n_levels += 1
            agreement += left if goes_left else right
            dissenters += cases if goes_left != (to_left > to_right) else 0
            left = right = 0.0
            cases = 0
    return (0.0 if nominal and dissenters < 2 else agreement), swapped


@inner_kernel
def add_surrogates(
    sample: Sample,
    order: Order,
    start: int,
    stop: int,
    nominal: Mask,
    side: Sides,
    sent: Sent,
    nodes: Nodes,
    at: int,
    n_nodes: int,
    levels: Levels,
) -> int:
    """Chain to node `at` the best surrogates that beat going with the majority; count them."""
    primary, last = nodes[at], at
    agreements = np.empty(len(nominal))
    for f in range(len(nominal)):
        nodes[n_nodes].first_level = primary.first_level + primary.n_levels
        agreements[f] = 0.0
        if f != primary.feature:
            agreements[f], _ = imitate(
                sample, order, f, nominal[f], start, stop, side, sent, nodes[n_nodes], levels
            )
    for new in range(n_nodes, n_nodes + MOST_SURROGATES):
        best, to_beat = as_int(-1), sent[0] if sent[0] > sent[1] else sent[1]
        for f in range(len(nominal)):
            if agreements[f] > to_beat * CLEARLY:
                best, to_beat = f, agreements[f]
        if best < 0:
            return new - n_nodes
        agreements[best] = 0.0
        node = nodes[new]
        make_leaf(node)
        node.value = primary.value
        node.first_level = nodes[last].first_level + nodes[last].n_levels
        _, swapped = imitate(
            sample, order, best, nominal[best], start, stop, side, sent, node, levels
        )
        node.left = at + (primary.right if swapped else primary.left) - new
        node.right = at + (primary.left if swapped else primary.right) - new
        nodes[last].missing, last = new - last, new
    return MOST_SURROGATES


@inner_kernel
def next_branch(nodes: Nodes, levels: Levels, at: int, columns: Matrix, row: int) -> int:
    """Return the child that `row` reaches from `at` through any surrogates, or `at` if none."""
    here = at
    while here == at or nodes[here].count == 0:
        distance = step(nodes[here], levels, columns[nodes[here].feature, row])
        if distance == 0:
            return at
        here += distance
    return here
