"""The error that every check raises, and how it reads."""

import inspect
import reprlib
from collections.abc import Mapping
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd

_LONGEST_VALUE = 400
_LABEL_WIDTH = 10
_WIDTH = 84  # nbgrader's Validate cuts longer lines short.
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = _BRIEF.maxlong = 100


class CheckFailed(AssertionError):
    """A check's verdict. ``str(error)`` is the whole diagnosis.

    Parameters
    ----------
    hint : str
        The likely mistake. It is all that a student sees of a hidden test, so it never holds an
        input, an expected value, or text that the student's code made.
    **facts : str
        The lines above the hint, such as ``got`` and ``wanted``.
    """

    def __init__(self, hint: str, **facts: str) -> None:
        super().__init__(hint)
        self.hint = hint
        self.facts = facts
        self.headline = ""

    def __str__(self) -> str:
        if not (self.headline or self.facts):
            return self.hint
        lines = [_labelled(*fact) for fact in {**self.facts, "hint": self.hint}.items()]
        return "\n".join([self.headline or "This is not right yet.", *lines])

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback; the cell still counts as failed."""
        indent = " " * (_LABEL_WIDTH + 2)
        lines = str(self).splitlines()
        return [part for line in lines for part in wrap(line, _WIDTH, subsequent_indent=indent)]


def _labelled(label: str, text: str) -> str:
    margin = f"  {label.capitalize()}:".ljust(_LABEL_WIDTH + 2)
    return margin + text.replace("\n", "\n" + " " * len(margin))


def show(value: Any, depth: int = 2) -> str:
    """A value in a few lines at most, whatever its size."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.7g}"
    if inspect.isroutine(value):
        return value.__name__
    if isinstance(value, pd.DataFrame):
        return f"<DataFrame of {len(value)} rows, {value.shape[1]} columns>"
    if isinstance(value, np.ndarray | pd.Series | pd.Index):
        if value.size > 40:
            return f"<{type(value).__name__} of shape {value.shape}>"
        return show(value.tolist(), depth)
    if not depth or not isinstance(value, Mapping | list | tuple):
        return _BRIEF.repr(value)
    if isinstance(value, Mapping):
        ends, items = "{}", [f"{show(key)}: {show(value[key], depth - 1)}" for key in value]
    else:
        ends = "()" if isinstance(value, tuple) else "[]"
        items = [show(item, depth - 1) for item in value[:_LONGEST_VALUE]]
    text = ", ".join(items)
    if len(text) > _LONGEST_VALUE:
        text = text[:_LONGEST_VALUE].rsplit(", ", 1)[0] + ", ..."
    return ends[0] + text + ends[1]


def require(condition: bool | np.bool_, hint: str, **facts: Any) -> None:
    """Check a property of your own. Facts, such as ``got=`` and ``wanted=``, precede the hint.

    Examples
    --------
    >>> from course_utils import checks
    >>> try:
    ...     checks.require(0.9 == 1, "The weights must sum to 1.", got=0.9, wanted=1)
    ... except checks.CheckFailed as failure:
    ...     print(failure)
    This is not right yet.
      Got:      0.9
      Wanted:   1
      Hint:     The weights must sum to 1.
    """
    if not isinstance(condition, bool | np.bool_):
        raise TypeError(f"require needs True or False, not a {type(condition).__name__}.")
    if not condition:
        shown = {name: fact if type(fact) is str else show(fact) for name, fact in facts.items()}
        raise CheckFailed(hint, **shown)
