"""Dividing a node's rows between its children, once its question is chosen."""

from course_utils._compile import inner_kernel
from course_utils.ensembles._bins import split_histogram
from course_utils.ensembles._nodes import LEFT, NEITHER, RIGHT, as_int, step
from course_utils.ensembles._sample import OWN_BRANCH, SURROGATES, partition
from course_utils.ensembles._splits import NEGLIGIBLE
from course_utils.ensembles._surrogates import add_surrogates, next_branch
from course_utils.ensembles._workspace import Growing, add_leaf, rows_of


@inner_kernel
def ask_question(tree: Growing, at: int) -> None:
    """Give a node two children, write each row's `side`, and provide for missing values.

    Until the rows are passed on, each child's `stop` is the number of its rows.
    """
    nodes, notes, used, copies, side = tree.nodes, tree.notes, tree.used[0], tree.copies, tree.side
    node, note = nodes[at], notes[at]
    left = add_leaf(nodes, notes, used, note.depth + 1)
    right = add_leaf(nodes, notes, used, note.depth + 1)
    node.left, node.right = left - at, right - at
    used.levels += node.n_levels

    x, rows = tree.data.columns[node.feature], rows_of(tree.lists, note, as_int(node.feature))
    n_left = n_right = left_cases = right_cases = 0
    for row in rows:
        distance = step(node, tree.levels, x[row])
        goes_left, goes_right = as_int(distance == left - at), as_int(distance == right - at)
        side[row] = LEFT * goes_left + RIGHT * goes_right + NEITHER * (distance == 0)
        n_left, left_cases = n_left + goes_left, left_cases + goes_left * copies[row]
        n_right, right_cases = n_right + goes_right, right_cases + goes_right * copies[row]
    notes[left].stop, nodes[left].count = n_left, left_cases
    notes[right].stop, nodes[right].count = n_right, right_cases

    complete = n_left + n_right == len(rows)
    if tree.rules.gaps != OWN_BRANCH:
        reroute_missing(tree, at, complete)
    elif not complete:
        add_third_branch(tree, at)


@inner_kernel
def reroute_missing(tree: Growing, at: int, complete: bool) -> None:
    """As in rpart, send a missing value through any surrogates, and then with the majority."""
    nodes, notes, side, node = tree.nodes, tree.notes, tree.side, tree.nodes[at]
    left, right, last = at + node.left, at + node.right, at
    rows = rows_of(tree.lists, notes[at], as_int(node.feature))
    if tree.rules.gaps == SURROGATES or not complete:
        to_left = to_right = 0.0
        for row in rows:
            to_left += tree.weight[row] * (side[row] == LEFT)
            to_right += tree.weight[row] * (side[row] == RIGHT)
        if tree.rules.gaps == SURROGATES:
            sent = to_left, to_right, as_int(nodes[left].count + nodes[right].count)
            last = add_surrogates(tree, at, sent)
        if abs(to_left - to_right) > NEGLIGIBLE * notes[at].weight:
            nodes[last].missing = (left if to_left > to_right else right) - last
    for row in rows[notes[left].stop + notes[right].stop :]:  # missing values are sorted last
        child = next_branch(nodes, tree.levels, at, tree.data.columns, as_int(row))
        if child != at:
            side[row] = child - left
            notes[child].stop += 1
            nodes[child].count += tree.copies[row]
    # New rows follow the majority of all the cases, not only of those that could answer.
    lead = nodes[left].count - nodes[right].count
    nodes[last].missing = (left if lead > 0 else right) - last if lead else 0


@inner_kernel
def add_third_branch(tree: Growing, at: int) -> None:
    """As in gbm, give the rows with a missing value a leaf of their own."""
    node, note = tree.nodes[at], tree.notes[at]
    cases, weight, deviation = 0, 0.0, 0.0
    for row in rows_of(tree.lists, note, as_int(node.feature)):
        if tree.side[row] == NEITHER:
            cases += tree.copies[row]
            weight += tree.weight[row]
            deviation += tree.weight[row] * (tree.data.y[row] - node.value)
    if cases < tree.rules.min_leaf:  # too few to trust: take the mean of the other two branches
        weight -= note.weight
    third = add_leaf(tree.nodes, tree.notes, tree.used[0], note.depth + 1)
    node.missing = third - at
    tree.nodes[third].count, tree.nodes[third].value = cases, node.value + deviation / weight


@inner_kernel
def pass_rows_to_children(tree: Growing, at: int) -> None:
    """Share a node's stretch of each sorted list between its children, and make them wait."""
    nodes, note, lists, rules = tree.nodes, tree.notes[at], tree.lists, tree.rules
    first, slot = at + nodes[at].left, tree.used[0].waiting
    left, right = tree.notes[first], tree.notes[first + 1]
    left.start = note.start
    left.stop = right.start = note.start + left.stop
    right.stop += right.start
    tree.waiting[slot], tree.waiting[slot + 1], tree.used[0].waiting = first + 1, first, slot + 2

    large = (nodes[first].count >= rules.min_split) | (nodes[first + 1].count >= rules.min_split)
    may_split = large & (left.depth < rules.max_depth)
    for f in range(lists.shape[1] if may_split else 1):  # a leaf needs only one list
        target = lists[left.depth & 1, f]
        partition(rows_of(lists, note, f), tree.side, target, left.start, right.start)
    if may_split and len(tree.bins.codes):
        left_rows, right_rows = rows_of(lists, left, as_int(0)), rows_of(lists, right, as_int(0))
        split_histogram(tree.bins, left_rows, right_rows, note.stop - note.start, slot)
