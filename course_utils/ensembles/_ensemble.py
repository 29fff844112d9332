"""Combining the members' answers, for every kind of ensemble."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from course_utils._validation import Mask, Matrix, Table, Vector
from course_utils.ensembles._members import OtherMembers, TreeMembers, ballots
from course_utils.ensembles._model import Model
from course_utils.ensembles._tree import TreeClassifier

NOBODY_MUTED = np.empty((0, 0), dtype=bool)
_ANSWERS_AT_ONCE = 2**16


class Ensemble(Model):
    """Members with a vote each. Subclasses fit them, and may change how totals become answers."""

    _members: TreeMembers | OtherMembers
    _votes: Vector

    def _conclude(self, totals: Matrix, say: Any) -> Vector:
        """Turn the `totals` of members whose votes add up to `say` into predictions."""
        return totals[..., 0] / say

    def _totals(self, X: Table, muted: Mask = NOBODY_MUTED) -> Matrix:
        table = self._read_new(X)
        return self._members.totals(self._members.read(table), self._votes, muted)

    def predict(self, X: Table) -> NDArray[Any]:
        """Combine the predictions of all members."""
        return self._decode(self._conclude(self._totals(X), np.cumsum(self._votes)[-1]))

    def staged_predict(self, X: Table) -> Iterator[NDArray[Any]]:
        """Yield the predictions of the first member, of the first two, and so on."""
        for block in self._stages(X):
            yield from self._decode(block)

    def _stages(self, X: Table, muted: Mask = NOBODY_MUTED) -> Iterator[Matrix]:
        """Yield the staged answers as blocks of (stages, rows); NaN where all so far are muted."""
        table = self._read_new(X)
        prepared, classes = self._members.read(table), getattr(self, "classes_", None)
        totals_so_far = say_so_far = 0.0
        step = max(1, _ANSWERS_AT_ONCE // len(table))
        for start in range(0, len(self._votes), step):
            votes = self._votes[start : start + step, None]
            if len(muted):
                votes = votes * ~muted[start : start + step]
            answers = self._members.answers(prepared, start, start + step)
            totals, say = votes[..., None] * ballots(answers, classes), np.array(votes)
            totals[0] += totals_so_far
            say[0] += say_so_far
            totals, say = totals.cumsum(axis=0), say.cumsum(axis=0)
            totals_so_far, say_so_far = totals[-1], say[-1]
            yield self._conclude_if_heard(totals, say)

    def _conclude_if_heard(self, totals: Matrix, say: Vector) -> Vector:
        heard = say > 0
        return np.where(heard, self._conclude(totals, np.where(heard, say, 1)), np.nan)

    @property
    def estimators_(self) -> list[Any]:
        """The fitted members, in order."""
        check_is_fitted(self)
        shared = ("n_features_in_", "feature_names_in_", "classes_")
        return self._members.estimators({k: v for k, v in vars(self).items() if k in shared})

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity that the members remove."""
        check_is_fitted(self)
        return self._members.importances(self._votes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        estimator = getattr(self, "estimator", None)
        if hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type):
            tags.input_tags.allow_nan = get_tags(estimator).input_tags.allow_nan
        return tags


class VotingEnsemble(ClassifierMixin, Ensemble):
    """An ensemble of classifiers. As in adabag, a tie goes to the commonest training class."""

    def _conclude(self, totals: Matrix, say: Any) -> Vector:
        return self._by_frequency[totals[..., self._by_frequency].argmax(axis=-1)].astype(float)

    def predict_proba(self, X: Table) -> Matrix:
        """Return each class's share of the votes, of shape (n_rows, n_classes)."""
        totals = self._totals(X)
        shares = totals / totals.sum(axis=1, keepdims=True)
        # The winner of a tie leads by the last bit, so that the largest share is the prediction.
        winners = self._conclude(totals, None).astype(np.int64)
        tied = np.flatnonzero(shares.argmax(axis=1) != winners)
        shares[tied, winners[tied]] = np.nextafter(shares[tied, winners[tied]], 1)
        return shares


def rpart_classifier() -> TreeClassifier:
    """Return the tree that adabag uses: `rpart` with its defaults."""
    return TreeClassifier(se=None, cp=0.01, min_samples_split=20)
