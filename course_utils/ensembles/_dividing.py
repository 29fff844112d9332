"""Dividing a node's rows between its children, once its question is chosen."""

from course_utils._linking import inner_kernel
from course_utils.ensembles._binned_nodes import ask_bins, pass_binned_rows
from course_utils.ensembles._missing import provide_for_missing
from course_utils.ensembles._nodes import LEFT, NEITHER, RIGHT, as_int, step
from course_utils.ensembles._sample import OWN_BRANCH, SURROGATES, partition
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
    if len(tree.bins.codes):
        ask_bins(tree, at)
        return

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

    last = at  # of the questions that a row may be asked here
    if tree.rules.gaps == SURROGATES or n_left + n_right < len(rows):
        last = provide_for_missing(tree, at)
    if tree.rules.gaps != OWN_BRANCH:  # as in rpart, a new row that answers none joins the majority
        lead = nodes[left].count - nodes[right].count
        nodes[last].missing = (left if lead > 0 else right) - last if lead else 0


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
    if len(tree.bins.codes):
        pass_binned_rows(tree, at, may_split)
        return
    for f in range(lists.shape[1] if may_split else 1):  # a leaf needs only one list
        target = lists[left.depth & 1, f]
        partition(rows_of(lists, note, f), tree.side, target, left.start, right.start)
