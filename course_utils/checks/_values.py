"""Checks on numbers, labels and the containers that hold them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checks._failure import CheckFailed, require, show
from course_utils.checks._plain import agree, is_rounded, matches, plain
from course_utils.checks._slips import Slip, slip

Mistakes = Mapping[str, Any] | None
RTOL, ATOL = 1e-5, 1e-8
DEFAULT_HINT = "Work through the question's example by hand, and compare each step with your code."


def close(
    got: Any,
    wanted: Any,
    hint: str = DEFAULT_HINT,
    *,
    what: str = "the result",
    mistakes: Mistakes = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Check a number, or an array, list or Series of them, within a tolerance. NaN matches NaN.

    Parameters
    ----------
    got, wanted
        The student's value and the right one. Their shapes must be the same.
    hint
        What to say when no known mistake explains the value.
    what
        The value's name in messages, such as ``"the variance"``.
    mistakes
        Maps a hint to the value that its mistake gives. The first one that fits is shown.
    rtol, atol
        A number passes within ``atol + rtol * abs(wanted)``.
    """
    _compare(numbers(got, what=what), plain(wanted, what), hint, what, mistakes, rtol, atol)


def equal(
    got: Any,
    wanted: Any,
    hint: str = DEFAULT_HINT,
    *,
    what: str = "the result",
    mistakes: Mistakes = None,
    any_order: bool = False,
) -> None:
    """Check labels, counts or row numbers exactly. Arguments are those of `close`.

    With ``any_order`` the items, or the rows of a table, may come in any order, or as a set.
    Repeats still count.
    """

    def prepare(value: Any) -> np.ndarray:
        if not any_order:
            return plain(value, what)
        items = plain(list(value) if isinstance(value, set | frozenset) else value, what)
        return (
            items[sorted(range(len(items)), key=lambda i: _rank(items[i]))] if items.ndim else items
        )

    known = {mistake: prepare(value) for mistake, value in (mistakes or {}).items()}
    _compare(prepare(got), prepare(wanted), hint, what, known, 0, 0)
    # That comparison is in floats, which cannot tell very large integers apart.
    if type(wanted) is int and abs(wanted) >= 2**53:
        require(
            isinstance(got, int | np.integer) and int(got) == wanted,
            "The last digits are off. Python's integers keep them all; floats do not.",
            got=got,
            wanted=wanted,
        )


def _rank(item: Any) -> list[tuple[bool, Any]]:
    return [(isinstance(cell, str), cell) for cell in np.ravel(item)]


def _compare(
    got: np.ndarray,
    wanted: np.ndarray,
    hint: str,
    what: str,
    mistakes: Mistakes,
    rtol: float,
    atol: float,
) -> None:
    if agree(got, wanted, rtol, atol):
        return
    facts = {"got": f"{show(got)} for {what}", "wanted": show(wanted)}
    if (rtol or atol) and is_rounded(got, wanted, rtol, atol):
        slip(Slip.ROUNDS, **facts)
        return
    if got.shape != wanted.shape:
        facts["shape"] = f"{got.shape}, not {wanted.shape}"
        if got.ndim != wanted.ndim or hint == DEFAULT_HINT:
            hint = _shape_hint(what)
    elif got.size > 4:
        wrong = np.argwhere(~matches(got, wanted, rtol, atol))
        first = tuple(wrong[0])
        facts["where"] = (
            f"{len(wrong)} of {got.size} differ; at {wrong[0].tolist()} you have "
            f"{show(got[first])}, not {show(wanted[first])}"
        )
    known = {**(mistakes or {})}
    if wanted.ndim == 2:
        known[f"The rows and columns of {what} are swapped."] = wanted.T
    fitting = (text for text, value in known.items() if agree(got, plain(value, what), rtol, atol))
    raise CheckFailed(next(fitting, hint), **facts)


def _shape_hint(what: str) -> str:
    return f"Check the shape of {what}: is an axis or an item missing, or one too many?"


def numbers(
    got: Any, shape: tuple[int | None, ...] | None = None, *, what: str = "the result"
) -> np.ndarray:
    """The answer as a float array, for checks of your own. ``None`` in a shape is any length."""
    array = plain(got, what)
    require(array.dtype != object, f"Return {what} as numbers, not as text.", got=array)
    if shape is not None:
        require(
            array.ndim == len(shape)
            and all(size in (None, found) for size, found in zip(shape, array.shape, strict=True)),
            _shape_hint(what),
            got=f"shape {array.shape}",
            wanted=f"shape {shape}".replace("None", "any"),
        )
    return array


def flat(got: Any, *, what: str = "the result") -> np.ndarray:
    """The answer as a 1-D array. A dict's values in order will do, and so will one column or row.

    Examples
    --------
    >>> from course_utils import checks
    >>> checks.flat({"height": 0.5, "blood": 1}), checks.flat([[0.5], [1]])
    (array([0.5, 1. ]), array([0.5, 1. ]))
    """
    array = plain(got.values() if isinstance(got, Mapping) else got, what)
    return array.ravel() if array.ndim == 2 and 1 in array.shape else array


def indices(got: Any, n: int, *, what: str = "the rows") -> np.ndarray:
    """The answer, which may be a set, as an array of row numbers, each from 0 to ``n - 1``."""
    if isinstance(got, set | frozenset):
        got = list(got)
    rows = numbers(got, (None,), what=what)
    require(
        np.isin(rows, np.arange(n)).all() and not (len(rows) and np.asarray(got).dtype == bool),
        f"Give {what} as row numbers, from 0 to one less than the number of rows.",
        got=got,
        wanted=f"whole numbers from 0 to {n - 1}",
    )
    return rows.astype(int)


def parts(got: Any, *names: str) -> tuple[Any, ...]:
    """Unpack an answer that returns several things, such as ``parts(got, "bias", "variance")``."""
    is_array = isinstance(got, np.ndarray | pd.Series) and got.ndim > 0
    if not ((is_array or isinstance(got, tuple | list)) and len(got) == len(names)):
        hint = f"Return {len(names)} things, in this order: {', '.join(names)}."
        raise CheckFailed(hint, got=show(got))
    return tuple(got)


def entry(got: Any, key: Hashable) -> Any:
    """One value of a dict, Series or DataFrame, so that each key can be a part of its own."""
    _require_dict(got, [key])
    hint = "A key that the question asks for is missing. Check its spelling and its capitals."
    require(key in got, hint, got=f"the keys {show(list(got.keys()))}", wanted=show(key))
    return got[key]


def _require_dict(got: Any, keys: list[Hashable]) -> None:
    require(
        isinstance(got, Mapping | pd.Series | pd.DataFrame),
        "Return a dict.",
        got=f"a {type(got).__name__}",
        wanted=f"a dict with the keys {show(keys)}",
    )


def entries(got: Any, keys: Iterable[Hashable]) -> dict[Any, Any]:
    """The answer as a dict with exactly these keys. A Series, or a DataFrame's columns, will do."""
    keys = list(keys)
    _require_dict(got, keys)
    hint = "The result needs exactly the keys that the question asks for."
    found = list(got.keys())
    require(len(found) == len(keys), hint, got=f"the keys {show(found)}", wanted=keys)
    equal(found, keys, hint, what="the keys", any_order=True)
    return {key: got[key] for key in keys}
