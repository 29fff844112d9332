"""Filling in missing values from the most similar complete rows."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags

from course_utils._columns import Column, as_frame, describe_columns, encode_columns, seconds
from course_utils._compile import kernel
from course_utils._threads import spread_ranges
from course_utils._validation import (
    Indices,
    Mask,
    Matrix,
    Table,
    Vector,
    check_choice,
    check_features,
    check_integer,
    remember_features,
)

__all__ = ["KNNImputer", "knn_impute"]


@kernel
def find_nearest(
    rows: Matrix, donor_columns: Matrix, numeric: Mask, nearest: Indices, squares: Matrix
) -> None:
    """List each row's nearest donors and their squared distances; earlier donors win ties."""
    totals = np.empty(donor_columns.shape[1])
    for i in range(len(rows)):
        for j in range(len(totals)):
            totals[j] = 0.0
        for c in range(len(numeric)):
            x, others = rows[i, c], donor_columns[c]
            cap = np.inf if numeric[c] else 1.0  # any two different levels are 1 apart
            if not np.isnan(x):
                for j in range(len(totals)):
                    totals[j] += min((x - others[j]) ** 2, cap)
        k, worst = nearest.shape[1], np.inf
        for j in range(len(totals)):
            if j < k or totals[j] < worst:
                place = min(j, k - 1)
                while place > 0 and totals[j] < squares[i, place - 1]:
                    squares[i, place] = squares[i, place - 1]
                    nearest[i, place] = nearest[i, place - 1]
                    place -= 1
                squares[i, place], nearest[i, place] = totals[j], j
                worst = squares[i, min(j, k - 1)]


def combine(values: Matrix, distances: Matrix, method: str, numeric: bool) -> Vector:
    """Reduce each row of neighbours' values to one: an average of numbers, or a vote on levels."""
    if numeric and method == "median":
        return np.median(values, axis=1)
    # Measuring from the nearest leaves the shares unchanged, and they cannot all underflow.
    weights = np.exp(distances[:, :1] - distances) if method == "weighted" else np.ones_like(values)
    if numeric:
        return (weights * values).sum(axis=1) / weights.sum(axis=1)
    levels = np.sort(values, axis=1)  # so that the first level wins a tie
    support = [(weights * (values == level[:, None])).sum(axis=1) for level in levels.T]
    return levels[np.arange(len(levels)), np.argmax(support, axis=0)]


class _Donors:
    """The complete rows of a table, and the scale on which distances to them are measured."""

    def __init__(
        self, columns: list[Column], values: Matrix, scale_on: Matrix | None, k: int, method: str
    ) -> None:
        self.k = check_integer("k", k)
        self.method = check_choice("method", method, ["weighted", "median"])
        self.columns = columns
        self.numeric = np.array([column.kind in ("numeric", "time") for column in columns])
        self.values = values[~np.isnan(values).any(axis=1)]
        if len(self.values) < self.k:
            gaps = np.isnan(values).sum(axis=0)
            worst = f" Column {columns[gaps.argmax()].name!r} has the most gaps ({gaps.max()})."
            raise ValueError(
                f"k={k} needs at least {k} complete rows to take values from, but there are "
                f"{len(self.values)} (n_samples={len(values)}).{worst if gaps.any() else ''} "
                "Lower k, drop columns that are mostly empty, or give more donors."
            )
        self.centre, self.spread = np.zeros(len(columns)), np.ones(len(columns))
        if scale_on is not None and len(scale_on) > 1:
            varies = self.numeric & (np.fmax.reduce(scale_on) > np.fmin.reduce(scale_on))
            self.centre[varies] = np.nanmean(scale_on[:, varies], axis=0)
            self.spread[varies] = np.nanstd(scale_on[:, varies], axis=0, ddof=1)

    def fill(self, values: Matrix) -> Matrix:
        """Return a copy of `values` without gaps."""
        gaps, filled = np.isnan(values), values.copy()
        blank = gaps.all(axis=1)
        partial = gaps.any(axis=1) & ~blank
        if partial.any():
            filled[partial] = self._fill_from_neighbours(values[partial])
        if blank.any():
            filled[blank] = [self._typical(c) for c in range(len(self.columns))]
        return filled

    def _typical(self, c: int) -> float:
        """Every donor is equally near a row with no values, so all of them count."""
        cells = self.values[:, c]
        if self.numeric[c]:
            return combine(cells[None], np.zeros((1, len(cells))), self.method, numeric=True)[0]
        return float(np.bincount(cells.astype(np.int64)).argmax())

    def _fill_from_neighbours(self, rows: Matrix) -> Matrix:
        scaled = (rows - self.centre) / self.spread
        donors = np.ascontiguousarray(((self.values - self.centre) / self.spread).T)
        nearest, squares = np.empty((len(rows), self.k), np.int64), np.empty((len(rows), self.k))
        spread_ranges(
            lambda a, b: find_nearest(
                scaled[a:b], donors, self.numeric, nearest[a:b], squares[a:b]
            ),
            len(rows),
            len(rows) * donors.size / 2,
        )
        for c in np.flatnonzero(np.isnan(rows).any(axis=0)):
            gaps = np.isnan(rows[:, c])
            neighbours = self.values[nearest[gaps], c]
            rows[gaps, c] = combine(
                neighbours, np.sqrt(squares[gaps]), self.method, self.numeric[c]
            )
        return rows

    def fill_table(self, X: Table, frame: pd.DataFrame, values: Matrix) -> Any:
        """Return a filled copy of `X`, whose `frame` is encoded as `values`, in its own types."""
        filled, gaps = self.fill(values), np.isnan(values)
        if not isinstance(X, pd.DataFrame) and all(c.kind == "numeric" for c in self.columns):
            return filled
        result = frame.copy()
        for c in np.flatnonzero(gaps.any(axis=0)).tolist():
            result.isetitem(c, _decode(self.columns[c], frame.iloc[:, c], filled[:, c], gaps[:, c]))
        return result if isinstance(X, pd.DataFrame) else result.to_numpy()


def _decode(column: Column, cells: pd.Series, codes: Vector, gaps: Mask) -> Any:
    if column.kind == "numeric":
        return codes
    if column.kind == "logical":
        return pd.array(codes == 1, "boolean") if cells.dtype == "boolean" else codes == 1
    positions = codes[gaps].astype(np.int64)
    if column.kind == "time":  # the nearest time seen has the column's own type and precision
        seen = seconds(column.levels.to_series())
        positions = cKDTree(seen[:, None]).query(codes[gaps, None])[1]
    found = column.levels[positions]
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.cat.add_categories(found.unique().difference(cells.dtype.categories))
    elif cells.dtype.kind == "f":  # a column with nothing in it is read as numbers
        cells = cells.astype(object)
    restored = cells.array.copy()
    restored[gaps] = found.to_numpy()
    return pd.Series(restored, cells.index, cells.dtype)


def knn_impute(
    frame: Table, k: int = 10, method: str = "weighted", donors: Table = None, scale: bool = True
) -> Any:
    """Fill each gap from the k nearest complete rows, like `knnImputation` in R's DMwR.

    Distance is Euclidean over the columns that the row has. Categories, text and logical
    columns add 1 to its square where they differ. A row with no values draws on all donors.
    Dates and times count as numbers, and are filled with the nearest one that the column holds.

    Parameters
    ----------
    frame : DataFrame or array of shape (n, n_columns)
    k : int
    method : {"weighted", "median"}
        "weighted" gives each neighbour the weight exp(−distance) in a mean, or in a vote on a
        category. "median" takes their median, or their commonest category.
    donors : DataFrame or array, optional
        The table whose complete rows supply the values (`distData` in R); `frame` by default.
        Of a DataFrame, only the columns that `frame` has are used.
    scale : bool
        Standardise the numeric columns first. As in R, their means and standard deviations are
        those of `frame` and `donors` together; `KNNImputer` uses the donors' alone.

    Returns
    -------
    DataFrame or ndarray
        A filled copy, a DataFrame if `frame` is one.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.imputation import knn_impute
    >>> knn_impute([[1, 10], [2, 20], [9, 90], [1.5, np.nan]], k=2)[3]
    array([ 1.5, 15. ])
    """
    table = as_frame(frame)
    source = table if donors is None else _matching_columns(donors, frame, table)
    columns = describe_columns(source)
    values = pool = stack = encode_columns(table, columns, "frame")
    if donors is not None:
        pool = encode_columns(source, columns, "donors")
        stack = np.vstack([values, pool])
    return _Donors(columns, pool, stack if scale else None, k, method).fill_table(
        frame, table, values
    )


def _matching_columns(donors: Table, frame: Table, table: pd.DataFrame) -> pd.DataFrame:
    source = as_frame(donors)
    if isinstance(donors, pd.DataFrame) and isinstance(frame, pd.DataFrame):
        if absent := [name for name in table.columns if name not in source.columns]:
            raise ValueError(
                f"donors lacks the columns {absent}. Add them, or drop them from frame."
            )
        return source if source.columns.equals(table.columns) else source[table.columns]
    if source.shape[1] != table.shape[1]:
        raise ValueError(
            f"donors has {source.shape[1]} columns and frame has {table.shape[1]}. "
            "Give both the same columns in the same order."
        )
    return source


class KNNImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """`knn_impute` as a step of a pipeline: the training rows are the donors and set the scale.

    Parameters
    ----------
    k : int
        The number of donors for each row.
    method : {"weighted", "median"}
        How their values are combined, as in `knn_impute`.
    scale : bool
        Standardise the numeric columns first.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.imputation import KNNImputer
    >>> KNNImputer(k=1).fit([[1, 10], [9, 90]]).transform([[8, np.nan]])
    array([[ 8., 90.]])
    """

    def __init__(self, k: int = 10, method: str = "weighted", scale: bool = True) -> None:
        self.k = k
        self.method = method
        self.scale = scale

    def fit(self, X: Table, y: object = None) -> Self:
        """Keep the complete rows of `X` as donors."""
        frame = as_frame(X)
        columns = describe_columns(frame)
        values = encode_columns(frame, columns)
        self._donors = _Donors(columns, values, values if self.scale else None, self.k, self.method)
        remember_features(self, X, frame.shape[1])
        return self

    def transform(self, X: Table) -> Any:
        """Return a filled copy of `X`."""
        check_features(self, X)
        frame = as_frame(X)
        return self._donors.fill_table(X, frame, encode_columns(frame, self._donors.columns))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _warm_up() -> None:
    knn_impute([[0.0, 1.0], [0.0, np.nan]], k=1)
