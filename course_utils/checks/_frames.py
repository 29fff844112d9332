"""Checks on tables."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils.checks._failure import CheckFailed, require, show
from course_utils.checks._plain import is_rounded, matches, plain
from course_utils.checks._slips import Slip, slip
from course_utils.checks._values import ATOL, DEFAULT_HINT, RTOL, Mistakes


def same_frame(
    got: Any,
    wanted: pd.DataFrame,
    hint: str = DEFAULT_HINT,
    *,
    mistakes: Mistakes = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Check a DataFrame cell by cell, matching rows and columns by name, in any order.

    Types may differ: 3 matches 3.0, and a category matches its text. The other arguments are
    those of `close`; each mistake's value is a DataFrame.
    """
    require(
        isinstance(got, pd.DataFrame),
        "Return a pandas DataFrame.",
        got=f"a {type(got).__name__}",
        wanted=f"a DataFrame with the columns {show(wanted.columns)}",
    )
    failure = _difference(got, wanted, hint, rtol, atol)
    if failure is None:
        return
    if failure.hint == Slip.ROUNDS.hint:
        slip(Slip.ROUNDS, **failure.facts)
        return
    known = {**(mistakes or {}), "The table's rows and columns are swapped.": wanted.T}
    for text, frame in known.items():
        if _difference(got, frame, hint, rtol, atol) is None:
            raise CheckFailed(text, **failure.facts)
    raise failure


def _difference(
    got: pd.DataFrame, wanted: pd.DataFrame, hint: str, rtol: float, atol: float
) -> CheckFailed | None:
    order = []
    for kind, found, names in zip(("row", "column"), got.axes, wanted.axes, strict=True):
        positions = _positions(found, names)
        if positions is None:
            return CheckFailed(
                f"The table does not have the {kind}s that the question asks for. Check their "
                "names, and that none is missing or left over.",
                got=f"the {kind}s {show(list(found))}",
                wanted=f"the {kind}s {show(list(names))}",
            )
        order.append(positions)
    cells, wanted_cells = plain(got, "the table")[np.ix_(*order)], plain(wanted, "the table")
    wrong = np.argwhere(~matches(cells, wanted_cells, rtol, atol))
    if not len(wrong):
        return None
    row, column = wrong[0]
    return CheckFailed(
        Slip.ROUNDS.hint if is_rounded(cells, wanted_cells, rtol, atol) else hint,
        got=f"{show(cells[row, column])} in row {show(wanted.index[row])}, "
        f"column {show(wanted.columns[column])}",
        wanted=show(wanted_cells[row, column]),
        where=f"{len(wrong)} of {cells.size} cells differ",
    )


def _positions(found: pd.Index, names: pd.Index) -> np.ndarray | None:
    """Where each wanted name stands among those found, or None if they are other names."""
    if found.equals(names):
        return np.arange(len(names))
    if len(found) != len(names) or not (found.is_unique and names.is_unique):
        return None
    positions = pd.Index(list(found)).get_indexer(pd.Index(list(names)))
    return None if (positions < 0).any() else positions
