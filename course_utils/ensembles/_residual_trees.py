"""The trees of gradient boosting: small, unpruned, and fitted to new residuals in each round."""

from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import lean_kernel
from course_utils._validation import Indices, Matrix, Vector, check_integer, check_number
from course_utils.ensembles._bins import MOST_BINS, make_bins, set_targets
from course_utils.ensembles._cart import depth_limit
from course_utils.ensembles._growing import Grower
from course_utils.ensembles._inputs import Schema
from course_utils.ensembles._members import TreeMembers
from course_utils.ensembles._nodes import LEAF, Levels, Nodes, descend, lay_end_to_end
from course_utils.ensembles._random import shuffle_front
from course_utils.ensembles._sample import OWN_BRANCH, Data, Order, Rules, sort_rows
from course_utils.ensembles._tree import TreeRegressor
from course_utils.ensembles._workspace import rows_of, workspace

Member: TypeAlias = list[tuple[bytes, Levels]]  # the nodes and categories of a round's trees

_DEEPEST_BINNED = 100  # each level needs a histogram
_FLAT = 1e-150  # a Newton step needs more curvature than this


class ResidualTrees:
    """Checks a gradient booster's parameters, and fits its trees to one training set."""

    def __init__(
        self, booster: Any, schema: Schema, columns: Matrix, weight: Vector, seeds: list[int]
    ) -> None:
        n_features, n_rows = columns.shape
        subsample = check_number("subsample", booster.subsample, above=0, at_most=1)
        min_leaf = check_integer("min_samples_leaf", booster.min_samples_leaf)
        depth = depth_limit(booster.max_depth, n_rows)
        if booster.max_bins is None:
            order, binning = sort_rows(columns), {}
        else:
            _check_bins(booster.max_bins, schema)
            depth = min(depth, _DEEPEST_BINNED)
            order = np.arange(n_rows, dtype=np.uint32)[None]
            bins = make_bins(columns, schema.nominal, booster.max_bins, weight, depth)
            binning = {"bins": bins}
        self.n_sampled = max(1, int(subsample * n_rows))
        self.rules = Rules(2 * min_leaf, min_leaf, depth, n_features, -1.0, OWN_BRANCH)
        data = Data(columns, order, schema.nominal, np.empty(n_rows), 0)
        self._grower = Grower(workspace(data, self.rules, **binning))
        self._grower.tree.weight[:] = weight
        self._schema, self._seeds, self._classifies = schema, iter(seeds), booster._classifies
        self._rows, self._ends, self._leaves = np.empty((3, n_rows + 1), np.int64)
        self._template = TreeRegressor.unpruned(
            booster.max_depth, min_samples_split=2 * min_leaf, min_samples_leaf=min_leaf
        )

    def learn(self, residuals: Matrix) -> tuple[Member, Matrix]:
        """Fit a tree to each row of `residuals`, on one new sample; return what they predict."""
        seed, tree = next(self._seeds), self._grower.tree
        if self.n_sampled < len(tree.copies):
            _draw_sample(tree.copies, self.n_sampled, seed, self._rows)
        member, corrections = [], np.empty(residuals.shape)
        for k in range(len(residuals)):
            tree.data.y[:] = residuals[k]
            if len(tree.bins.codes):
                set_targets(tree.bins, tree.data.y, tree.weight)
            nodes, levels = self._grower.grow_in_place(seed)
            _find_training_leaves(
                nodes, levels, tree.notes, tree.lists, tree.data.columns,
                self._rows, self._ends, self._leaves, corrections[k],
            )  # fmt: skip
            if self._classifies:
                corrections[k] = self._take_newton_steps(nodes, len(residuals))
            member.append((nodes.tobytes(), levels.copy() if len(levels) else levels))
        return member, corrections

    def _take_newton_steps(self, nodes: Nodes, n_scores: int) -> Vector:
        """Turn each node's mean residual into a change of score, and return each row's."""
        tree, leaves = self._grower.tree, self._leaves[:-1]
        residuals, weight = tree.data.y, tree.weight * tree.copies
        variance = np.abs(residuals) * (1 - np.abs(residuals))  # p(1 − p), whatever the class
        slopes: Any = np.bincount(leaves, weight * residuals, len(nodes))
        curvatures: Any = np.bincount(leaves, weight * variance, len(nodes))
        damping = 1.0 if n_scores == 1 else (n_scores - 1) / n_scores
        _set_newton_values(nodes, damping * slopes, curvatures, self.rules.min_leaf)
        return nodes["value"][leaves]

    def assemble(self, members: list[Member]) -> TreeMembers:
        """Gather the trees of some rounds."""
        nodes, levels = zip(*chain.from_iterable(members), strict=True)
        return TreeMembers(self._template, self._schema, lay_end_to_end(nodes, levels))

    def predict(self, member: Member, columns: Matrix) -> Matrix:
        """Return what one round's trees predict for other rows."""
        return self.assemble([member]).answers(columns, 0, len(member))


def _check_bins(max_bins: object, schema: Schema) -> None:
    if check_integer("max_bins", max_bins, minimum=2) > MOST_BINS:
        raise ValueError(f"max_bins can be at most {MOST_BINS}, not {max_bins}. None uses no bins.")
    for f, categories in schema.categories.items():
        if schema.nominal[f] and len(categories) > MOST_BINS:
            raise ValueError(
                f"Column {schema.names[f]!r} has {len(categories)} categories, and there can be at "
                f"most {MOST_BINS} bins. Merge its rare categories, or set max_bins=None."
            )


@lean_kernel
def _draw_sample(copies: Indices, size: int, seed: int, spare: Indices) -> None:
    """Give one copy each to `size` rows, drawn without replacement, and none to the rest."""
    rows = spare[: len(copies)]
    for row in range(len(rows)):
        rows[row], copies[row] = row, 0
    shuffle_front(rows, size, seed, 0)
    for row in rows[:size]:
        copies[np.uintp(row)] = 1


@lean_kernel
def _find_training_leaves(
    nodes: Nodes,
    levels: Levels,
    notes: NDArray[Any],
    lists: Order,
    columns: Matrix,
    others: Indices,
    ends: Indices,
    leaves: Indices,
    values: Vector,
) -> None:
    """Find each row's leaf, and its value. Only the rows that no leaf lists go down the tree."""
    n_others = 0
    for row in range(len(values)):
        leaves[row] = -1
    for at in range(len(nodes)):
        if nodes[at].feature == LEAF:
            for row in rows_of(lists, notes[at], 0):
                leaves[row] = at
    for row in range(len(values)):
        others[np.uintp(n_others)] = row
        n_others += leaves[row] < 0
    descend(nodes, levels, 0, columns, others, n_others, ends)
    for j in range(n_others):
        leaves[np.uintp(others[j])] = ends[j]
    for row in range(len(values)):
        values[row] = nodes[np.uintp(leaves[row])].value


@lean_kernel
def _set_newton_values(nodes: Nodes, slopes: Vector, curvatures: Vector, min_leaf: int) -> None:
    """Add up the leaves' sums towards the root, and give each node their ratio as its value."""
    for at in range(len(nodes) - 1, -1, -1):
        node = nodes[at]
        n_children = 0 if node.feature == LEAF else 3 if node.missing else 2
        for child in range(at + node.left, at + node.left + n_children):
            slopes[at] += slopes[child]
            curvatures[at] += curvatures[child]
        node.value = slopes[at] / curvatures[at] if curvatures[at] > _FLAT else 0.0
        if node.missing and nodes[at + node.missing].count < min_leaf:  # too few to trust
            nodes[at + node.missing].value = node.value
