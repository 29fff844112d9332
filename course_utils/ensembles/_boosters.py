"""Gradient boosting for numbers and for classes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, logsumexp, softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from course_utils._compile import lean_kernel
from course_utils._validation import Mask, Matrix, Table, Vector
from course_utils.ensembles._ensemble import NOBODY_MUTED
from course_utils.ensembles._gradient_boosting import GradientBoosting

_RAREST = 1e-15  # the share given to a class whose rows all have weight 0


@partial(lean_kernel, fastmath={"reassoc"})
def _mean_square(goals: Matrix, score: Matrix, shares: Vector) -> float:
    total = 0.0
    for i in range(len(shares)):
        miss = goals[0, i] - score[0, i]
        total += shares[i] * miss * miss
    return total


class GradientBoostingRegressor(RegressorMixin, GradientBoosting):
    """Stochastic gradient boosting of trees for squared error (Friedman, 2001 and 2002).

    R: `gbm(distribution="gaussian")`, with its defaults. As there, a split sends the rows with a
    missing value down a third branch, which predicts the node's mean if training had too few.

    Parameters
    ----------
    n_estimators : int
        The number of trees (`n.trees`). Too many overfit: choose it on held-out data, or set
        `n_iter_no_change`.
    learning_rate : float
        The share of each tree's correction that is applied (`shrinkage`).
    max_depth : int
        The depth of each tree; 1 makes stumps. gbm's `interaction.depth` counts splits instead.
    subsample : float
        The share of the rows, drawn without replacement, that each tree sees (`bag.fraction`).
    min_samples_leaf : int
        The fewest sampled cases in a leaf (`n.minobsinnode`).
    max_bins : int from 2 to 255, optional
        Cut each numeric feature into at most this many bins of about equal size, and split only
        between bins. On thousands of rows this is several times faster and about as accurate.
        By default every possible threshold is tried, as in gbm.
    n_iter_no_change : int, optional
        Stop early, once this many rounds in a row have not lowered the error on held-out rows,
        and keep the trees up to the best round.
    validation_fraction : float
        The share of the rows that is held out, if `n_iter_no_change` is set.
    random_state : int, Generator or None
        Seeds the samples and the rows held out.

    Attributes
    ----------
    init_ : float
        The prediction before any tree: the mean of `y`.
    n_estimators_ : int
        The number of rounds kept, which early stopping can make less than `n_estimators`.
    train_error_ : array of shape (n_rounds,)
        The mean squared error on all training rows after each round.
    validation_error_ : array
        The same on the held-out rows, for each round tried. It is empty without early stopping.
    estimators_ : list of TreeRegressor
        The trees, in order.
    feature_importances_ : array of shape (n_features,)
        Each feature's share of the impurity that the trees remove.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import GradientBoostingRegressor
    >>> x = np.linspace(0, 1, 200)
    >>> model = GradientBoostingRegressor(200, random_state=0).fit(x[:, None], 10 * x)
    >>> model.predict([[0.2], [0.7]]).round()
    array([2., 7.])
    """

    _loss_name = "mean squared error"

    def _goals(self, target: Vector, classes: NDArray[Any] | None) -> Matrix:
        return target[None]

    def _best_constant(self, means: Vector) -> Vector:
        return means

    def _expected(self, score: Matrix) -> Matrix:
        return score

    def _error(self, goals: Matrix, score: Matrix, shares: Vector) -> float:
        return _mean_square(goals, score, shares)

    def _conclude(self, totals: Matrix, say: Any) -> Vector:
        return self.init_ + totals[..., 0]


class GradientBoostingClassifier(ClassifierMixin, GradientBoosting):
    """Stochastic gradient boosting of trees for log loss (Friedman, 2001 and 2002).

    R: `gbm(distribution="bernoulli")`, with its defaults. The score is the log odds of the second
    class. Each tree is fitted to the residuals, 0 or 1 less the probability, and each leaf then
    takes one step of Newton's method. With three classes or more, each class has a score and a
    tree in every round, as in scikit-learn. The parameters are `GradientBoostingRegressor`'s.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The sorted classes.
    init_ : float, or array of shape (n_classes,)
        The score before any tree, which gives each class its share of the training rows.
    n_estimators_ : int
        The number of rounds kept, which early stopping can make less than `n_estimators`.
    train_error_ : array of shape (n_rounds,)
        The mean log loss on all training rows after each round. gbm's deviance is twice this.
    validation_error_ : array
        The same on the held-out rows, for each round tried. It is empty without early stopping.
    estimators_ : list of TreeRegressor
        The trees, round by round, and within a round class by class.
    feature_importances_ : array of shape (n_features,)
        Each feature's share of the impurity that the trees remove.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import GradientBoostingClassifier
    >>> x = np.linspace(0, 1, 200)
    >>> model = GradientBoostingClassifier(random_state=0)
    >>> model = model.fit(x[:, None], np.where(x < 0.5, "low", "high"))
    >>> model.predict([[0.2], [0.7]]).tolist()
    ['low', 'high']
    """

    _loss_name = "log loss"

    def _goals(self, target: Vector, classes: NDArray[Any] | None) -> Matrix:
        if classes is None or len(classes) < 2:
            raise ValueError("y holds only one class, and gradient boosting needs two or more.")
        return target[None] if len(classes) == 2 else 1.0 * (target == np.c_[: len(classes)])

    def _best_constant(self, means: Vector) -> Vector:
        shares = np.clip(means, _RAREST, 1 - _RAREST)
        return logit(shares) if len(shares) == 1 else np.log(shares) - np.log(shares).mean()

    def _expected(self, score: Matrix) -> Matrix:
        return expit(score) if len(score) == 1 else softmax(score, axis=0)

    def _error(self, goals: Matrix, score: Matrix, shares: Vector) -> float:
        normaliser = np.logaddexp(0, score[0]) if len(score) == 1 else logsumexp(score, axis=0)
        return float(np.sum(shares * (normaliser - (goals * score).sum(axis=0))))

    def decision_function(self, X: Table) -> NDArray[np.float64]:
        """Return the log odds of the second class or, with more classes, a score for each."""
        scores = self._scores(X)
        return scores[0] if len(scores) == 1 else scores.T

    def predict_proba(self, X: Table) -> Matrix:
        """Return each class's probability, of shape (n_rows, n_classes)."""
        return self._probabilities(self._scores(X))

    def predict(self, X: Table) -> NDArray[Any]:
        """Return the most probable class."""
        return self._decode(self.predict_proba(X).argmax(axis=1))

    def staged_predict_proba(self, X: Table) -> Iterator[Matrix]:
        """Yield the probabilities after the first round, after the first two, and so on."""
        table = self._read_new(X)
        columns, n_scores, totals = self._members.read(table), np.size(self.init_), 0.0
        for first in range(0, len(self._votes), n_scores):
            answers = self._members.answers(columns, first, first + n_scores)
            totals = totals + self._votes[first] * answers
            yield self._probabilities(np.reshape(self.init_, (-1, 1)) + totals)

    def _stages(self, X: Table, muted: Mask = NOBODY_MUTED) -> Iterator[Matrix]:
        for probabilities in self.staged_predict_proba(X):
            yield probabilities.argmax(axis=1)[None].astype(np.float64)

    def _scores(self, X: Table) -> Matrix:
        table = self._read_new(X)
        columns, n_scores = self._members.read(table), np.size(self.init_)
        owner = np.arange(len(self._votes)) % n_scores
        totals = [
            self._members.totals(columns, self._votes * (owner == k), NOBODY_MUTED)[:, 0]
            for k in range(n_scores)
        ]
        return np.reshape(self.init_, (-1, 1)) + np.array(totals)

    def _probabilities(self, scores: Matrix) -> Matrix:
        return softmax(np.vstack([0 * scores, scores]) if len(scores) == 1 else scores, axis=0).T
