"""Reduce an answer to plain data, so that no comparison ever runs a student's ``__eq__``."""

from collections.abc import Mapping, ValuesView
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checks._failure import CheckFailed, show


def plain(value: Any, what: str) -> np.ndarray:
    """An array of floats or, if there is any text, of ``str`` and ``float``. Gaps become NaN."""
    if isinstance(value, ValuesView):
        value = list(value)
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array.astype(float)
        # Going back to the value keeps the numbers in a mixed list from turning into text.
        cells = [_plain_cell(cell) for cell in np.asarray(value, dtype=object).flat]
    except Exception:
        raise CheckFailed(
            f"Return {what} as plain numbers or text, in a list, array or Series if there are "
            "several, with rows of equal length.",
            got=f"{show(value)}, a {type(value).__name__}",
        ) from None
    has_text = any(type(cell) is str for cell in cells)
    return np.array(cells, dtype=object if has_text else float).reshape(array.shape)


def _plain_cell(cell: Any) -> str | float:
    if isinstance(cell, str):
        return str.__str__(cell)
    if cell is None or cell is pd.NA:
        return np.nan
    if isinstance(cell, Real | Decimal | np.bool_):
        return float(cell)
    raise TypeError(type(cell))


def matches(got: np.ndarray, wanted: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    """Which cells of two plain arrays of one shape agree: numbers nearly, text exactly."""
    if got.dtype != object and wanted.dtype != object:
        return np.isclose(got, wanted, rtol=rtol, atol=atol, equal_nan=True)
    (got_text, got_numbers), (wanted_text, wanted_numbers) = _separate(got), _separate(wanted)
    return (got_text == wanted_text) & matches(got_numbers, wanted_numbers, rtol, atol)


def _separate(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_text = np.array([type(cell) is str for cell in array.flat], bool).reshape(array.shape)
    text = np.where(is_text, array, np.array(None))
    return text, np.where(is_text, 0, array).astype(float)


def agree(got: np.ndarray, wanted: np.ndarray, rtol: float, atol: float) -> bool:
    """Whether two plain arrays have one shape and agree in every cell."""
    return got.shape == wanted.shape and bool(matches(got, wanted, rtol, atol).all())


def is_rounded(got: np.ndarray, wanted: np.ndarray, rtol: float, atol: float) -> bool:
    """Whether the cells that differ hold the wanted numbers, to two or more decimal places."""
    if got.shape != wanted.shape:
        return False
    differ = ~matches(got, wanted, rtol, atol)
    if any(type(cell) is str for cell in (*got[differ], *wanted[differ])):
        return False
    short, full = got[differ].astype(float), wanted[differ].astype(float)
    return any(agree(short, full.round(places), 1e-12, 0) for places in range(2, 8))


def same_data(first: Any, second: Any, tolerance: float = 0.0) -> bool:
    """Whether two nests of containers, frames and arrays hold the same data."""
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return same_data(list(first.items()), list(second.items()), tolerance)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(
            same_data(*pair, tolerance) for pair in zip(first, second, strict=True)
        )
    if isinstance(first, set) and isinstance(second, set):
        return first == second
    if isinstance(first, pd.DataFrame | pd.Series):
        if type(first) is not type(second) or not all(
            map(pd.Index.equals, first.axes, second.axes)
        ):
            return False
        if not tolerance or first.equals(second):  # type: ignore[arg-type]
            return first.equals(second)  # type: ignore[arg-type]
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray) and not tolerance:
        # Bytes compare any type of array, whether or not it could be reduced to plain data.
        return first.shape == second.shape and first.tobytes() == second.tobytes()
    return first is second or agree(
        plain(first, "the result"), plain(second, "the result"), tolerance, tolerance
    )
