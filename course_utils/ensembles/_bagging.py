"""Bagging: one model for each bootstrap sample, and their average or vote."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Mask, Seed, Table, Vector, as_generator, check_integer
from course_utils.ensembles._ensemble import Ensemble, VotingEnsemble, rpart_classifier
from course_utils.ensembles._members import trainer_for
from course_utils.ensembles._random import bootstrap, draw_seeds
from course_utils.ensembles._tree import TreeRegressor


class Bagged(Ensemble):
    """Members fitted to bootstrap samples, and what the rows left out of each say about them."""

    n_estimators: int
    random_state: Seed

    def _member(self) -> Any:
        raise NotImplementedError

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Fit a member to each of `n_estimators` bootstrap samples."""
        table, target, classes = self._read_training(X, y)
        n_members, n_rows = check_integer("n_estimators", self.n_estimators), len(table)
        trainer = trainer_for(self._member(), table, target, classes)
        seeds = draw_seeds(self.random_state, n_members, 2)
        in_bag = np.zeros((n_members, n_rows), dtype=bool)

        def fit_members(start: int, stop: int) -> list[Any]:
            members = []
            for m, (sample_seed, member_seed) in enumerate(seeds[start:stop].tolist(), start):
                rows = bootstrap(n_rows, sample_seed)
                in_bag[m][rows] = True
                members.append(trainer.fit(rows, member_seed))
            return members

        batches = spread_ranges(fit_members, n_members, n_members * trainer.work, 8)
        self._members = trainer.assemble([member for batch in batches for member in batch])
        self._votes, self._in_bag, self._sample_seeds = np.ones(n_members), in_bag, seeds[:, 0]
        self._remember(table, classes, target)
        self._target = target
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

    def _bags_of(self, X: Table) -> Mask:
        """Return who was fitted to which row, if `X` can be the training table."""
        if len(self._read_new(X)) != len(self._target):
            raise ValueError(
                f"Out-of-bag results need the training table, which has {len(self._target)} rows; "
                f"this one has {len(X)}."
            )
        return self._in_bag

    @property
    def estimators_samples_(self) -> list[Indices]:
        """The rows that each member was fitted to, repeats included."""
        check_is_fitted(self)
        return [bootstrap(len(self._target), seed) for seed in self._sample_seeds.tolist()]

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
    estimators_, estimators_samples_ : lists
        The members, and the rows that each was fitted to.
    oob_prediction_ : array of shape (n_rows,)
        Out-of-bag predictions for the training rows.
    oob_error_ : float
        Their mean squared error.
    feature_importances_ : array of shape (n_features,)

    Examples
    --------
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
    >>> x = np.linspace(0, 1, 60)
    >>> model = BaggingClassifier(random_state=0).fit(x[:, None], np.where(x < 0.5, "low", "high"))
    >>> model.predict([[0.2], [0.7]]).tolist()
    ['low', 'high']
    """
