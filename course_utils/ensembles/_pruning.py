"""Cost-complexity pruning, and the cross-validation that chooses how much, as rpart does them."""

from typing import NamedTuple

import numpy as np

from course_utils._compile import lean_kernel
from course_utils._threads import spread
from course_utils._validation import Indices, Matrix, Vector
from course_utils.ensembles._growing import Growers, growing_work
from course_utils.ensembles._nodes import LEAF, Levels, Nodes, make_leaf
from course_utils.ensembles._sample import Data
from course_utils.ensembles._splits import CLEARLY, NEGLIGIBLE
from course_utils.ensembles._surrogates import next_branch


class CpTable(NamedTuple):
    """The nested subtrees, from the root alone upwards. Errors are relative to the root's."""

    cp: Vector
    n_splits: Indices
    train_error: Vector
    cv_error: Vector = np.empty(0)  # until cross-validated
    cv_se: Vector = np.empty(0)


def complexities(nodes: Nodes, risks: Vector, floor: float) -> Vector:
    """Return the price a leaf at which each split stops paying, or 0 if that is at most `floor`.

    A split is worth the risk that its branch removes, for each split in the branch. A child that
    is worth less would be pruned first, so it is left out of the account, the weaker child first.
    """
    worth = np.zeros(len(nodes))
    _price_splits(nodes, risks, floor, worth, risks.copy(), worth.copy())
    return worth


@lean_kernel
def _price_splits(
    nodes: Nodes, risks: Vector, floor: float, worth: Vector, branch_risk: Vector, n_splits: Vector
) -> None:
    for at in range(len(nodes) - 1, -1, -1):
        if nodes[at].feature == LEAF or nodes[at].count == 0:
            continue
        weak, strong = at + nodes[at].left, at + nodes[at].right
        if worth[weak] > worth[strong]:
            weak, strong = strong, weak
        weak_risk, strong_risk = branch_risk[weak], branch_risk[strong]
        splits = 1 + n_splits[weak] + n_splits[strong]
        if (risks[at] - (weak_risk + strong_risk)) / splits > worth[weak] * CLEARLY:
            weak_risk, splits = risks[weak], splits - n_splits[weak]
            if (risks[at] - (weak_risk + strong_risk)) / splits > worth[strong] * CLEARLY:
                strong_risk, splits = risks[strong], 1
        each = (risks[at] - (weak_risk + strong_risk)) / splits
        if each > floor + NEGLIGIBLE * risks[at]:
            worth[at], branch_risk[at], n_splits[at] = each, weak_risk + strong_risk, splits
    for at in range(len(nodes)):  # no split outlives its parent
        if nodes[at].feature != LEAF and nodes[at].count:
            for child in range(at + nodes[at].left, at + nodes[at].right + 1):
                if worth[child] > worth[at]:
                    worth[child] = worth[at]


def prune(nodes: Nodes, shares: Matrix, worth: Vector, price: float) -> tuple[Nodes, Matrix]:
    """Return the subtree of the splits that are worth more than `price`. It alters `nodes`."""
    place = np.full(len(nodes), -1)
    _cut_back(nodes, worth, price, place)
    kept = np.flatnonzero(place >= 0)
    return nodes.take(kept), shares.take(kept, axis=0)


@lean_kernel
def _cut_back(nodes: Nodes, worth: Vector, price: float, place: Indices) -> None:
    """Make leaves of the weak splits, number the nodes that remain, and point to those numbers."""
    place[0] = n_kept = 0
    for at in range(len(nodes)):
        node = nodes[at]
        if place[at] >= 0:
            place[at], n_kept = n_kept, n_kept + 1
            if node.count and worth[at] <= price:
                value, cases = node.value, node.count
                make_leaf(node)
                node.value, node.count = value, cases
            for distance in (node.left, node.right, node.missing):
                if distance > 0:
                    place[at + distance] = 0
    for at in range(len(nodes)):
        node, here = nodes[at], place[at]
        if here >= 0:
            node.left, node.right = place[at + node.left] - here, place[at + node.right] - here
            node.missing = place[at + node.missing] - here


@lean_kernel
def add_held_out_losses(
    data: Data,
    nodes: Nodes,
    levels: Levels,
    worth: Vector,
    prices: Vector,
    held_out: Vector,
    changes: Matrix,
) -> None:
    """Add the losses, and their squares, of the rows with weight in `held_out`, at every price.

    As the price falls a row only moves down its path, so one descent serves every price. The
    sums are recorded as `changes` from one price to the next.
    """
    for row in range(len(held_out)):
        at, first, previous = 0, 0, 0.0
        while held_out[row] > 0 and first < len(prices):
            miss = data.y[row] - nodes[at].value
            loss = miss * miss if data.n_classes == 0 else 1.0 * (miss != 0)
            below = next_branch(nodes, levels, at, data.columns, row) if worth[at] else at
            low, high = first if below != at else len(prices), len(prices)
            while low < high:  # find the first price at which this node is split
                middle = (low + high) >> 1
                low, high = (low, middle) if prices[middle] < worth[at] else (middle + 1, high)
            if low > first:
                changes[0, first] += held_out[row] * (loss - previous)
                changes[1, first] += held_out[row] * (loss * loss - previous * previous)
                previous = loss
            at, first = below, low


def cp_table(nodes: Nodes, risks: Vector, worth: Vector, cp: float) -> CpTable:
    """List the subtrees that some price makes best."""
    splits = np.flatnonzero(worth)
    splits = splits[np.argsort(-worth[splits], kind="stable")]
    left = splits + nodes["left"][splits]
    root_risk = risks[0] or 1.0
    savings = np.append(0.0, np.cumsum(risks[splits] - risks[left] - risks[left + 1]))
    prices = np.append(worth[splits] / root_risk, cp)
    n_splits = np.flatnonzero(np.append(True, prices[1:] < prices[:-1] * (1 - NEGLIGIBLE)))
    return CpTable(prices[n_splits], n_splits, np.maximum(1 - savings[n_splits] / root_risk, 0))


def cross_validate(
    growers: Growers,
    rows: Indices,
    folds: Indices,
    weight: Vector,
    seed: int,
    table: CpTable,
    root_risk: float,
) -> CpTable:
    """Add cross-validated errors to `table`. Case `j` is row `rows[j]`, in fold `folds[j]`."""
    data, rules, scale = growers.data, growers.rules, root_risk or 1.0
    # Each subtree is best over a range of prices; its geometric middle stands for the range.
    prices = np.append(np.inf, np.sqrt(table.cp[1:] * table.cp[:-1])) * scale
    count = np.bincount(rows, minlength=len(weight))
    fold_weights = np.bincount(folds, weight[rows])
    total = fold_weights.sum()

    def try_fold(fold: int) -> Matrix:
        held_out = np.bincount(rows[folds == fold], minlength=len(weight))
        training, share = count - held_out, 1 - fold_weights[fold] / total
        changes = np.zeros((2, len(prices)))
        if share > 0:
            nodes, levels, _, risks = growers.grow(training, weight, seed)
            worth = complexities(nodes, risks, rules.cp * scale * share)
            add_held_out_losses(
                data, nodes, levels, worth, prices * share, held_out * weight, changes
            )
        return changes

    work = len(fold_weights) * growing_work(data)
    losses, squares = np.sum(spread(try_fold, range(len(fold_weights)), work), axis=0).cumsum(
        axis=1
    )
    se = np.sqrt(np.maximum(squares - losses * losses / total, 0))
    return table._replace(cv_error=losses / scale, cv_se=se / scale)


def simplest_within(table: CpTable, se: float) -> int:
    """Return the first subtree whose error is within `se` standard errors of the lowest."""
    error = table.cv_error
    best = np.argmax(error <= error.min() + NEGLIGIBLE)
    return int(np.argmax(error <= error[best] + se * table.cv_se[best] + NEGLIGIBLE))
