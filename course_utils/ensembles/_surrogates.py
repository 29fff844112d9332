"""Surrogate questions: stand-ins that imitate a split when its own feature is missing."""

from typing import Any, TypeAlias

import numpy as np

from course_utils._linking import inner_kernel
from course_utils._validation import Matrix
from course_utils.ensembles._nodes import LEFT, NEITHER, RIGHT, Levels, Nodes, step
from course_utils.ensembles._sample import Feature, Rows, Sides, count_known
from course_utils.ensembles._splits import CLEARLY, halfway
from course_utils.ensembles._workspace import MOST_SURROGATES, Growing, add_leaf, rows_of

# Tables, because a comparison would compile to a branch that cannot be predicted.
_IS_LEFT, _IS_RIGHT = np.eye(3)[LEFT].copy(), np.eye(3)[RIGHT].copy()

Sent: TypeAlias = tuple[float, float, int]  # by a split: weight left, weight right, cases in all


@inner_kernel
def imitate(
    feature: Feature, nominal: bool, rows: Rows, side: Sides, sent: Sent, node: Any, levels: Levels
) -> tuple[float, bool]:
    """Write to `node` and `levels` the question on `feature` that best reproduces `side`.

    Returns the weight of the cases that it sends the right way, and whether its answers must be
    swapped. As in rpart, it must send at least two cases each way.
    """
    x, _, copies, weight = feature
    to_left, to_right, all_cases = sent
    n_known = count_known(x, rows)
    for i in range(len(rows) - 1, n_known - 1, -1):
        row = rows[i]
        to_left -= weight[row] * (side[row] == LEFT)
        to_right -= weight[row] * (side[row] == RIGHT)
        all_cases -= copies[row] * (side[row] != NEITHER)

    agreement, swapped = 0.0, False
    left = right = 0.0
    cases = dissenters = n_levels = 0
    for i in range(n_known):
        row = rows[np.uintp(i)]
        left += weight[row] * _IS_LEFT[side[row]]
        right += weight[row] * _IS_RIGHT[side[row]]
        cases += copies[row] * (side[row] != NEITHER)
        if not nominal:
            straight, crossed = left + to_right - right, right + to_left - left
            better = crossed if crossed > straight else straight
            if better > agreement * CLEARLY and 2 <= cases <= all_cases - 2:
                low, high = x[row], x[rows[i + 1]]
                if low < high:
                    agreement, swapped = better, crossed > straight
                    node.threshold = halfway(low, high)
        elif cases and (i == n_known - 1 or x[row] != x[rows[i + 1]]):
            goes_left = left > right or (left == right and to_left > to_right)
            levels[n_levels, 0], levels[n_levels, 1] = x[row], LEFT if goes_left else RIGHT
            n_levels += 1
            agreement += left if goes_left else right
            dissenters += cases if goes_left != (to_left > to_right) else 0
            left = right = 0.0
            cases = 0
    node.n_levels = n_levels
    return (0.0 if nominal and dissenters < 2 else agreement), swapped


@inner_kernel
def add_surrogates(tree: Growing, at: int, sent: Sent) -> int:
    """Chain to node `at` the best surrogates that beat going with the majority.

    Returns the number of the last node in the chain.
    """
    data, nodes, note, used = tree.data, tree.nodes, tree.notes[at], tree.used[0]
    primary, last, agreements = nodes[at], at, tree.agreements
    for f in range(len(agreements)):
        agreements[f] = 0.0
        if f != primary.feature:
            feature = Feature(data.columns[f], data.y, tree.copies, tree.weight)
            rows, levels = rows_of(tree.lists, note, f), tree.levels[used.levels :]
            trial = nodes[used.nodes]
            agreements[f], _ = imitate(
                feature, data.nominal[f], rows, tree.side, sent, trial, levels
            )
    for _ in range(MOST_SURROGATES):
        best, to_beat = -1, sent[0] if sent[0] > sent[1] else sent[1]
        for f in range(len(agreements)):
            if agreements[f] > to_beat * CLEARLY:
                best, to_beat = f, agreements[f]
        if best < 0:
            break
        agreements[best] = 0.0
        new = add_leaf(nodes, tree.notes, used, note.depth)
        node, feature = nodes[new], Feature(data.columns[best], data.y, tree.copies, tree.weight)
        rows, levels = rows_of(tree.lists, note, best), tree.levels[used.levels :]
        swapped = imitate(feature, data.nominal[best], rows, tree.side, sent, node, levels)[1]
        node.feature, node.value, node.first_level = best, primary.value, used.levels
        node.left = at + (primary.right if swapped else primary.left) - new
        node.right = at + (primary.left if swapped else primary.right) - new
        used.levels += node.n_levels
        tree.notes[new].risk = note.risk
        for k in range(data.n_classes):
            tree.shares[new, k] = tree.shares[at, k]
        nodes[last].missing, last = new - last, new
    return last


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
