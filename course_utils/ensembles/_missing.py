"""Where the training rows go that cannot answer a node's question, for a missing value."""

from numba import int64

from course_utils._linking import inner_kernel, optional_kernel
from course_utils.ensembles._nodes import LEFT, NEITHER, RIGHT, as_int
from course_utils.ensembles._sample import OWN_BRANCH, SURROGATES
from course_utils.ensembles._splits import NEGLIGIBLE
from course_utils.ensembles._surrogates import add_surrogates, next_branch
from course_utils.ensembles._workspace import GROWING, Growing, add_leaf, rows_of


@optional_kernel(int64(GROWING, int64))
def provide_for_missing(tree: Growing, at: int) -> int:
    """Follow the rules for missing values; return the node's last surrogate, or the node."""
    if tree.rules.gaps == OWN_BRANCH:
        add_third_branch(tree, at)
        return at
    return reroute(tree, at)


@inner_kernel
def reroute(tree: Growing, at: int) -> int:
    """As in rpart, send the rows through any surrogates, and then with the greater weight."""
    nodes, notes, side, node = tree.nodes, tree.notes, tree.side, tree.nodes[at]
    left, right, last = at + node.left, at + node.right, at
    rows = rows_of(tree.lists, notes[at], as_int(node.feature))
    to_left = to_right = 0.0
    for row in rows:
        to_left += tree.weight[row] * (side[row] == LEFT)
        to_right += tree.weight[row] * (side[row] == RIGHT)
    if tree.rules.gaps == SURROGATES:
        last = add_surrogates(tree, at, (to_left, to_right, nodes[left].count + nodes[right].count))
    if abs(to_left - to_right) > NEGLIGIBLE * notes[at].weight:
        nodes[last].missing = (left if to_left > to_right else right) - last
    for row in rows[notes[left].stop + notes[right].stop :]:  # missing values are sorted last
        child = next_branch(nodes, tree.levels, at, tree.data.columns, row)
        if child != at:
            side[row] = child - left
            notes[child].stop += 1
            nodes[child].count += tree.copies[row]
    return last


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
