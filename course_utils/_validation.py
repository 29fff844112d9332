"""Checks at the boundary, so that kernels see one kind of array and users see one clear error."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import psutil
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

Matrix: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Table: TypeAlias = Any  # a DataFrame, an array or nested lists, one row a case
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

_FOR_MIXED_DATA = "Drop or convert that column, or use daisy or metric='gower' for mixed data."
_ALWAYS_FITS = 2**26  # bytes; asking the system costs more than a job this small


def as_matrix(
    X: Table, *, allow_missing: bool = False, name: str = "X", advice: str = _FOR_MIXED_DATA
) -> Matrix:
    """Return `X` as a writeable, C-ordered float64 matrix, which may share its memory.

    `advice` ends the error about a column that does not hold numbers.
    """
    if isinstance(X, pd.DataFrame):
        values = X.to_numpy()
        if values.dtype.kind not in "fiub" or _has_categories(X):
            values = _numbers_of(X, name, advice)
    else:
        values = X
    if not (type(values) is np.ndarray and values.dtype.kind in "fiub" and values.ndim == 2):
        values = as_2d_array(values)
        if values.dtype.kind not in "fiub":
            values = _numbers_of(pd.DataFrame(values), name, advice)
    if values.size == 0:
        check_array(values, input_name=name)
    matrix = np.ascontiguousarray(values, dtype=np.float64)
    if not matrix.flags.writeable:
        matrix = matrix.copy()
    if not (math.isfinite(matrix.min()) and math.isfinite(matrix.max())):
        check_finite(matrix, getattr(X, "columns", None), allow_missing=allow_missing, name=name)
    return matrix


def as_2d_array(X: Table) -> NDArray[Any]:
    """Return `X` as a dense array of rows and columns, whatever its cells hold."""
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, dtype=object)  # or the numbers among the text would become text
    return check_array(X, dtype=None, ensure_all_finite=False)


def _has_categories(frame: pd.DataFrame) -> bool:
    return pd.CategoricalDtype in map(type, frame.dtypes.tolist())


def _is_text(column: pd.Series) -> list[bool]:
    return [isinstance(cell, str | bytes) for cell in column]


def _numbers_of(frame: pd.DataFrame, name: str, advice: str) -> Matrix:
    values = np.empty(frame.shape)
    for position, (label, column) in enumerate(frame.items()):
        if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "mMc":
            raise ValueError(
                f"Column {label!r} of {name} holds {column.dtype} values, not numbers. {advice}"
            )
        if column.dtype.kind not in "fiub" and len(text := column[_is_text(column)]):
            unreadable = text[pd.to_numeric(text, errors="coerce").isna()]
            example = (unreadable if len(unreadable) else text).iloc[0]
            raise ValueError(
                f"Column {label!r} of {name} holds text such as {example!r}, not numbers. {advice}"
            )
        values[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return values


def check_finite(
    matrix: Matrix, columns: Any = None, *, allow_missing: bool = False, name: str = "X"
) -> None:
    """Refuse infinities, and NaN unless it is allowed, naming the first cell at fault."""
    faults = np.isinf(matrix) if allow_missing else ~np.isfinite(matrix)
    if not faults.any():
        return
    row, position = divmod(int(faults.argmax()), matrix.shape[1])
    place = f"Column {position if columns is None else list(columns)[position]!r} of {name}"
    if np.isnan(matrix[row, position]):
        raise ValueError(
            f"{place} has a missing value (NaN) in row {row}, which this method cannot use. "
            "Fill the gaps with course_utils.imputation.knn_impute, or drop those rows."
        )
    raise ValueError(
        f"{place} has an infinite value (inf) in row {row}. Replace it or drop the row."
    )


def remember_features(estimator: BaseEstimator, X: Table, n_features: int) -> None:
    """Set `n_features_in_` and, for named columns, `feature_names_in_`."""
    estimator.n_features_in_ = n_features
    names = _column_names(X)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    elif hasattr(estimator, "feature_names_in_"):
        del estimator.feature_names_in_


def check_features(estimator: BaseEstimator, X: Table) -> None:
    """Require a fitted estimator, and the columns that it was fitted on."""
    if not hasattr(estimator, "n_features_in_"):
        check_is_fitted(estimator)
    fitted_names = getattr(estimator, "feature_names_in_", None)
    same_names = _column_names(X) == (None if fitted_names is None else fitted_names.tolist())
    if not (same_names and getattr(X, "shape", ())[1:] == (estimator.n_features_in_,)):
        table = X if isinstance(X, pd.DataFrame) else as_2d_array(X)
        validate_data(estimator, table, reset=False, skip_check_array=True)


def _column_names(X: Table) -> list[str] | None:
    if not isinstance(X, pd.DataFrame):
        return None
    names = X.columns.tolist()
    return names if all(isinstance(name, str) for name in names) else None


def check_integer(name: str, value: object, minimum: int = 1) -> int:
    """Return `value` if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def check_number(
    name: str,
    value: object,
    *,
    above: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
) -> float:
    """Return `value` if it is a finite number within the bounds given."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if (
        math.isfinite(number)
        and (above is None or number > above)
        and (at_least is None or number >= at_least)
        and (at_most is None or number <= at_most)
    ):
        return number
    bounds = {"above": above, "of at least": at_least, "at most": at_most}
    wanted = " and".join(f" {words} {at:g}" for words, at in bounds.items() if at is not None)
    raise ValueError(f"{name} must be a finite number{wanted}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_memory(n_bytes: int, what: str, advice: str) -> None:
    """Refuse a job that needs more memory than is free, before any of it is taken."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := psutil.virtual_memory().available):
        raise MemoryError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB of memory and {free / 1e9:,.1f} GB is free. "
            + advice
        )


def as_generator(random_state: Seed) -> np.random.Generator:
    """Return a generator for a seed, a generator, a legacy RandomState or None."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31, size=4))
    if not (random_state is None or isinstance(random_state, np.random.Generator)):
        check_integer("random_state", random_state, minimum=0)
    return np.random.default_rng(random_state)
