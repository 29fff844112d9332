"""Turning tables and targets into the numbers that trees work on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import infer_dtype
from sklearn.utils.validation import column_or_1d

from course_utils._validation import Mask, Matrix, Table, Vector, as_2d_array, as_matrix


@dataclass(frozen=True)
class Schema:
    """How the training table was read, so that later tables are read the same way."""

    names: list[str]
    categories: dict[int, pd.Index]  # by position; numeric columns have no entry
    nominal: Mask  # split by subsets; an ordered category is split like a number

    @classmethod
    def of(cls, table: Table) -> "Schema":
        """Treat the category and text columns of a DataFrame as R treats factors."""
        nominal = np.zeros(table.shape[1], dtype=bool)
        if not isinstance(table, pd.DataFrame):
            return cls([f"x{f}" for f in range(len(nominal))], {}, nominal)
        categories = {}
        for f, dtype in enumerate(table.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                categories[f], nominal[f] = dtype.categories, not dtype.ordered
            elif dtype.kind in "OSU" and infer_dtype(table.iloc[:, f]) == "string":
                categories[f], nominal[f] = pd.Categorical(table.iloc[:, f]).categories, True
        return cls([str(name) for name in table.columns], categories, nominal)

    def encode(self, table: Table) -> Matrix:
        """Return the table as (features, rows), with missing values and new categories as NaN."""
        if self.categories:
            frame = pd.DataFrame(table)
            table = pd.DataFrame(
                {
                    f: self._codes(f, column) if f in self.categories else column.array
                    for f, (_, column) in enumerate(frame.items())
                },
                copy=False,
            ).set_axis(self.names, axis=1)
        return np.array(as_matrix(table, allow_missing=True, advice=_ADVICE).T, order="C")

    def _codes(self, f: int, column: pd.Series) -> Vector:
        known = self.categories[f]
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, seen = column.array.codes, column.dtype.categories
        else:
            codes, seen = pd.factorize(column)
        places = np.arange(len(known)) if seen.equals(known) else known.get_indexer(seen)
        all_new = len(seen) and len(known) and (places < 0).all()
        if all_new and isinstance(seen[0], str) != isinstance(known[0], str):
            raise ValueError(
                f"Column {self.names[f]!r} held categories such as {known.tolist()[0]!r} in "
                f"training, and now holds {seen.tolist()[0]!r}. Give it the same type again."
            )
        return np.append(np.where(places < 0, np.nan, places), np.nan)[codes]


_ADVICE = (
    "Trees take numbers, and the category or text columns of a DataFrame; "
    "a column must be of the same kind in training and in prediction."
)


def as_table(X: Table) -> Table:
    """Return a DataFrame as it is, and anything else as an array of rows and columns."""
    return X if isinstance(X, pd.DataFrame) and X.size else as_2d_array(X)


def as_target(y: ArrayLike | None, n_rows: int) -> NDArray[Any]:
    """Return `y` as a complete one-dimensional array with a value for each row."""
    if y is None:
        raise ValueError("This model requires y to be passed, but the target y is None.")
    values = np.asarray(y)
    if values.ndim != 1 or values.dtype.kind == "c":
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows and y has {len(values)}. Give one target a row.")
    faults = ~np.isfinite(values) if values.dtype.kind == "f" else pd.isna(values)
    if faults.any():
        raise ValueError(
            f"y is missing (NaN) or infinite in row {faults.argmax()}. Drop the rows without one."
        )
    return values


def numeric_target(y: NDArray[Any]) -> Vector:
    """Return a regression target as floats."""
    try:
        return np.array(y, dtype=np.float64)
    except ValueError as error:
        raise ValueError(f"y must hold numbers ({error}). For classes, use a classifier.") from None


def class_target(y: NDArray[Any]) -> tuple[Vector, NDArray[Any]]:
    """Return each row's class number, and the sorted classes."""
    codes, classes = pd.factorize(y, sort=True)
    if classes.dtype.kind == "f" and (fractions := classes[classes % 1 != 0]).size:
        raise ValueError(
            f"Unknown label type: y is continuous, with values such as {fractions[0]:g}. "
            "To predict numbers, use a regressor."
        )
    return codes.astype(np.float64), classes.astype(y.dtype)


def case_weights(sample_weight: ArrayLike | None, n_rows: int) -> Vector:
    """Return a weight for each row, scaled so that the largest is 1."""
    if sample_weight is None:
        return np.ones(n_rows)
    weight = np.asarray(sample_weight, dtype=np.float64)
    if weight.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weight.shape}. Give one weight a row: {n_rows}."
        )
    if not (np.isfinite(weight).all() and weight.min() >= 0 and weight.max() > 0):
        raise ValueError(
            "sample_weight must be finite and not negative; weights cannot all be zero."
        )
    return weight / weight.max()
