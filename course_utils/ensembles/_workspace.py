"""The memory in which trees grow. It is set aside once, and serves one tree after another."""

from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Matrix, Vector
from course_utils.ensembles._bins import NO_BINS, Bins
from course_utils.ensembles._nodes import NODE, Levels, Nodes, make_leaf
from course_utils.ensembles._sample import SURROGATES, Data, Order, Rows, Rules, Sides

MOST_SURROGATES = 5

# What is known about a node only while its tree grows.
NOTE = np.dtype(
    [
        ("start", np.int64),  # its rows are this stretch of the sorted lists
        ("stop", np.int64),
        ("depth", np.int64),
        ("weight", np.float64),
        ("impurity", np.float64),
        ("risk", np.float64),  # its sum of squared errors, or the weight that it misclassifies
    ]
)
USED = np.dtype([(name, np.int64) for name in ("nodes", "levels", "waiting")])


class Growing(NamedTuple):
    """A tree that is growing on `copies[i]` of each row `i`, which together weigh `weight[i]`.

    Children come after their parent, and a node's surrogates directly after its children.
    """

    data: Data
    rules: Rules
    copies: Indices
    weight: Vector
    bins: Bins

    nodes: Nodes
    levels: Levels
    shares: Matrix
    notes: NDArray[Any]
    waiting: Indices  # a stack of the nodes that have yet to be looked at
    used: NDArray[Any]  # one record: how much of `nodes`, `levels` and `waiting` is in use

    lists: Order  # two sets: a node reads one and writes the other. Binned features share a list.
    side: Sides
    features: Indices  # in the order of the latest draw
    agreements: Vector  # of each feature, as a surrogate
    means: Matrix  # a node's means, those of its rows with a known value, and a spare row
    table: Matrix  # sums for each category of one feature
    ranking: Indices  # of those categories


def workspace(data: Data, rules: Rules, bins: Bins = NO_BINS) -> Growing:
    """Make room for the largest tree that `rules` allow, with a first guess for its categories."""
    n_features, n_rows = data.columns.shape
    most_splits = min(n_rows, 2 ** min(rules.max_depth, 32))
    n_nodes = 1 + most_splits * (2 + MOST_SURROGATES if rules.gaps == SURROGATES else 3)
    n_levels = int(np.nanmax(data.columns[data.nominal], initial=-1)) + 1
    n_outputs = data.n_classes if data.n_classes > 2 else 1
    return Growing(
        data=data,
        rules=rules,
        copies=np.ones(n_rows, np.int64),
        weight=np.ones(n_rows),
        bins=bins,
        nodes=np.empty(n_nodes, NODE),
        levels=np.empty((64 * n_levels, 2), np.int64),
        shares=np.empty((n_nodes, data.n_classes)),
        notes=np.empty(n_nodes, NOTE),
        waiting=np.empty(most_splits + 2, np.int64),
        used=np.zeros(1, USED),
        lists=np.empty((2, len(data.order), n_rows + 1), np.uint32),
        side=np.empty(n_rows, np.uint8),
        features=np.empty(n_features, np.int64),
        agreements=np.empty(n_features),
        means=np.empty((3, n_outputs)),
        table=np.empty((n_levels + 1, n_outputs + 3)),
        ranking=np.empty(n_levels, np.int64),
    )


def _smallest_workspace() -> Growing:
    data = Data(np.zeros((1, 1)), np.zeros((1, 1), np.uint32), np.zeros(1, bool), np.zeros(1), 0)
    return workspace(data, Rules(2, 1, 1, 1, 0.0, SURROGATES))


GROWING = numba.typeof(_smallest_workspace())


@partial(inner_kernel, makes_arrays=True)
def rows_of(lists: Order, note: Any, f: int) -> Rows:
    """Return a node's rows in order of feature `f`."""
    return lists[note.depth & 1, f, note.start : note.stop]


@inner_kernel
def add_leaf(nodes: Nodes, notes: NDArray[Any], used: Any, depth: int) -> int:
    """Append an empty leaf that has no rows yet, and return its number."""
    at, note = used.nodes, notes[used.nodes]
    make_leaf(nodes[at])
    note.start, note.stop, note.depth = 0, 0, depth
    used.nodes += 1
    return at
