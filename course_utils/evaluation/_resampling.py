"""Estimating a model's error on new cases from the cases at hand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from course_utils._losses import Loss, choose_loss
from course_utils._validation import Table, Vector
from course_utils.evaluation._splits import Split


@dataclass(frozen=True, eq=False, repr=False)
class ErrorEstimate:
    """The validation error of each round, and their summary.

    Attributes
    ----------
    errors : array of shape (n_rounds,)
        The mean loss on each round's validation rows.
    """

    errors: Vector

    @property
    def mean(self) -> float:
        """The mean of the rounds' errors."""
        return float(self.errors.mean())

    @property
    def standard_error(self) -> float:
        """The usual rough guide for K-fold. Rounds share rows, so it tends to be too small."""
        rounds = len(self.errors)
        return float(self.errors.std(ddof=1) / np.sqrt(rounds)) if rounds > 1 else np.nan

    def __repr__(self) -> str:
        return f"ErrorEstimate(mean={self.mean:.4g}, rounds={len(self.errors)})"


def validation_errors(
    model: Any, X: Table, y: Table, splits: Iterable[Split], loss: Loss
) -> Iterator[float]:
    """For each split, fit a fresh model on the training rows and score it on the others."""
    for train, validation in splits:
        fresh = clone(model, safe=False)
        fresh.fit(X.take(train, axis=0), y[train])
        predicted = np.ravel(fresh.predict(X.take(validation, axis=0)))
        yield float(np.mean(loss(y[validation], predicted)))


def estimate_error(
    model: Any, X: Table, y: ArrayLike, splits: Iterable[Split], loss: str | Loss | None = None
) -> ErrorEstimate:
    """Estimate the error on new cases by hold-out, K-fold, leave-p-out or the bootstrap.

    Parameters
    ----------
    model : anything with `fit` and `predict`
        It is copied, never fitted itself. Put every step that learns from data inside it.
    X : DataFrame or array of shape (n, p)
    y : array of shape (n,)
    splits : iterable of (training rows, validation rows)
        Row positions, such as `kfold_splits(n, 10)` or a scikit-learn splitter's `split(X)`.
    loss : "squared", "absolute", "zero_one" or a function of (y, predicted), optional
        By default the error rate for a classifier, and squared error otherwise.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> from course_utils.evaluation import estimate_error, leave_one_out_splits
    >>> estimate_error(DummyRegressor(), [[0], [0], [0]], [1, 2, 6], leave_one_out_splits(3))
    ErrorEstimate(mean=10.5, rounds=3)
    """
    X = X if isinstance(X, pd.DataFrame | pd.Series) else np.asarray(X)
    targets = np.asarray(y)
    if targets.shape not in ((len(X),), (len(X), 1)):
        raise ValueError(f"y has shape {targets.shape}. Give one target for each of {len(X)} rows.")
    if (gaps := np.flatnonzero(pd.isna(targets))).size:
        raise ValueError(f"y has a missing value in row {gaps[0]}. Drop the rows without a target.")
    rounds = _checked(splits, len(X))
    errors = list(validation_errors(model, X, targets.ravel(), rounds, choose_loss(loss, model)))
    if not errors:
        raise ValueError("splits is empty. A generator runs only once: keep list(...) of it.")
    return ErrorEstimate(np.array(errors))


def _checked(splits: Iterable[Split], n: int) -> Iterator[Split]:
    if not isinstance(splits, Iterable):
        raise TypeError(f"splits must list rounds, as kfold_splits({n}, 5) does, not {splits!r}.")
    if (made_for := getattr(splits, "n", n)) != n:
        raise ValueError(f"splits was made for {made_for} rows, but X has {n}.")
    for split in splits:
        train, validation = parts = [np.asarray(rows) for rows in split]
        for rows in parts:
            if rows.dtype.kind not in "iu" or not rows.size or rows.min() < 0 or rows.max() >= n:
                raise ValueError(f"Each side of a split needs row positions from 0 to {n - 1}.")
        if (shared := validation[np.isin(validation, train)]).size:
            raise ValueError(f"Row {shared[0]} both trains and validates, which hides the error.")
        yield train, validation
