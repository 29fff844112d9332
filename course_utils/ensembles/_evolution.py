"""How an ensemble's error changes as members are added."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from course_utils._losses import LOSSES
from course_utils._validation import Table, Vector, check_choice
from course_utils.ensembles._bagging import Bagged
from course_utils.ensembles._ensemble import Ensemble
from course_utils.ensembles._inputs import as_table, as_target, numeric_target


def error_evolution(
    model: Any, X: Table, y: ArrayLike, loss: str | None = None, *, out_of_bag: bool = False
) -> Vector:
    """Return the error of the first member, of the first two together, and so on.

    R: `adabag::errorevol`.

    Parameters
    ----------
    model : a fitted ensemble
        One of ours, or any other with `staged_predict`.
    X : DataFrame or array of shape (n_rows, n_features)
        The cases to judge it on.
    y : array of shape (n_rows,)
        Their targets.
    loss : "squared", "absolute" or "zero_one", optional
        By default "zero_one", the error rate, for a classifier and "squared" for a regressor.
    out_of_bag : bool
        For bagging and forests, with the training set as `X, y`: judge each row by the members
        that never saw it, and leave it out until there is one.

    Returns
    -------
    array of shape (n_estimators,)

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import GradientBoostingRegressor, error_evolution
    >>> X, y = np.arange(40.0)[:, None], np.repeat([0, 16], 20)
    >>> model = GradientBoostingRegressor(3, learning_rate=0.5, subsample=1).fit(X, y)
    >>> error_evolution(model, X, y, loss="absolute")
    array([4., 2., 1.])
    """
    if not hasattr(model, "staged_predict"):
        raise TypeError(f"model must be a fitted ensemble with staged_predict, not {model!r}.")
    if out_of_bag and not isinstance(model, Bagged):
        raise ValueError("Only bagging and random forests have out-of-bag rows. Use held-out data.")
    check_is_fitted(model)
    classifies = is_classifier(model)
    choices = ["zero_one"] if classifies else ["squared", "absolute"]
    measure = LOSSES[check_choice("loss", choices[0] if loss is None else loss, choices)]
    labels = as_target(y, len(as_table(X)))

    def as_numbers(values: Any) -> Vector:
        if classifies:
            return pd.Index(model.classes_).get_indexer(values).astype(np.float64)
        return numeric_target(values)

    truth = as_numbers(labels)
    if classifies and (truth < 0).all():
        raise ValueError(
            f"y holds none of the model's classes: it has {labels.tolist()[0]!r}, "
            f"and the model predicts values such as {model.classes_.tolist()[0]!r}."
        )
    if isinstance(model, Bagged) and out_of_bag:
        blocks = model._stages(X, model._bags_of(X, truth))
    elif isinstance(model, Ensemble):
        blocks = model._stages(X)
    else:
        blocks = (as_numbers(stage)[None] for stage in model.staged_predict(X))
    errors = []
    for block in blocks:
        losses, judged = measure(truth, block), ~np.isnan(block)
        with np.errstate(invalid="ignore"):  # no row may be out of the first bags
            errors.append(losses.sum(axis=1, where=judged) / judged.sum(axis=1))
    return np.concatenate(errors)
