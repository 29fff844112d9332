"""Growing one CART tree: the core under every model of this package."""

import threading
from functools import cached_property

import numpy as np

from course_utils._compile import lean_kernel
from course_utils._linking import inner_kernel, load_kernels
from course_utils._validation import Indices, Matrix, Vector
from course_utils.ensembles._binned_nodes import ask_bins, pass_binned_rows
from course_utils.ensembles._bins import fill_histogram, read_histogram
from course_utils.ensembles._dividing import ask_question, pass_rows_to_children
from course_utils.ensembles._missing import provide_for_missing
from course_utils.ensembles._nodes import Levels, Nodes, copy_of
from course_utils.ensembles._random import shuffle_front
from course_utils.ensembles._sample import (
    OWN_BRANCH,
    SURROGATES,
    Data,
    Feature,
    Rules,
    count_known,
    keep_sampled,
    summarise,
)
from course_utils.ensembles._splits import CLEARLY, NEGLIGIBLE, best_threshold
from course_utils.ensembles._subsets import best_subset
from course_utils.ensembles._workspace import MOST_SURROGATES, Growing, add_leaf, rows_of, workspace


@lean_kernel
def grow_tree(tree: Growing, seed: int) -> int:
    """Split the root, then its children, and so on, until no node should be split.

    Every tree of this package is grown by this loop. It is public so that it can be read: to run
    it, fit a `TreeRegressor` or a `TreeClassifier`. It returns the number of nodes.

    Examples
    --------
    >>> from course_utils import ensembles, plots
    >>> plots.show_source(ensembles.grow_tree)
    <IPython.core.display.Markdown object>
    """
    plant_root(tree)
    used = tree.used[0]
    while used.waiting > 0:
        used.waiting -= 1
        node = tree.waiting[used.waiting]
        describe(tree, node)  # its prediction and its impurity
        if is_small_deep_or_pure(tree, node):
            continue
        gain = choose_best_question(tree, node, seed)
        if gain > 0:
            ask_question(tree, node)  # each row answers left or right
            pass_rows_to_children(tree, node)  # and the two children wait their turn
    return used.nodes


@inner_kernel
def plant_root(tree: Growing) -> None:
    """Start afresh, with one waiting node that holds the whole sample."""
    used, note, order = tree.used[0], tree.notes[0], tree.data.order
    used.nodes = used.levels = 0
    tree.waiting[0], used.waiting = add_leaf(tree.nodes, tree.notes, used, 0), 1
    for f in range(len(tree.features)):
        tree.features[f] = f
    for f in range(len(order)):
        note.stop = keep_sampled(order[f], tree.copies, tree.lists[0, f])
    cases = 0
    for copies in tree.copies:
        cases += copies
    tree.nodes[0].count = cases
    if len(tree.bins.codes):
        fill_histogram(tree.bins, rows_of(tree.lists, note, 0), 0)


@inner_kernel
def describe(tree: Growing, at: int) -> None:
    """Work out a node's value, class shares, weight, impurity and risk."""
    node, note, mean, n_classes = tree.nodes[at], tree.notes[at], tree.means[0], tree.data.n_classes
    if at and len(tree.bins.codes):  # its parent's histogram has told the rest
        mean[0] = node.value
        return
    rows = rows_of(tree.lists, note, 0)
    note.weight, note.impurity = summarise(tree.data.y, tree.weight, rows, mean)
    node.value, note.risk, largest = mean[0], note.impurity, -1.0
    for k in range(n_classes):
        share = mean[k] if n_classes > 2 else mean[0] if k else 1 - mean[0]
        tree.shares[at, k] = share
        if share > largest * CLEARLY:
            node.value, note.risk, largest = k, note.weight * (1 - share), share


@inner_kernel
def is_small_deep_or_pure(tree: Growing, at: int) -> bool:
    """Say whether a node must stay a leaf."""
    rules, note = tree.rules, tree.notes[at]
    small, deep = tree.nodes[at].count < rules.min_split, note.depth >= rules.max_depth
    pure = (note.impurity <= 0) | (note.risk <= rules.cp * tree.notes[0].risk)
    return small | deep | pure | is_full(tree.used[0].levels, len(tree.levels), len(tree.ranking))


@inner_kernel
def is_full(n_used: int, room: int, most_levels: int) -> bool:
    """Say whether the categories of another question and its surrogates might not fit."""
    return n_used + (2 + MOST_SURROGATES) * most_levels > room


@inner_kernel
def choose_best_question(tree: Growing, at: int, seed: int) -> float:
    """Write to the node the best question on the features drawn; return its gain, or 0.

    A feature with missing values is judged on the rows that have it.
    """
    data, rules, bins, node, note = tree.data, tree.rules, tree.bins, tree.nodes[at], tree.notes[at]
    used, n_features, mean = tree.used[0], len(tree.features), tree.means[0]
    if rules.max_features < n_features:
        shuffle_front(tree.features, rules.max_features, seed, len(data.y) + at * n_features)
    node.first_level, best = used.levels, NEGLIGIBLE * note.impurity
    for f in tree.features[: rules.max_features]:
        if len(bins.codes):
            feature, rows = bins.cases, bins.occupied[: read_histogram(bins, used.waiting, f)]
        else:
            feature = Feature(data.columns[f], data.y, tree.copies, tree.weight)
            rows = rows_of(tree.lists, note, f)
        known = rows[: count_known(feature.x, rows)]
        if len(known) == 0 or feature.x[known[0]] == feature.x[known[-1]]:
            continue

        centre, total, bonus = mean, note.weight, 0.0
        if len(known) < len(rows):
            centre = tree.means[1]
            total, _ = summarise(feature.y, feature.weight, known, centre)
            if rules.gaps == OWN_BRANCH and total < note.weight:  # that branch gains something too
                shift = centre[0] - mean[0]
                bonus = shift * shift * total * note.weight / (note.weight - total)
        bar, threshold, n_levels = best - bonus, 0.0, 0
        if data.nominal[f]:
            gain, n_levels = best_subset(
                feature, known, centre, total, rules.min_leaf, bar,
                tree.table, tree.ranking, tree.levels[used.levels :],
            )  # fmt: skip
        else:
            spare = tree.means[2]
            gain, threshold = best_threshold(
                feature, known, centre, total, rules.min_leaf, bar, spare
            )
        if gain >= 0:
            node.gain = best = gain + bonus
            node.feature, node.threshold, node.n_levels = f, threshold, n_levels
    return node.gain


class Grower:
    """Grows one tree after another in the same workspace, so each thread needs its own."""

    def __init__(self, tree: Growing) -> None:
        self.tree = tree
        if tree.data.nominal.any():
            load_kernels(best_subset)
        if len(tree.bins.codes):
            load_kernels(fill_histogram, read_histogram, ask_bins, pass_binned_rows)
        elif tree.rules.gaps == SURROGATES or np.isnan(tree.data.columns.min()):
            load_kernels(provide_for_missing)

    def grow_in_place(self, seed: int) -> tuple[Nodes, Levels]:
        """Grow a tree on the sample that is in the workspace. The next tree overwrites it."""
        tree = self.tree
        nodes = tree.nodes[: grow_tree(tree, seed)]
        if not len(tree.ranking):
            return nodes, tree.levels
        n_levels = int(tree.used["levels"][0])
        if is_full(n_levels, len(tree.levels), len(tree.ranking)):  # so it was cut short
            self.tree = tree._replace(levels=np.empty((4 * len(tree.levels), 2), np.int64))
            return self.grow_in_place(seed)
        return nodes, tree.levels[:n_levels]


class Growers(threading.local):
    """Grows trees on samples of one training set, with a `Grower` for each thread that asks."""

    def __init__(self, data: Data, rules: Rules) -> None:
        self.data, self.rules = data, rules

    @cached_property
    def _grower(self) -> Grower:
        return Grower(workspace(self.data, self.rules))

    def grow(
        self, copies: Indices, weight: Vector, seed: int
    ) -> tuple[Nodes, Levels, Matrix, Vector]:
        """Grow on `copies` of each row; return the nodes, categories, class shares and risks."""
        tree = self._grower.tree
        tree.copies[:] = copies
        np.multiply(copies, weight, out=tree.weight)
        nodes, levels = self._grower.grow_in_place(seed)
        shares, risks = tree.shares[: len(nodes)], tree.notes["risk"][: len(nodes)]
        return copy_of(nodes), levels.copy(), shares.copy(), risks.copy()


def growing_work(data: Data) -> float:
    """Estimate the simple operations in growing one deep tree."""
    return 2 * data.columns.size * len(data.y).bit_length()
