"""Bagging: one model for each bootstrap sample, and their average or vote."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Mask, Seed, Table, Vector, as_generator, check_integer
from course_utils.ensembles._ensemble import Ensemble, VotingEnsemble, rpart_classifier
from course_utils.ensembles._inputs import case_weights
from course_utils.ensembles._members import trainer_for
from course_utils.ensembles._random import bootstrap, draw_seeds
from course_utils.ensembles._tree import TreeRegressor


class Bag(NamedTuple):
    """One bootstrap sample, the rows that it left out, and the member that was fitted to it."""

    rows: Indices
    out_of_bag: Mask
    member: Any


def bagging_steps(
    learn: Callable, n_rows: int, seeds: Iterable[int], weights: Vector | None = None
) -> Iterator[Bag]:
    """For each seed, draw rows with replacement and fit a member to them.

    Parameters
    ----------
    learn : function
        `learn(rows)` returns a member fitted to those rows, which may repeat.
    n_rows : int
        The number of training rows.
    seeds : whole numbers, such as `range(100)`
        One for each sample.
    weights : array of shape (n_rows,), optional
        The rows' relative chances of being drawn. They are equal by default.

    Yields
    ------
    Bag
        The `rows` drawn, a mask of those `out_of_bag`, and the `member`.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import bagging_steps
    >>> y = np.array([10, 20, 30, 40])
    >>> for bag in bagging_steps(lambda rows: y[rows].mean(), len(y), seeds=range(2)):
    ...     print(bag.rows, bag.member)
    [3 1 0 3] 27.5
    [1 3 2 0] 25.0
    """
    for seed in seeds:
        rows = bootstrap(n_rows, seed, weights)
        member = learn(rows)
        times_drawn = np.bincount(rows, minlength=n_rows)
        yield Bag(rows, times_drawn == 0, member)


class Bagged(Ensemble):
    """Members fitted to bootstrap samples, and what the rows left out of each say about them."""

    n_estimators: int
    random_state: Seed

    def _member(self) -> Any:
        raise NotImplementedError

    def fit(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit a member to each of `n_estimators` bootstrap samples.

        A row's chance of being drawn is in proportion to its `sample_weight`.
        """
        table, target, classes = self._read_training(X, y)
        n_members, n_rows = check_integer("n_estimators", self.n_estimators), len(table)
        weights = None if sample_weight is None else case_weights(sample_weight, n_rows)
        trainer = trainer_for(self._member(), table, target, classes)
        sample_seeds, member_seeds = draw_seeds(self.random_state, n_members, 2).T.tolist()
        out_of_bag = np.empty((n_members, n_rows), dtype=bool)

        def fit_members(start: int, stop: int) -> list[Any]:
            members, seeds = [], iter(member_seeds[start:stop])
            bags = bagging_steps(
                lambda rows: trainer.fit(rows, next(seeds)),
                n_rows,
                sample_seeds[start:stop],
                weights,
            )
            for m, bag in enumerate(bags, start):
                out_of_bag[m] = bag.out_of_bag
                members.append(bag.member)
            return members

        batches = spread_ranges(fit_members, n_members, n_members * trainer.work, 8)
        self._members = trainer.assemble([member for batch in batches for member in batch])
        self._votes, self._in_bag = np.ones(n_members), ~out_of_bag
        self._sample_seeds, self._weights, self._target = sample_seeds, weights, target
        self._training_digest = self._members.digest(trainer.training)
        self._remember(table, classes, target)
        self._oob_answers = self._out_of_bag(trainer.training)
        return self

    def _out_of_bag(self, prepared: Any) -> Vector:
        totals = self._members.totals(prepared, self._votes, self._in_bag)
        return self._conclude_if_heard(totals, len(self._votes) - self._in_bag.sum(axis=0))

    def _error(self, answers: Vector) -> float:
        misses = (answers - self._target)[~np.isnan(answers)]
        if not len(misses):
            return np.nan
        return float(np.mean(misses != 0 if self._classifies else misses**2))

    def _bags_of(self, X: Table, target: Vector | None = None) -> Mask:
        """Return who was fitted to which row, if `X` and `target` are the training set."""
        table = self._read_new(X)
        if len(table) != len(self._target):
            fault = f"It has {len(self._target)} rows, and this one has {len(table)}"
        elif self._members.digest(self._members.read(table)) != self._training_digest:
            fault = "This one has other values, or its rows are in another order"
        elif target is not None and not np.array_equal(target, self._target):
            fault = "X is that table, but y is not its target"
        else:
            return self._in_bag
        raise ValueError(
            f"Out-of-bag results need the training table, as it was given to fit. {fault}. For "
            "other rows, use sklearn.inspection.permutation_importance, or error_evolution "
            "without out_of_bag."
        )

    @property
    def estimators_samples_(self) -> list[Indices]:
        """The rows that each member was fitted to, repeats included."""
        check_is_fitted(self)
        return [bootstrap(len(self._target), seed, self._weights) for seed in self._sample_seeds]

    @property
    def oob_prediction_(self) -> NDArray[Any]:
        """Each training row as the members that never saw it predict; missing if all saw it."""
        check_is_fitted(self)
        unheard = np.isnan(self._oob_answers)
        if not (self._classifies and unheard.any()):
            return self._decode(self._oob_answers)
        labels = self._decode(np.nan_to_num(self._oob_answers)).astype(object)
        labels[unheard] = None
        return labels

    @property
    def oob_error_(self) -> float:
        """The mean squared error, or the error rate, of `oob_prediction_`."""
        check_is_fitted(self)
        return self._error(self._oob_answers)

    def permutation_importances(
        self, X: Table, n_repeats: int = 5, random_state: Seed = None
    ) -> Vector:
        """Return how far `oob_error_` rises when each column of the training table is shuffled."""
        self._bags_of(X)
        table, rng = self._read_new(X), as_generator(random_state)
        errors = np.empty((table.shape[1], check_integer("n_repeats", n_repeats)))
        prepared = self._members.read(table)
        for f, repeat in np.ndindex(errors.shape):
            shuffled = self._members.shuffled(prepared, f, rng.permutation(len(table)))
            errors[f, repeat] = self._error(self._out_of_bag(shuffled))
        return errors.mean(axis=1) - self.oob_error_

    def _title(self) -> str:
        member = type(self._member()).__name__
        return f"Bagging of {len(self._votes)} {member} models"

    def _summary_lines(self) -> Iterator[str]:
        yield self._title()
        if self._classifies:
            yield f"Out-of-bag error rate: {self.oob_error_:.1%}"
        else:
            yield f"Out-of-bag mean squared error: {self.oob_error_:.4g}"
            if self._target.var() > 0:
                yield f"Variance explained: {1 - self.oob_error_ / self._target.var():.1%}"


class Bagging(Bagged):
    """Bagging of a given estimator. `BaggingRegressor` describes the parameters."""

    def __init__(
        self, estimator: Any = None, n_estimators: int = 100, *, random_state: Seed = None
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _member(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        return rpart_classifier() if self._classifies else TreeRegressor()


class BaggingRegressor(RegressorMixin, Bagging):
    """The mean of regressors fitted to bootstrap samples (Breiman, 1996).

    R: a loop of `DMwR2::rpartXse` over `sample(n, replace=TRUE)`.

    Parameters
    ----------
    estimator : any model with `fit` and `predict`, optional
        The model to copy; `TreeRegressor()` by default. Each copy gets its own seed.
    n_estimators : int
        The number of members.
    random_state : int, Generator or None
        The same seed gives the same model on any number of threads.

    Attributes
    ----------
    estimators_ : list
        The fitted members.
    estimators_samples_ : list of arrays
        The rows that each member was fitted to, repeats included.
    oob_prediction_ : array of shape (n_rows,)
        Out-of-bag predictions for the training rows.
    oob_error_ : float
        Their mean squared error, in which every row counts alike, whatever its weight.
    feature_importances_ : array of shape (n_features,)
        Each feature's share of the impurity that the members remove.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import BaggingRegressor
    >>> x = np.linspace(0, 1, 200)
    >>> model = BaggingRegressor(n_estimators=20, random_state=0).fit(x[:, None], 10 * x)
    >>> model.predict([[0.2], [0.7]]).round()
    array([2., 7.])
    """


class BaggingClassifier(VotingEnsemble, Bagging):
    """The majority vote of classifiers fitted to bootstrap samples (Breiman, 1996).

    R: `adabag::bagging`. The parameters and attributes are `BaggingRegressor`'s, but the default
    member is a tree with `rpart`'s defaults, and `oob_error_` is an error rate.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import BaggingClassifier
    >>> x = np.linspace(0, 1, 60)
    >>> model = BaggingClassifier(random_state=0).fit(x[:, None], np.where(x < 0.5, "low", "high"))
    >>> model.predict([[0.2], [0.7]]).tolist()
    ['low', 'high']
    """
