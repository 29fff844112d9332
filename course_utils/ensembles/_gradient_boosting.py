"""Gradient boosting: each tree is fitted to what the trees before it leave unexplained."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_utils._validation import (
    Mask,
    Matrix,
    Seed,
    Table,
    Vector,
    as_generator,
    check_integer,
    check_number,
)
from course_utils.ensembles._adaboost import Learner
from course_utils.ensembles._ensemble import Ensemble
from course_utils.ensembles._inputs import Schema, case_weights
from course_utils.ensembles._random import draw_seeds
from course_utils.ensembles._residual_trees import ResidualTrees


class Boost(NamedTuple):
    """One round of gradient boosting: the residuals, the member fitted to them, the new scores."""

    residuals: NDArray[np.float64]
    member: Any
    score: NDArray[np.float64]


def unchanged(score: Vector) -> Vector:
    """In regression, the score is the prediction."""
    return score


def gradient_boosting_steps(
    learn: Learner,
    y: Vector,
    start: float | Matrix,
    learning_rate: float,
    n_rounds: int,
    expected: Callable = unchanged,
) -> Iterator[Boost]:
    """Fit a member to the residuals, and add a share of its correction to the score.

    Parameters
    ----------
    learn : function
        `learn(residuals)` returns a fitted member and its corrections for the training cases.
    y : array of shape (n_rows,)
        The targets; 0 and 1 for two classes.
    start : float
        The score before any member, such as the mean of `y`.
    learning_rate : float
        The share of each correction that is applied.
    n_rounds : int
        The number of members.
    expected : function
        Turns scores into expected values of `y`. For two classes, whose scores are log odds, pass
        `scipy.special.expit`.

    Yields
    ------
    Boost
        The `residuals`, the `member` fitted to them, and each case's new `score`.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import TreeRegressor, gradient_boosting_steps
    >>> X, y = [[1], [2], [3], [4]], np.array([0, 0, 8, 8])
    >>> def learn(residuals):
    ...     stump = TreeRegressor.unpruned(max_depth=1).fit(X, residuals)
    ...     return stump, stump.predict(X)
    >>> for step in gradient_boosting_steps(learn, y, y.mean(), learning_rate=0.5, n_rounds=2):
    ...     print(step.score)
    [2. 2. 6. 6.]
    [1. 1. 7. 7.]
    """
    score = np.zeros(np.shape(y)) + start
    for _ in range(n_rounds):
        residuals = y - expected(score)
        member, correction = learn(residuals)
        score = score + learning_rate * correction
        yield Boost(residuals, member, score)


class GradientBoosting(Ensemble):
    """Gradient boosting for any loss. `GradientBoostingRegressor` describes the parameters.

    A case has one score or, with three classes or more, a score and a tree a round for each class.
    Subclasses say what a score means. Their arrays have a row for each score, a column a case.
    """

    init_: Any
    _loss_name: str

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        learning_rate: float = 0.1,
        max_depth: int = 1,
        subsample: float = 0.5,
        min_samples_leaf: int = 10,
        max_bins: int | None = None,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.subsample = subsample
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.random_state = random_state

    def _goals(self, target: Vector, classes: NDArray[Any] | None) -> Matrix:
        """Return what the expected values should be."""
        raise NotImplementedError

    def _best_constant(self, means: Vector) -> Vector:
        """Return the scores whose expected values are `means`."""
        raise NotImplementedError

    def _expected(self, score: Matrix) -> Matrix:
        raise NotImplementedError

    def _error(self, goals: Matrix, score: Matrix, shares: Vector) -> float:
        """Return the mean loss, with the cases weighted by `shares`."""
        raise NotImplementedError

    def fit(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start from the best constant, and add up to `n_estimators` rounds of trees.

        Weights count in errors and means, not in node sizes. Rows of weight 0 are left out.
        """
        table, target, classes = self._read_training(X, y)
        n_rounds = check_integer("n_estimators", self.n_estimators)
        rate = check_number("learning_rate", self.learning_rate, above=0)
        weight, rng = case_weights(sample_weight, len(table)), as_generator(self.random_state)
        held_out = self._hold_out(target, weight > 0, rng)
        training = (weight > 0) & ~held_out
        schema, goals = Schema.of(table), self._goals(target, classes)
        columns = schema.encode(table)
        checks = goals.compress(held_out, axis=1), weight[held_out]
        goals, weight = goals.compress(training, axis=1), weight[training]

        fitted = columns if training.all() else columns.compress(training, axis=1)
        trees = ResidualTrees(self, schema, fitted, weight, draw_seeds(rng, n_rounds).tolist())
        if trees.n_sampled < trees.rules.min_split:
            warnings.warn(
                f"Each tree sees {trees.n_sampled} rows, too few for two leaves of "
                f"{self.min_samples_leaf}, so the model will be a constant. Lower "
                "min_samples_leaf or raise subsample.",
                stacklevel=2,
            )
        start = self._best_constant(np.average(goals, axis=1, weights=weight))[:, None]
        steps = gradient_boosting_steps(trees.learn, goals, start, rate, n_rounds, self._expected)

        members, errors, shares = [], [], weight / weight.sum()
        watch = _Watch(columns.compress(held_out, axis=1), *checks, start)
        for step in steps:
            members.append(step.member)
            errors.append(self._error(goals, step.score, shares))
            if self.n_iter_no_change is not None:
                watch.score = watch.score + rate * trees.predict(step.member, watch.columns)
                watch.record(self._error(watch.goals, watch.score, watch.shares))
                if len(members) - watch.best_round >= self.n_iter_no_change:
                    break

        self.n_estimators_ = watch.best_round or len(members)
        self._members = trees.assemble(members[: self.n_estimators_])
        self._votes = np.full(self.n_estimators_ * len(goals), rate)
        self.init_ = start.item() if len(start) == 1 else start[:, 0]
        self.train_error_ = np.array(errors[: self.n_estimators_])
        self.validation_error_ = np.array(watch.errors)
        self._remember(table, classes, target)
        return self

    def _hold_out(self, target: Vector, usable: Mask, rng: np.random.Generator) -> Mask:
        """Draw the rows that early stopping watches: a share of each class, but never all of it."""
        held_out = np.zeros(len(target), dtype=bool)
        if self.n_iter_no_change is None:
            return held_out
        check_integer("n_iter_no_change", self.n_iter_no_change)
        share = check_number("validation_fraction", self.validation_fraction, above=0, at_most=1)
        groups = target * self._classifies
        for group in np.unique(groups[usable]):
            rows = rng.permutation(np.flatnonzero(usable & (groups == group)))
            held_out[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
        if share == 1 or not held_out.any():
            raise ValueError(
                f"Early stopping cannot hold out {share:g} of {usable.sum()} sample(s) and fit to "
                "the rest. Change validation_fraction, or set n_iter_no_change=None."
            )
        return held_out

    def _summary_lines(self) -> Iterator[str]:
        n_scores = np.size(self.init_)
        trees = "trees" if n_scores == 1 else f"rounds of {n_scores} trees"
        yield (
            f"Gradient boosting with {self.n_estimators_} {trees} of depth {self.max_depth}, "
            f"learning rate {self.learning_rate:g}"
        )
        yield f"Training {self._loss_name}: {self.train_error_[-1]:.4g}"
        if tried := len(self.validation_error_):
            lowest = self.validation_error_.min()
            yield f"Validation {self._loss_name}: {lowest:.4g}, the lowest in {tried} rounds"


class _Watch:
    """The held-out rows, their scores so far, and their error after each round."""

    def __init__(self, columns: Matrix, goals: Matrix, weight: Vector, start: Matrix) -> None:
        self.columns, self.goals, self.score = columns, goals, start
        self.shares = weight / weight.sum()
        self.errors: list[float] = []
        self.best_round = 0

    def record(self, error: float) -> None:
        self.errors.append(error)
        if not self.best_round or error < self.errors[self.best_round - 1]:
            self.best_round = len(self.errors)
