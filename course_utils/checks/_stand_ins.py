"""Judge an answer on its own merits, by putting a right function in place of an earlier answer.

The answer was written for the student's own function, so it may count on that one's container or
extra arguments. It is therefore tried in up to three ways, and keeps its best score.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

Function = Callable[..., Any]
Way = Callable[[Function, Any, tuple, dict], Any]


def _reference(reference: Function, own: Any, args: tuple, kwargs: dict) -> Any:
    return reference(*args, **kwargs)


def _reference_in_own_form(reference: Function, own: Any, args: tuple, kwargs: dict) -> Any:
    form, result = type(own(*args, **kwargs)), reference(*args, **kwargs)
    return form(result) if form in (list, tuple, pd.Series) else result


def _own(reference: Function, own: Any, args: tuple, kwargs: dict) -> Any:
    return own(*args, **kwargs)


WAYS: tuple[Way, ...] = (_reference, _own, _reference_in_own_form)


@contextmanager
def replaced(reference: Function, replacement: Function) -> Iterator[Any]:
    """Rebind the reference's name in the notebook for a while. Yield what it was bound to."""
    namespace, name = reference.__globals__, reference.__name__
    own, was_bound = namespace.get(name), name in namespace
    namespace[name] = replacement
    try:
        yield own
    finally:
        namespace[name] = own
        if not was_bound:
            del namespace[name]
