"""How fitted trees are stored, and how rows travel down them.

A node asks about one feature and sends a row to `left`, `right` or, when the value is missing or
its category is new there, to `missing`. That last pointer covers every policy for gaps: it leads
to a surrogate question, to the larger child, to a leaf of its own (gbm's third branch), or back
to the node itself, which ends the journey.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import kernel
from course_utils._validation import Indices, Mask, Matrix, Vector

LEAF = -1
LEFT, RIGHT, NEITHER = 0, 1, 2

NODE = np.dtype(
    [
        ("feature", np.int32),  # or LEAF
        ("left", np.int32),  # the three pointers are distances from this node, so trees can be
        ("right", np.int32),  # laid end to end unchanged
        ("missing", np.int32),
        ("threshold", np.float64),  # x < threshold goes left
        ("value", np.float64),  # the mean, or the number of the commonest class
        ("first_level", np.int32),  # a question on categories owns these rows of `levels`
        ("n_levels", np.int32),
        ("count", np.int32),  # training cases; 0 marks a surrogate question
        ("gain", np.float64),  # the fall in impurity
    ],
    align=True,
)
Nodes: TypeAlias = NDArray[Any]
Levels: TypeAlias = Indices  # rows of (category, LEFT or RIGHT), by category within a question

_BLOCK = 2048  # rows that go down a tree together: few enough to stay in the cache


class Trees(NamedTuple):
    """Any number of trees laid end to end. Tree `t` is `nodes[bounds[t]:bounds[t + 1]]`."""

    nodes: Nodes
    levels: Levels
    shares: Matrix  # (nodes, classes); no columns in regression
    bounds: Indices

    @property
    def size(self) -> int:
        """The number of trees."""
        return len(self.bounds) - 1

    def select(self, start: int, stop: int) -> "Trees":
        """Return trees `start` to `stop`, sharing their memory."""
        return Trees(self.nodes, self.levels, self.shares, self.bounds[start : stop + 1])

    def writeable(self) -> "Trees":
        """Copy what is read-only, as after a memory-mapped load: numba would compile it anew."""
        return Trees(*(part if part.flags.writeable else np.array(part) for part in self))

    def own_nodes(self) -> Nodes:
        """Return the nodes of the selected trees."""
        return self.nodes[self.bounds[0] : self.bounds[-1]]

    def gains(self, n_features: int, votes: Vector | None = None) -> Vector:
        """Return each feature's share of the fall in impurity, weighting trees by `votes`."""
        nodes = self.own_nodes()
        gain = nodes["gain"] * (1.0 if votes is None else np.repeat(votes, np.diff(self.bounds)))
        totals = np.bincount(nodes["feature"] - LEAF, gain, minlength=n_features + 1)[1:]
        return totals / (totals.sum() or 1.0)


def join(trees: Sequence[Trees]) -> Trees:
    """Lay freshly grown trees end to end."""
    sizes = [len(tree.nodes) for tree in trees]
    # As bytes, because NumPy copies records field by field.
    nodes = np.concatenate([tree.nodes.view(np.uint8) for tree in trees]).view(NODE)
    levels = np.concatenate([tree.levels for tree in trees])
    if len(levels):
        offsets = np.cumsum([0] + [len(tree.levels) for tree in trees[:-1]])
        nodes["first_level"] += np.repeat(offsets, sizes)
    shares = np.concatenate([tree.shares for tree in trees])
    starts = accumulate(sizes, initial=0)
    ends = [tree.bounds[1:] + start for tree, start in zip(trees, starts, strict=False)]
    return Trees(nodes, levels, shares, np.concatenate([[0], *ends]))


@kernel
def make_leaf(node: Any) -> None:
    """Reset `node` to an empty leaf."""
    node.feature = LEAF
    node.left = node.right = node.missing = node.first_level = node.n_levels = node.count = 0
    node.threshold = node.value = node.gain = 0.0


@kernel
def with_room(levels: Levels, size: int) -> Levels:
    """Return a longer copy of `levels`, with room for at least `size` rows."""
    longer = np.empty((2 * size, 2), np.int64)
    for i in range(len(levels)):
        longer[i, 0], longer[i, 1] = levels[i, 0], levels[i, 1]
    return longer


@kernel
def side_of_level(levels: Levels, first: int, n_levels: int, level: float) -> int:
    """Look a category up by bisection."""
    low, high = np.int64(first), np.int64(first + n_levels)
    while low < high:
        middle = (low + high) >> 1
        if levels[middle, 0] == level:
            return levels[middle, 1]
        if levels[middle, 0] < level:
            low = middle + 1
        else:
            high = middle
    return NEITHER


@kernel
def step(node: Any, levels: Levels, x: float) -> int:
    """Return the distance to the node that follows `node` when its feature has the value `x`."""
    side = np.int64(x >= node.threshold)
    if x != x:
        return node.missing
    if node.n_levels:
        side = side_of_level(levels, node.first_level, node.n_levels, x)  # type: ignore[assignment]
        if side == NEITHER:
            return node.missing
    return node.left + side * (node.right - node.left)  # arithmetic: a branch here is a coin toss


@kernel
def descend(
    nodes: Nodes,
    levels: Levels,
    root: int,
    columns: Matrix,
    start: int,
    travelling: Indices,
    n_travelling: int,
    at: Indices,
) -> None:
    """Set `at[i]` to the node where row `start + i` ends, for the first `i` in `travelling`.

    All rows take a step before any takes the next, so the processor can overlap their work.
    Here and in the other hot loops, an unsigned index spares the test for a negative one.
    """
    for j in range(n_travelling):
        at[np.uintp(travelling[j])] = root
    if nodes[root].feature == LEAF:
        return
    while n_travelling:
        n_left = 0
        for j in range(n_travelling):
            i = travelling[j]
            here = at[np.uintp(i)]
            node = nodes[np.uintp(here)]
            distance = step(node, levels, columns[np.uint32(node.feature), np.uintp(start + i)])
            at[np.uintp(i)] = here + distance
            travelling[np.uintp(n_left)] = i
            n_left += (distance != 0) & (nodes[np.uintp(here + distance)].feature != LEAF)
        n_travelling = n_left


@kernel
def find_leaves(trees: Trees, columns: Matrix) -> Indices:
    """Return the node where each row ends in each tree, of shape (trees, rows)."""
    n = columns.shape[1]
    leaves = np.empty((len(trees.bounds) - 1, n), np.int64)
    travelling = np.empty(n, np.int64)
    for t in range(len(leaves)):
        for i in range(n):
            travelling[i] = i
        descend(
            trees.nodes,
            trees.levels,
            trees.bounds[t],
            columns,
            np.int64(0),
            travelling,
            n,
            leaves[t],
        )
    return leaves


@kernel
def tally(
    trees: Trees, votes: Vector, muted: Mask, columns: Matrix, start: int, stop: int, totals: Matrix
) -> None:
    """Add each tree's prediction, times its vote, to rows `start` to `stop` of `totals`.

    A classifier adds its vote to the column of its class. Tree `t` has no say on row `i` where
    `muted[t, i]`; `muted` may be empty.
    """
    nodes, classifies = trees.nodes, trees.shares.shape[1] > 0
    travelling, at = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.int64)
    for t in range(len(votes)):
        for first in range(start, stop, _BLOCK):
            size = _BLOCK if first + _BLOCK < stop else stop - first
            n_travelling = np.int64(0)
            for i in range(size):
                travelling[np.uintp(n_travelling)] = i
                n_travelling += len(muted) == 0 or not muted[t, first + i]
            descend(
                nodes, trees.levels, trees.bounds[t], columns, first, travelling, n_travelling, at
            )
            for i in range(size):
                if len(muted) == 0 or not muted[t, first + i]:
                    value = nodes[np.uintp(at[i])].value
                    if classifies:
                        totals[np.uintp(first + i), np.uint32(value)] += votes[t]
                    else:
                        totals[np.uintp(first + i), 0] += votes[t] * value
