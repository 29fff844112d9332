"""Tables of mixed types as matrices of numbers, for Gower's distance and for imputation."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from course_utils._validation import Matrix, Table, Vector, as_2d_array, as_matrix, check_finite

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_TIMES = {"date", "datetime", "datetime64", "period", "time", "timedelta", "timedelta64"}
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_NUMBERS_PER_STRAY_WORD = 10  # one "?" makes a whole column of a CSV file text


@dataclass(frozen=True)
class Column:
    """What one column holds. A category is coded by its position in `levels`.

    A date, a time of day or a duration is coded in seconds, and its `levels` are the values seen.
    """

    name: Hashable
    kind: Literal["numeric", "time", "logical", "nominal", "ordered"]
    levels: pd.Index

    def encode(self, cells: pd.Series, name: str) -> Vector:
        """Return one number a cell, NaN where it is missing."""
        if self.kind == "time":
            return seconds(cells)
        if self.kind in ("numeric", "logical"):
            if cells.dtype.kind in "fiub":
                return cells.to_numpy(dtype=np.float64, na_value=np.nan)
            return as_matrix(cells.to_frame(), allow_missing=True, name=name)[:, 0]
        if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.categories is self.levels:
            codes = pd.Categorical(cells).codes
            return np.where(codes < 0, np.nan, codes.astype(np.float64))
        codes = self.levels.get_indexer(pd.Index(cells, dtype=object))
        missing = cells.isna().to_numpy()
        unseen = (codes < 0) & ~missing
        if self.kind == "ordered" and unseen.any():
            raise ValueError(
                f"Column {self.name!r} of {name} holds {cells[unseen].iloc[0]!r}, which has no "
                f"place in the order {self.levels.tolist()}. Add it to the column's categories."
            )
        # An unseen nominal level keeps the code -1, and so differs from every known level.
        return np.where(missing, np.nan, codes)


_NO_LEVELS = pd.Index([])


def seconds(cells: pd.Series) -> Vector:
    """Return durations in seconds, times of day since midnight, and dates since 1970."""
    known, result = cells.notna().to_numpy(), np.full(len(cells), np.nan)
    times = cells[known]
    content = pd.api.types.infer_dtype(times)
    if content in _NUMBERS and known.any():
        raise ValueError(f"Column {cells.name!r} holds numbers, where dates or times are expected.")
    if content in ("time", "period"):
        times = times.map(str if content == "time" else lambda period: period.start_time)
    if content.startswith("time"):
        elapsed = pd.to_timedelta(times)
    else:
        elapsed = pd.to_datetime(times, utc=True, format="ISO8601") - pd.Timestamp(
            0, unit="s", tz="UTC"
        )
    result[known] = elapsed.dt.total_seconds()
    return result


def _are_iso_dates(texts: pd.Series) -> bool:
    """A CSV file's dates arrive as text. Other spellings are ambiguous, and stay categories."""
    return bool(
        len(texts) > 0
        and re.match(_ISO_DATE, texts.iloc[0])  # spares most text columns the full scan
        and texts.str.match(_ISO_DATE).all()
        and pd.to_datetime(texts, utc=True, format="ISO8601", errors="coerce").notna().all()
    )


def as_frame(X: Table) -> pd.DataFrame:
    """Return `X` as a DataFrame with at least one row and one column."""
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(as_2d_array(X))
    if 0 in frame.shape:
        check_array(np.empty(frame.shape))
    return frame


def describe_columns(frame: pd.DataFrame) -> list[Column]:
    """Tell the kind of each column from its dtype or, in an object column, from its cells."""
    return [_describe(name, cells) for name, cells in frame.items()]


def _describe(name: Hashable, cells: pd.Series) -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column(name, "ordered" if cells.dtype.ordered else "nominal", cells.dtype.categories)
    if cells.dtype.kind == "c":
        raise ValueError(
            f"Column {name!r} holds {cells.dtype} values. Convert it to real numbers or drop it."
        )
    content = pd.api.types.infer_dtype(cells.dropna() if cells.dtype == object else cells)
    if content in _TIMES or (content == "string" and _are_iso_dates(cells.dropna())):
        return Column(name, "time", pd.Index(cells.dropna().unique()))
    if content == "boolean":
        return Column(name, "logical", _NO_LEVELS)
    if content in _NUMBERS:
        return Column(name, "numeric", _NO_LEVELS)
    if content != "string" and pd.to_numeric(cells, errors="coerce").notna().any():
        as_matrix(cells.to_frame(), allow_missing=True)  # names the stray text among the numbers
        return Column(name, "numeric", _NO_LEVELS)
    levels = pd.Index(sorted(cells.dropna().unique(), key=str))
    words = levels[pd.isna(pd.to_numeric(levels, errors="coerce"))]
    if 0 < _NUMBERS_PER_STRAY_WORD * len(words) <= len(levels):
        raise ValueError(
            f"Column {name!r} holds numbers and also text such as {words[0]!r}. If that marks a "
            "gap, read the file with na_values=; if the column is nominal, make it a category."
        )
    return Column(name, "nominal", levels)


def encode_columns(frame: pd.DataFrame, columns: Sequence[Column], name: str = "X") -> Matrix:
    """Return the table as numbers, with NaN for its gaps."""
    values = np.empty(frame.shape)
    for position, (column, (_, cells)) in enumerate(zip(columns, frame.items(), strict=True)):
        values[:, position] = column.encode(cells, name)
    check_finite(values, frame.columns, allow_missing=True, name=name)
    return values
