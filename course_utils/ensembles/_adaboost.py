"""AdaBoost: each classifier attends to the cases that the ones before it got wrong."""

import math
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import has_fit_parameter

from course_utils._validation import Seed, Table, Vector, as_generator, check_choice, check_integer
from course_utils.ensembles._ensemble import VotingEnsemble, rpart_classifier
from course_utils.ensembles._members import trainer_for
from course_utils.ensembles._splits import NEGLIGIBLE

_MARGIN = 0.001  # how near to perfect, or to useless, adabag lets a member count as
_MOST_REDRAWS = 20  # adabag has no limit, and never returns if no sample can be split
ENDLESS = sys.maxsize

Learner: TypeAlias = Callable[[Vector], tuple[Any, NDArray[Any]]]


class Round(NamedTuple):
    """One round of AdaBoost: the case weights, and the member that was fitted to them."""

    weights: Vector
    member: Any
    error: float
    alpha: float


def adaboost_steps(
    learn: Learner, y: ArrayLike, coefficient: str = "breiman", n_rounds: int = ENDLESS
) -> Iterator[Round]:
    """Fit a member to the weights, give it a vote, and raise the weights of its mistakes.

    Parameters
    ----------
    learn : function
        `learn(weights)` returns a fitted member and its predictions for the training cases.
    y : array of shape (n_rows,)
        The true classes.
    coefficient : "breiman", "freund" or "zhu"
        The rule from a member's error to its vote, as in `AdaBoostClassifier`.
    n_rounds : int
        When to stop. By default the rounds go on for as long as they are asked for.

    Yields
    ------
    Round
        The `weights`, the `member` fitted to them, its weighted `error` and its vote, `alpha`.

    Examples
    --------
    >>> from course_utils.ensembles import TreeClassifier, adaboost_steps
    >>> X, y = [[1], [2], [3], [4], [5]], list("aabba")
    >>> def learn(weights):
    ...     stump = TreeClassifier.unpruned(max_depth=1).fit(X, y, sample_weight=weights)
    ...     return stump, stump.predict(X)
    >>> for step in adaboost_steps(learn, y, "freund", n_rounds=2):
    ...     print(step.weights)
    [0.2 0.2 0.2 0.2 0.2]
    [0.125 0.125 0.125 0.125 0.5  ]
    """
    y = np.asarray(y)
    vote, useless = voting_rule(coefficient, n_classes=len(np.unique(y)))
    equal_weights = np.full(len(y), 1 / len(y))
    weights = equal_weights
    for _ in range(n_rounds):
        member, predicted = learn(weights)
        wrong = predicted != y
        error = weights[wrong].sum()
        alpha = vote(error)
        yield Round(weights, member, error, alpha)
        if 0 < error < useless:
            weights = weights * np.exp(alpha * wrong)
            weights = weights / weights.sum()
        else:  # nothing can be learnt from a perfect or a useless member: start afresh
            weights = equal_weights


def voting_rule(coefficient: str, n_classes: int) -> tuple[Callable[[float], float], float]:
    """Return adabag's rule from error to vote, and the error from which a member is useless."""
    check_choice("coefficient", coefficient, ("breiman", "freund", "zhu"))
    rivals = max(n_classes - 1, 1) if coefficient == "zhu" else 1
    useless = 1 - 1 / (rivals + 1) - NEGLIGIBLE  # so that rounding cannot decide a draw

    def vote(error: float) -> float:
        counted = _MARGIN if error == 0 else useless - _MARGIN if error >= useless else error
        log_odds = math.log((1 - counted) / max(counted, 1e-300)) + math.log(rivals)
        return log_odds / 2 if coefficient == "breiman" else log_odds

    return vote, useless


def _warn_if_useless(errors: Vector, coefficient: str, n_classes: int) -> None:
    """Say so if most rounds were wasted: each of them only started again from equal weights."""
    _, useless = voting_rule(coefficient, n_classes)
    wasted = int((errors >= useless).sum())
    if 2 * wasted > len(errors):
        advice = "Give it a stronger estimator, such as a deeper tree"
        if coefficient != "zhu" and n_classes > 2:
            advice += ', or set coefficient="zhu", which only asks members to beat guessing'
        warnings.warn(
            f"{wasted} of the {len(errors)} members were wrong on {useless:.0%} of the weight or "
            f"more, so boosting could not use them. {advice}.",
            stacklevel=3,
        )


class AdaBoostClassifier(VotingEnsemble):
    """AdaBoost.M1 and SAMME (Freund and Schapire, 1996; Zhu et al., 2009).

    R: `adabag::boosting`. scikit-learn's AdaBoost is `coefficient="zhu", resample=False`.

    Parameters
    ----------
    n_estimators : int
        The number of rounds (`mfinal`).
    estimator : any classifier, optional
        The model to copy; by default a tree with `rpart`'s defaults.
    coefficient : "breiman", "freund" or "zhu"
        The vote of a member with weighted error e (`coeflearn`): ½ ln((1 − e)/e), twice that, or
        ln((1 − e)/e) + ln(classes − 1). Only "zhu" can use a member that is wrong half the time.
    resample : bool
        Fit each member to a sample drawn by the weights (`boos`), or hand it the weights.
    random_state : int, Generator or None
        Seeds the samples and the members.

    Attributes
    ----------
    estimators_ : list
        The fitted members, in order.
    estimator_weights_ : array of shape (n_estimators,)
        Each member's vote.
    estimator_errors_ : array of shape (n_estimators,)
        Each member's weighted training error. If most are too high to use, `fit` warns.
    feature_importances_ : array of shape (n_features,)
        Each feature's share of the impurity that the members remove, weighted by their votes.

    Examples
    --------
    >>> from course_utils.ensembles import AdaBoostClassifier, TreeClassifier
    >>> stump = TreeClassifier.unpruned(max_depth=1)
    >>> X, y = [[1], [2], [3], [4], [5], [6]], list("aabbaa")
    >>> model = AdaBoostClassifier(10, estimator=stump, resample=False).fit(X, y)
    >>> "".join(model.predict(X))
    'aabbaa'
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        estimator: Any = None,
        coefficient: str = "breiman",
        resample: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.estimator = estimator
        self.coefficient = coefficient
        self.resample = resample
        self.random_state = random_state

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Run `n_estimators` rounds."""
        table, target, classes = self._read_training(X, y)
        n_rounds, rng = (
            check_integer("n_estimators", self.n_estimators),
            as_generator(self.random_state),
        )
        estimator = rpart_classifier() if self.estimator is None else self.estimator
        trainer = trainer_for(estimator, table, target, classes)
        if not (self.resample or has_fit_parameter(estimator, "sample_weight")):
            raise ValueError(f"{estimator!r} takes no sample_weight, so it needs resample=True.")

        def learn(weights: Vector) -> tuple[Any, Vector]:
            seed = int(rng.integers(2**31))
            if self.resample:
                for _ in range(_MOST_REDRAWS):
                    rows = rng.choice(len(table), len(table), p=weights)
                    member = trainer.fit(rows, seed)
                    if not trainer.is_trivial(member):
                        break
            else:
                member = trainer.fit(np.flatnonzero(weights), seed, weights)
            return member, trainer.answers(member)

        rounds = adaboost_steps(learn, target, self.coefficient, n_rounds)
        members, errors, votes = zip(*(step[1:] for step in rounds), strict=True)
        _warn_if_useless(np.array(errors), self.coefficient, len(np.unique(target)))
        self._members, self._votes = trainer.assemble(list(members)), np.array(votes)
        self.estimator_weights_, self.estimator_errors_ = self._votes, np.array(errors)
        self._remember(table, classes, target)
        return self

    def _summary_lines(self) -> Iterator[str]:
        errors, votes = self.estimator_errors_, self.estimator_weights_
        yield f"AdaBoost with {len(votes)} rounds and {self.coefficient.title()}'s coefficient"
        yield f"Weighted errors of the members: {errors.min():.3f} to {errors.max():.3f}"
        yield f"Their votes: {votes.min():.3f} to {votes.max():.3f}"
