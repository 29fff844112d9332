"""Gradient boosting for squared error: each tree is fitted to what the others leave unexplained."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from course_utils._compile import kernel
from course_utils._validation import (
    Indices,
    Matrix,
    Seed,
    Table,
    Vector,
    check_integer,
    check_number,
)
from course_utils.ensembles._cart import depth_limit, read_data
from course_utils.ensembles._ensemble import Ensemble
from course_utils.ensembles._growing import grow
from course_utils.ensembles._members import TreeMembers
from course_utils.ensembles._nodes import (
    NODE,
    Levels,
    Nodes,
    Trees,
    as_int,
    descend,
    join,
    with_room,
)
from course_utils.ensembles._random import draw_seeds, shuffle_front
from course_utils.ensembles._sample import OWN_BRANCH, Data, Rules
from course_utils.ensembles._tree import TreeRegressor

_CELLS_A_CALL = 2**24  # of the table, over all rounds: Ctrl-C is heard between calls


@kernel
def boost(
    data: Data, rules: Rules, n_sampled: int, rate: float, seeds: Indices, errors: Vector, room: int
) -> tuple[Nodes, Levels, Indices]:
    """Run a round for each seed: fit a tree to the residuals in `data.y`, and shrink them.

    Returns the trees, of at most `room` nodes each, and writes each round's mean squared error.
    """
    residuals, n = data.y, len(data.y)
    nodes, levels = np.empty(len(seeds) * room, NODE), np.empty((0, 2), np.int64)
    bounds = np.empty(len(seeds) + 1, np.int64)
    rows, count, weight = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    at, every_row = np.empty(n, np.int64), np.empty(n, np.int64)
    for i in range(n):
        every_row[i], weight[i] = i, 1.0
    bounds[0] = zero = n_levels = as_int(0)
    for t in range(len(seeds)):
        for i in range(n):
            rows[i], count[i] = i, 0
        shuffle_front(rows, n_sampled, seeds[t], zero)
        for i in range(n_sampled):
            count[rows[i]] = 1
        tree, tree_levels, _, _ = grow(data, count, weight, rules, seeds[t])

        descend(tree, tree_levels, zero, data.columns, every_row, n, at)
        squares = 0.0
        for i in range(n):
            residuals[i] -= rate * tree[np.uintp(at[i])].value
            squares += residuals[i] * residuals[i]
        errors[t] = squares / n

        bounds[t + 1] = bounds[t] + len(tree)
        for i in range(len(tree)):
            tree[i].first_level += n_levels
            nodes[bounds[t] + i] = tree[i]
        if n_levels + len(tree_levels) > len(levels):
            levels = with_room(levels, n_levels + len(tree_levels))
        for i in range(len(tree_levels)):
            levels[n_levels, 0], levels[n_levels, 1] = tree_levels[i, 0], tree_levels[i, 1]
            n_levels += 1
    return nodes[: bounds[-1]], levels[:n_levels], bounds


class GradientBoostingRegressor(RegressorMixin, Ensemble):
    """Stochastic gradient boosting of trees for squared error (Friedman, 2001 and 2002).

    R: `gbm(distribution="gaussian")`, with its defaults. As there, a split sends the rows with a
    gap down a third branch, which predicts the node's mean if training had too few such rows.

    Parameters
    ----------
    n_estimators : int
        The number of trees (`n.trees`). Too many overfit: choose it on held-out data.
    learning_rate : float
        The share of each tree's correction that is applied (`shrinkage`).
    max_depth : int
        The depth of each tree; 1 makes stumps. gbm's `interaction.depth` counts splits instead.
    subsample : float
        The share of the rows, drawn without replacement, that each tree sees (`bag.fraction`).
    min_samples_leaf : int
        The fewest sampled cases in a leaf (`n.minobsinnode`).
    random_state : int, Generator or None

    Attributes
    ----------
    init_ : float
        The prediction before any tree: the mean of `y`.
    train_error_ : array of shape (n_estimators,)
        The mean squared error on all training rows after each tree.
    estimators_ : list of TreeRegressor
    feature_importances_ : array of shape (n_features,)

    Examples
    --------
    >>> x = np.linspace(0, 1, 200)
    >>> model = GradientBoostingRegressor(200, random_state=0).fit(x[:, None], 10 * x)
    >>> model.predict([[0.2], [0.7]]).round()
    array([2., 7.])
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        learning_rate: float = 0.1,
        max_depth: int = 1,
        subsample: float = 0.5,
        min_samples_leaf: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.subsample = subsample
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Start from the mean, and add `n_estimators` trees."""
        table, target, _ = self._read_training(X, y)
        n_trees = check_integer("n_estimators", self.n_estimators)
        rate = check_number("learning_rate", self.learning_rate, above=0)
        subsample = check_number("subsample", self.subsample, above=0, at_most=1)
        min_leaf = check_integer("min_samples_leaf", self.min_samples_leaf)
        n_sampled = max(1, int(subsample * len(table)))
        schema, data = read_data(table, target - target.mean(), None)
        depth = depth_limit(self.max_depth, data)
        if n_sampled < 2 * min_leaf:
            warnings.warn(
                f"Each tree sees {n_sampled} rows, too few for two leaves of {min_leaf}, so the "
                "model will be a constant. Lower min_samples_leaf or raise subsample.",
                stacklevel=2,
            )

        rules = Rules(2 * min_leaf, min_leaf, depth, len(data.columns), -1.0, OWN_BRANCH)
        room = 1 + 3 * min(2**depth - 1, n_sampled // min_leaf)
        seeds, errors = draw_seeds(self.random_state, n_trees), np.empty(n_trees)
        batches, batch_size = [], max(1, _CELLS_A_CALL // max(data.columns.size, 16 * room))
        for start in range(0, n_trees, batch_size):
            now = slice(start, start + batch_size)
            nodes, levels, bounds = boost(
                data, rules, n_sampled, rate, seeds[now], errors[now], room
            )
            batches.append(Trees(nodes, levels, np.empty((len(nodes), 0)), bounds))

        template = TreeRegressor(
            se=None,
            cp=None,
            min_samples_split=2 * min_leaf,
            min_samples_leaf=min_leaf,
            max_depth=self.max_depth,
        )
        self._members, self._votes = (
            TreeMembers(template, schema, join(batches)),
            np.full(n_trees, rate),
        )
        self.init_, self.train_error_ = float(target.mean()), errors
        self._remember(table, None, target)
        return self

    def _conclude(self, totals: Matrix, say: Any) -> Vector:
        return self.init_ + totals[..., 0]

    def _summary_lines(self) -> Iterator[str]:
        yield (
            f"Gradient boosting with {len(self._votes)} trees of depth {self.max_depth}, "
            f"learning rate {self.learning_rate:g}"
        )
        yield f"Training mean squared error: {self.train_error_[-1]:.4g}"
