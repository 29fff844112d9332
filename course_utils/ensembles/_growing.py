"""Growing one CART tree: the core under every model of this package."""

import numpy as np

from course_utils._compile import kernel
from course_utils._validation import Indices, Matrix, Vector
from course_utils.ensembles._dividing import ask, settle
from course_utils.ensembles._nodes import (
    LEAF,
    NODE,
    Levels,
    Nodes,
    as_int,
    make_leaf,
    with_room,
)
from course_utils.ensembles._random import shuffle_front
from course_utils.ensembles._sample import (
    OWN_BRANCH,
    SURROGATES,
    Data,
    Rules,
    Sample,
    keep_sampled,
    partition,
    summarise,
)
from course_utils.ensembles._splits import CLEARLY, choose_question
from course_utils.ensembles._surrogates import MOST_SURROGATES, add_surrogates

NEGLIGIBLE = 1e-12  # a share this small is rounding error


def growing_work(data: Data) -> float:
    """Estimate the simple operations in growing one deep tree."""
    return 2 * data.columns.size * len(data.y).bit_length()


@kernel
def grow(
    data: Data, count: Indices, weight: Vector, rules: Rules, seed: int
) -> tuple[Nodes, Levels, Matrix, Vector]:
    """Grow a tree depth first, on `count[i]` copies of row `i` that together weigh `weight[i]`.

    Returns its nodes, its categories, each node's class shares, and each node's risk: its sum of
    squared errors, or the weight that it misclassifies. Children come after their parent, and a
    node's surrogates directly after its children.
    """
    columns, _, nominal, y, n_classes = data
    sample = Sample(columns, y, count, weight)
    n_features, n = columns.shape
    zero = n_rows = n_cases = n_levels = as_int(0)
    for row in range(n):
        n_rows += count[row] > 0
        n_cases += count[row]
    # Nodes at even depths read one set of sorted lists and write the other.
    lists = np.empty((2, n_features, n_rows + 1), np.uint32)
    keep_sampled(data.order, count, lists[0])
    features, any_nominal = np.empty(n_features, np.int64), False
    for f in range(n_features):
        features[f] = f
        any_nominal |= nominal[f]

    shallow = rules.max_depth < 31 and 1 << rules.max_depth < n_rows
    most_splits = 1 << rules.max_depth if shallow else n_rows
    capacity = 1 + most_splits * (2 + MOST_SURROGATES if rules.gaps == SURROGATES else 3)
    nodes, risks = np.empty(capacity, NODE), np.empty(capacity)
    shares, levels = np.empty((capacity, n_classes)), np.empty((0, 2), np.int64)
    n_outputs = n_classes if n_classes > 2 else 1
    mean, known_mean, scratch = np.empty(n_outputs), np.empty(n_outputs), np.empty(n_outputs)
    side = np.empty(n, np.uint8)
    pending = np.empty((most_splits + 2, 4), np.int64)  # node, start, stop, depth
    pending[0, 0] = pending[0, 1] = pending[0, 3] = zero
    pending[0, 2] = n_rows
    make_leaf(nodes[0])
    nodes[0].count = n_cases
    n_pending = n_nodes = zero + 1

    while n_pending:
        # Describe the node, and stop if it is small, deep or pure.
        n_pending -= 1
        at, start = pending[n_pending, 0], pending[n_pending, 1]
        stop, depth = pending[n_pending, 2], pending[n_pending, 3]
        node, order = nodes[at], lists[depth & 1]
        total, impurity = summarise(y, weight, order, zero, start, stop, mean)
        node.value, risks[at], largest = mean[0], impurity, -1.0
        for k in range(n_classes):
            shares[at, k] = mean[k] if n_classes > 2 else mean[0] if k else 1 - mean[0]
            if shares[at, k] > largest * CLEARLY:
                largest = shares[at, k]
                node.value, risks[at] = k, total * (1 - largest)
        too_few = node.count < rules.min_split
        if too_few or depth >= rules.max_depth or impurity <= 0 or risks[at] <= rules.cp * risks[0]:
            continue

        # Choose its question.
        room = n_levels + (2 + MOST_SURROGATES) * (stop - start)
        if any_nominal and room > len(levels):
            levels = with_room(levels, room)
        if rules.max_features < n_features:
            shuffle_front(features, rules.max_features, seed, n + at * n_features)
        node.first_level = n_levels
        gain = choose_question(
            sample, order, start, stop, features, nominal, rules, mean, total,
            NEGLIGIBLE * impurity, node, levels, known_mean, scratch,
        )  # fmt: skip
        if node.feature == LEAF:
            continue
        node.gain = gain
        node.left, node.right = n_nodes - at, n_nodes + 1 - at
        left, right = nodes[n_nodes], nodes[n_nodes + 1]
        make_leaf(left)
        make_leaf(right)
        left.count = right.count = 1  # until they are counted, so as not to pass for surrogates
        n_nodes += 2

        # Ask it, and provide for the rows that cannot answer.
        sent, last = ask(sample, order, start, stop, node, levels, side), at
        if rules.gaps == SURROGATES:
            found = add_surrogates(
                sample, order, start, stop, nominal, side, sent, nodes, at, n_nodes, levels
            )
            for last in range(n_nodes, n_nodes + found):
                risks[last] = risks[at]
                for k in range(n_classes):
                    shares[last, k] = shares[at, k]
            n_nodes += found
        n_levels = nodes[last].first_level + nodes[last].n_levels
        if rules.gaps != OWN_BRANCH and abs(sent[0] - sent[1]) > NEGLIGIBLE * total:
            nodes[last].missing = at + (node.left if sent[0] > sent[1] else node.right) - last
        n_left, n_right, stray_weight, stray_deviation = settle(
            sample, order, start, stop, nodes, at, levels, side
        )
        stray_cases = node.count - left.count - right.count
        if rules.gaps != OWN_BRANCH:  # new rows follow the majority of all cases, as in rpart
            larger = node.left if left.count > right.count else node.right
            nodes[last].missing = at + larger - last if left.count != right.count else 0
        elif stray_cases:
            # As in gbm, too few cases to trust take the mean of the other two branches.
            divisor = stray_weight if stray_cases >= rules.min_leaf else stray_weight - total
            third, node.missing = nodes[n_nodes], n_nodes - at
            make_leaf(third)
            third.count, third.value = stray_cases, node.value + stray_deviation / divisor
            n_nodes += 1

        # Hand the rows to the children. Leaves need only one list.
        may_split = left.count >= rules.min_split or right.count >= rules.min_split
        n_lists = n_features if may_split and depth + 1 < rules.max_depth else 1
        middle = start + n_left
        partition(order, lists[~depth & 1], n_lists, start, stop, middle, side)
        pending[n_pending, 0], pending[n_pending + 1, 0] = at + node.right, at + node.left
        pending[n_pending, 1], pending[n_pending + 1, 1] = middle, start
        pending[n_pending, 2], pending[n_pending + 1, 2] = middle + n_right, middle
        pending[n_pending, 3] = pending[n_pending + 1, 3] = depth + 1
        n_pending += 2
    return nodes[:n_nodes], levels[:n_levels], shares[:n_nodes], risks[:n_nodes]
