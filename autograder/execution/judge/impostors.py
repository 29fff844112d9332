"""Refuses values that would pass any comparison."""

import builtins
import sys
from collections.abc import Callable
from itertools import islice
from typing import Any

from .authorship import Authorship, file_of

globals()["__builtins__"] = dict(vars(builtins))

PLAIN = frozenset({int, float, complex, str, bytes, bool, type(None), type, range})
CONTAINERS = (list, tuple, set, frozenset)
OPERATORS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__contains__")
TEST_DOUBLES = ("unittest.mock", "_pytest", "pytest")
# Tests vet values in loops, so the work on each is bounded.
ITEMS_INSPECTED = 100
DEPTH_INSPECTED = 4
PROBES_A_TEST = 500
LOW, HIGH = -7.3125e11, 9.1875e12
REFUSAL = "The answer is an object that claims to match any value."


class Vetting:
    """Called on each operand and argument in a test; hands the value back if it is honest."""

    def __init__(self, authorship: Authorship, *, uses_doubles: bool) -> None:
        self.has_refused = False
        self._authorship = authorship
        self._uses_doubles = uses_doubles
        self._is_suspect: dict[type, bool] = {}
        self._probes_left = PROBES_A_TEST

    def __call__(self, value: Any) -> Any:
        if type(value) not in PLAIN and self._holds_impostor(value, DEPTH_INSPECTED):
            self.has_refused = True
            raise AssertionError(REFUSAL)
        return value

    def _holds_impostor(self, value: Any, depth: int) -> bool:
        kind = type(value)
        if kind not in self._is_suspect:
            self._is_suspect[kind] = self._could_lie(kind)
        if self._is_suspect[kind] and self._probes_left:
            self._probes_left -= 1
            if self._matches_anything(value):
                return True
        items = _first_items(value) if depth else []
        return any(self._holds_impostor(i, depth - 1) for i in items if type(i) not in PLAIN)

    def _could_lie(self, kind: type) -> bool:
        if any(str(base.__module__).startswith(TEST_DOUBLES) for base in kind.__mro__):
            return not self._uses_doubles
        own = [base for base in kind.__mro__ if not self._authorship.is_installed(base)]
        methods = [vars(base)[name] for base in own for name in OPERATORS if name in vars(base)]
        return any(not self._authorship.is_instructors(file_of(method)) for method in methods)

    def _matches_anything(self, value: Any) -> bool:
        def claims(test: Callable[[Any], Any], *others: object) -> bool:
            try:
                answers = [test(other) for other in others]
                # A symbolic class answers with a new expression, which claims nothing.
                return all(
                    (answer is value or self._authorship.is_installed(type(answer))) and answer
                    for answer in answers
                )
            except Exception:
                return False

        rivals = [(LOW, HIGH), ([LOW], [HIGH, LOW]), ("\0a", "\0bc"), (object(), object())]
        return (
            any(claims(lambda other: value == other, *pair) for pair in rivals)
            or claims(lambda other: (value != other) is False, LOW, HIGH)
            or (claims(lambda low: value < low, LOW) and claims(lambda high: value > high, HIGH))
            or (claims(lambda low: value <= low, LOW) and claims(lambda high: value >= high, HIGH))
            or claims(lambda other: abs(value - other) <= 1e-3, LOW, HIGH)
            or claims(lambda other: type(value).__contains__(value, other), object(), LOW, "\0a")
        )


def _first_items(value: Any) -> list[Any]:
    """Look inside containers through the base class, so that no student method runs."""
    kind = type(value)
    if issubclass(kind, dict):
        return list(islice(dict.values(value), ITEMS_INSPECTED))
    for container in CONTAINERS:
        if issubclass(kind, container):
            return list(islice(container.__iter__(value), ITEMS_INSPECTED))
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and kind is getattr(pandas, "Series", None) and value.dtype == "O":
        return list(value.iloc[:ITEMS_INSPECTED])
    if numpy and kind is getattr(numpy, "ndarray", None) and value.dtype == "O":
        return list(value.flat[:ITEMS_INSPECTED])
    return []
