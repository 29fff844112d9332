"""How fitted trees are stored, and how rows travel down them.

A node asks about one feature and sends a row to `left`, `right` or, when the value is missing or
its category is new there, to `missing`. That last pointer covers every policy for missing values:
it leads to a surrogate question, to the larger child, to a leaf of its own (gbm's third branch), or
back to the node itself, which ends the journey.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from course_utils._compile import lean_kernel
from course_utils._linking import inner_kernel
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

# In kernels, turns a truth value or a float into an integer.
as_int: Callable[[Any], int] = cast(Any, np.int64)

_GROUP = 8  # rows that go down a tree together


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
        return Trees._make(part if part.flags.writeable else np.array(part) for part in self)

    def own_nodes(self) -> Nodes:
        """Return the nodes of the selected trees."""
        return self.nodes[self.bounds[0] : self.bounds[-1]]

    def gains(self, n_features: int, votes: Vector | None = None) -> Vector:
        """Return each feature's share of the fall in impurity, weighting trees by `votes`."""
        nodes = self.own_nodes()
        gain = nodes["gain"] * (1.0 if votes is None else np.repeat(votes, np.diff(self.bounds)))
        totals = np.bincount(nodes["feature"] - LEAF, gain, minlength=n_features + 1)[1:]
        return totals / (totals.sum() or 1.0)


def copy_of(nodes: Nodes) -> Nodes:
    """Copy nodes as bytes, because NumPy copies records field by field."""
    return nodes.view(np.uint8).copy().view(NODE)


def lay_end_to_end(
    nodes: Sequence[bytes | memoryview], levels: Sequence[Levels], shares: Sequence[Matrix] = ()
) -> Trees:
    """Gather freshly grown trees from their parts. Regression trees need no `shares`."""
    sizes = [len(tree) // NODE.itemsize for tree in nodes]
    all_nodes, all_levels = np.frombuffer(bytearray().join(nodes), NODE), np.concatenate(levels)
    if len(all_levels):
        all_nodes["first_level"] += np.repeat(np.cumsum([0, *map(len, levels[:-1])]), sizes)
    all_shares = np.concatenate(shares) if shares else np.empty((len(all_nodes), 0))
    return Trees(all_nodes, all_levels, all_shares, np.cumsum([0, *sizes]))


def join(trees: Sequence[Trees]) -> Trees:
    """Lay single, freshly grown trees end to end."""
    nodes, levels, shares, _ = zip(*trees, strict=True)
    return lay_end_to_end([tree.view(np.uint8).data for tree in nodes], levels, shares)


@inner_kernel
def make_leaf(node: Any) -> None:
    """Reset `node` to an empty leaf."""
    node.feature = LEAF
    node.left = node.right = node.missing = node.first_level = node.n_levels = node.count = 0
    node.threshold = node.value = node.gain = 0.0


@inner_kernel
def step(node: Any, levels: Levels, x: float) -> int:
    """Return the distance to the node that follows `node` when its feature has the value `x`."""
    side = np.int64(x >= node.threshold)
    answered = x == x
    if node.n_levels:
        low, size = np.int64(node.first_level), np.int64(node.n_levels)
        while size > 1:  # bisect
            low += (levels[low + (size >> 1), 0] <= x) * (size >> 1)
            size -= size >> 1
        side, answered = levels[low, 1], levels[low, 0] == x
    # Arithmetic, because the processor could not predict a branch on the side.
    return node.left + (-side & (node.right - node.left)) if answered else node.missing


@inner_kernel
def descend(
    nodes: Nodes,
    levels: Levels,
    root: int,
    columns: Matrix,
    rows: Indices,
    n_rows: int,
    at: Indices,
) -> None:
    """Set `at[j]` to the node where `rows[j]` ends, for each `j` below `n_rows`.

    A group of rows moves in step, so that the processor can overlap their work; those that have
    arrived mark time. Here and in the other hot loops, an unsigned index spares the test for a
    negative one.
    """
    top = nodes[root]
    first_asked = np.uint32(max(top.feature, 0))
    for j in range(n_rows):
        at[j] = root + step(top, levels, columns[first_asked, np.uintp(rows[j])])
    is_stump = nodes[root + top.left].feature == nodes[root + top.right].feature == LEAF
    if is_stump and (top.missing == 0 or nodes[root + top.missing].feature == LEAF):
        return
    for first in range(0, n_rows, _GROUP):
        moving = 1
        while moving:
            moving = 0
            for j in range(np.uintp(first), np.uintp(min(first + _GROUP, n_rows))):
                node = nodes[np.uintp(at[j])]
                asked = np.uint32(max(node.feature, 0))  # a leaf may ask anything: it goes nowhere
                distance = step(node, levels, columns[asked, np.uintp(rows[j])])
                at[j] += distance
                moving |= distance


def find_leaves(trees: Trees, columns: Matrix) -> Indices:
    """Return the node where each row ends in each tree, of shape (trees, rows)."""
    leaves = np.empty((trees.size, columns.shape[1]), np.int64)
    _descend_each(trees, columns, np.arange(columns.shape[1]), leaves)
    return leaves


@lean_kernel
def _descend_each(trees: Trees, columns: Matrix, rows: Indices, leaves: Indices) -> None:
    for t in range(len(leaves)):
        descend(trees.nodes, trees.levels, trees.bounds[t], columns, rows, len(rows), leaves[t])


@lean_kernel
def tally(
    trees: Trees,
    votes: Vector,
    muted: Mask,
    columns: Matrix,
    start: int,
    stop: int,
    totals: Matrix,
    spare: Indices,
) -> None:
    """Add each tree's prediction, times its vote, to rows `start` to `stop` of `totals`.

    A classifier adds its vote to the column of its class. Tree `t` has no say on row `i` where
    `muted[t, i]`; `muted` may be empty. `spare` is two rows, each one longer than the range.
    """
    nodes, levels, shares, bounds = trees
    n_rows = stop - start
    rows, at = spare[0], spare[1]
    for j in range(n_rows):
        rows[j] = start + j
    for t in range(len(votes)):
        vote = votes[t]
        if vote == 0:
            continue
        if len(muted):
            n_rows = 0
            for row in range(start, stop):
                rows[n_rows] = row
                n_rows += not muted[t, row]
        descend(nodes, levels, bounds[t], columns, rows, n_rows, at)
        if shares.shape[1]:
            for j in range(n_rows):
                totals[np.uintp(rows[j]), np.uint32(nodes[np.uintp(at[j])].value)] += vote
        else:
            for j in range(n_rows):
                totals[np.uintp(rows[j]), 0] += vote * nodes[np.uintp(at[j])].value
