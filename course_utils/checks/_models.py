"""Checks on models, and on what they were allowed to learn from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy, deepcopy
from typing import Any, Self
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from course_utils.checks._failure import CheckFailed, require, show
from course_utils.checks._plain import plain, same_data


class Spy(BaseEstimator):
    """A model that notes the rows it is trained on. Its clones and copies write to the same notes.

    Attributes
    ----------
    fits : list of arrays
        The ``X`` of every call to ``fit``, on this model or a copy of it.
    model_
        The fitted clone of ``model``.
    """

    def __init__(self, model: BaseEstimator) -> None:
        self.model = model
        self.fits: list[np.ndarray] = []

    def fit(self, X: Any, y: Any) -> Self:
        self.fits.append(plain(X, "the training rows"))
        self.model_ = clone(self.model).fit(X, y)
        if hasattr(self.model_, "classes_"):
            self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._fitted().predict(X)

    def score(self, X: Any, y: Any) -> float:
        return self._fitted().score(X, y)

    def _fitted(self) -> Any:
        if not hasattr(self, "model_"):
            raise NotFittedError("This model has not been fitted yet. Call its fit method first.")
        return self.model_

    def __sklearn_clone__(self) -> Self:
        twin = type(self)(self.model)
        twin.fits = self.fits
        return twin

    def __deepcopy__(self, memo: dict) -> Self:
        twin = self.__sklearn_clone__()
        memo[id(self.fits)] = self.fits
        twin.__dict__.update(deepcopy(self.__dict__, memo))
        return twin

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return repr(self.model)


def trained_on(spy: Spy, X: Any, samples: Iterable[Sequence[int]]) -> None:
    """Check that the spy was fitted on each sample of X's rows, repeats included, and on no other.

    Rows are recognised by their values, so those of ``X`` must be distinct. The order of the
    samples, and of the rows in each, is free.
    """
    row_numbers = {key: row for row, key in enumerate(_row_keys(plain(X, "X")))}
    if len(row_numbers) < len(X):
        raise ValueError("trained_on recognises rows by their values, but X has repeated rows.")
    wanted = [sorted(map(int, sample)) for sample in samples]
    require(bool(spy.fits), "The model that was passed in is never fitted, nor is a clone of it.")
    used = [sorted(row_numbers.get(key, -1) for key in _row_keys(fit)) for fit in spy.fits]
    for rows in used:
        if rows not in wanted:
            nearest = min(wanted, key=lambda sample: len(set(sample) ^ set(rows)))
            raise CheckFailed(
                _training_mistake(rows, nearest),
                got=f"a model trained on the rows {show(rows)}",
                wanted=f"training rows such as {show(nearest)}",
            )
    for sample in wanted:
        require(
            sample in used,
            "One of the samples is never trained on. Fit each model on its own rows.",
            wanted=sample,
        )


def _row_keys(rows: np.ndarray) -> list[str]:
    return [repr(row) for row in rows.tolist()]


def _training_mistake(rows: list[int], sample: list[int]) -> str:
    if -1 in rows:
        return "A model is trained on rows that are not in the data. Pass them on unchanged."
    if set(rows) - set(sample):
        return "A model is trained on rows that should have been held out from it."
    if set(rows) == set(sample):
        return "A row must be in the training data as often as it is in the sample."
    return "A model is trained on only some of its training rows."


def rows_unused(
    run: Callable[[Any], Any],
    data: Any,
    rows: Any,
    hint: str = "The held-out rows affect the result, so something was learnt from them.",
) -> None:
    """Check that ``run(data)`` stays the same when the given rows of ``data`` change.

    This sees leaks that no spy can, such as scaling or choosing columns before a split.
    """
    table = pd.DataFrame(data).apply(_disturb, args=(rows, np.random.default_rng(0)))
    altered: Any = table
    if isinstance(data, pd.Series):
        altered = pd.Series(table.iloc[:, 0].array, data.index, name=data.name)
    elif not isinstance(data, pd.DataFrame):
        altered = np.array(table.to_numpy().tolist()).reshape(np.shape(data))
    _unaffected(run(data), run(altered), "the held-out rows", hint)


def _disturb(column: pd.Series, rows: Any, rng: np.random.Generator) -> pd.Series:
    """Move the rows' measurements far away, and give their labels the next label's value."""
    if pd.api.types.is_float_dtype(column):
        values = column.to_numpy(float, copy=True)
        values[rows] += 10 * (np.nanstd(values) + 1) * rng.normal(size=values[rows].shape)
        return pd.Series(values, column.index)
    codes, labels = pd.factorize(column, use_na_sentinel=False)
    codes[rows] = (codes[rows] + 1) % len(labels)
    return pd.Series(labels.take(codes), column.index)


def target_unused(
    run: Callable[[pd.DataFrame], Any],
    frame: pd.DataFrame,
    target: str | list[str],
    hint: str = "The target affects the result. Leave it out of the columns that you use.",
) -> None:
    """Check that ``run(frame)`` stays the same when the target column, or columns, are shuffled."""
    # One random cycle through the rows, so that none keeps its own value.
    cycle = np.random.default_rng(0).permutation(len(frame))
    order = np.roll(cycle, 1)[np.argsort(cycle)]
    altered = frame.copy()
    for name in [target] if isinstance(target, str) else target:
        altered[name] = frame[name].array[order]
    _unaffected(run(frame), run(altered), "the target", hint)


def _unaffected(before: Any, after: Any, changed: str, hint: str) -> None:
    got, wanted = show(after), show(before)
    if got == wanted:  # Large results are shown by their shape alone.
        got, wanted = "a different result", "the same result"
    require(
        same_data(before, after, tolerance=1e-9),
        hint,
        got=f"{got} after a change to {changed} alone",
        wanted=f"{wanted}, as before",
    )


def model_kind(got: Any, kind: str, hint: str) -> Any:
    """Check that a model's class has ``kind`` in its name, from whichever library, and return it.

    A pipeline, a parameter search or a transformed target is opened to reach the model inside.
    """
    model = got
    while True:
        if isinstance(model, Pipeline):
            model = model[-1]
        elif inner := [name for name in ("best_estimator_", "regressor_") if hasattr(model, name)]:
            model = getattr(model, inner[0])
        else:
            break
    require(
        any(kind in parent.__name__ for parent in type(model).__mro__),
        hint,
        got=f"a {type(model).__name__}",
        wanted=f"a fitted model with {kind} in its name",
    )
    return model


def default_settings(model: BaseEstimator, *, but: Iterable[str] = ()) -> None:
    """Check that the model has its class's default settings, apart from those named."""
    defaults, free = type(model)().get_params(deep=False), set(but)
    for name, value in model.get_params(deep=False).items():
        require(
            name in free or bool(np.array_equal(value, defaults[name])),
            "Leave the other settings at their defaults.",
            got=f"{name}={show(value)}",
            wanted=f"{name}={show(defaults[name])}",
        )


@contextmanager
def fits_of(*classes: type) -> Iterator[list[Any]]:
    """Yield a list that gains a copy of each model of these classes as it is fitted.

    It shows settings that leave no sure trace in a result, such as a number of random starts.
    """
    fitted: list[Any] = []

    def noting(fit: Callable[..., Any]) -> Callable[..., Any]:
        def noting_fit(model: Any, *args: Any, **kwargs: Any) -> Any:
            fitted.append(copy(model))
            return fit(model, *args, **kwargs)

        return noting_fit

    with ExitStack() as patches:
        for kind in classes:
            patches.enter_context(patch.object(kind, "fit", noting(kind.fit)))  # type: ignore[attr-defined]
        yield fitted
