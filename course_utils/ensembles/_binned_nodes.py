"""Dividing a node whose features are binned: its histogram answers for the rows."""

import numpy as np
from numba import int64, void

from course_utils._linking import optional_kernel
from course_utils.ensembles._bins import ABREAST, read_histogram, split_histogram
from course_utils.ensembles._nodes import LEFT, NEITHER, RIGHT, as_int, step
from course_utils.ensembles._workspace import GROWING, Growing, add_leaf, rows_of


@optional_kernel(void(GROWING, int64))
def ask_bins(tree: Growing, at: int) -> None:
    """Find each bin's side, and describe the children from their bins' sums."""
    bins, nodes, notes, used = tree.bins, tree.nodes, tree.notes, tree.used[0]
    node, note, (x, y, copies, weight) = nodes[at], notes[at], bins.cases
    left, n_occupied = at + node.left, read_histogram(bins, used.waiting, node.feature)
    if np.isnan(x[bins.occupied[n_occupied - 1]]):
        node.missing = add_leaf(nodes, notes, used, note.depth + 1) - at
    for child in range(left, used.nodes):
        notes[child].weight = 0.0
    for code in bins.occupied[:n_occupied]:
        child = at + step(node, tree.levels, x[code])
        bins.side[code] = child - left
        nodes[child].count += copies[code]
        nodes[child].value += weight[code] * y[code]
        notes[child].weight += weight[code]
    for child in range(left, used.nodes):
        nodes[child].value /= notes[child].weight
        # A histogram has no sums of squares, so an upper bound stands in for the impurity.
        notes[child].impurity = notes[child].risk = note.impurity
    if node.missing and nodes[left + NEITHER].count < tree.rules.min_leaf:  # as in `_missing`
        share = notes[left].weight / (notes[left].weight + notes[left + 1].weight)
        nodes[left + NEITHER].value = (
            share * nodes[left].value + (1 - share) * nodes[left + 1].value
        )
    notes[left].stop, notes[left + 1].stop = nodes[left].count, nodes[left + 1].count
    node.threshold = bins.edges[node.feature, as_int(node.threshold + 0.5)]


@optional_kernel(void(GROWING, int64, int64))
def pass_binned_rows(tree: Growing, at: int, may_split: int) -> None:
    """Hand a node's rows to its children and, if they may split, its histogram too."""
    bins, lists, node, note = tree.bins, tree.lists, tree.nodes[at], tree.notes[at]
    left, right = tree.notes[at + node.left], tree.notes[at + node.right]
    codes, place = bins.codes[node.feature // ABREAST], np.uint32(node.feature % ABREAST)
    target, to_left, to_right = lists[left.depth & 1, 0], left.start, right.start
    for row in rows_of(lists, note, 0):
        side = bins.side[codes[row, place]]
        goes_left = as_int(side == LEFT)
        target[np.uintp(to_right + (-goes_left & (to_left - to_right)))] = row
        to_left += goes_left
        to_right += as_int(side == RIGHT)
    if may_split:
        slot, n_rows = tree.used[0].waiting - 2, note.stop - note.start
        split_histogram(bins, rows_of(lists, left, 0), rows_of(lists, right, 0), n_rows, slot)
