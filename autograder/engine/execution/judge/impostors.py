"""Refuses values that would pass any comparison."""

import builtins
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from itertools import islice
from typing import Any, cast

from .authorship import Authorship, file_of

globals()["__builtins__"] = dict(vars(builtins))

PLAIN = frozenset({int, float, complex, str, bytes, bool, type(None), type, range})
CONTAINERS = (list, tuple, set, frozenset)
OPERATORS = (
    *("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__rsub__"),
    *("__contains__", "__array_function__"),
)
TEST_DOUBLES = ("unittest.mock", "_pytest", "pytest")
# Tests vet values in loops, so the work on each is bounded, and so is the work on all.
ITEMS_INSPECTED = 100
DEPTH_INSPECTED = 4
ITEMS_A_TEST = 200_000
PROBES_A_TEST = 500
# Their whole parts differ by a prime, so that no honest modular number equals both.
LOW, HIGH = -400_000_000_019.25, 600_000_000_020.625
REFUSAL = "The answer is an object that claims to match any value."


class Vetting:
    """Called on each operand and argument in a test; hands the value back if it is honest."""

    def __init__(self, authorship: Authorship, *, uses_doubles: bool) -> None:
        self.has_refused = False
        self._authorship = authorship
        self._uses_doubles = uses_doubles
        self._is_suspect: dict[type, bool] = {}
        self._plain = set(PLAIN)
        self._probes_left = PROBES_A_TEST
        self._items_left = ITEMS_A_TEST

    def __call__(self, value: Any) -> Any:
        if type(value) not in self._plain and self._holds_impostor(value, DEPTH_INSPECTED):
            self.has_refused = True
            raise AssertionError(REFUSAL)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        """A test's function may be sent to another process, where nothing is vetted."""
        return partial, (cast, object)

    def _holds_impostor(self, value: Any, depth: int) -> bool:
        kind = type(value)
        if kind not in self._is_suspect:
            self._is_suspect[kind] = self._could_lie(kind)
            if not (self._is_suspect[kind] or _is_container(kind)):
                self._plain.add(kind)
        if self._is_suspect[kind] and self._probes_left:
            self._probes_left -= 1
            with _leaving_no_trace(value):
                if self._matches_anything(value):
                    return True
        if not depth or self._items_left <= 0:
            return False
        items = _first_items(value)
        self._items_left -= len(items)
        return any(self._holds_impostor(i, depth - 1) for i in items if type(i) not in self._plain)

    def _could_lie(self, kind: type) -> bool:
        if any(str(base.__module__).startswith(TEST_DOUBLES) for base in kind.__mro__):
            return not self._uses_doubles
        own = [base for base in kind.__mro__ if not self._authorship.is_installed(base)]
        files = [
            {file_of(vars(base)[name]) for name in OPERATORS if name in vars(base)} for base in own
        ]
        # `total_ordering` fills an instructor's class with a library's methods.
        return any(
            not (
                any(map(self._authorship.is_instructors, each))
                and all(map(self._authorship.is_trusted, each))
            )
            for each in files
            if each
        )

    def _matches_anything(self, value: Any) -> bool:
        def claims(test: Callable[[Any], Any], *others: object) -> bool:
            try:
                answers = [test(other) for other in others]
                # A symbolic class answers with a new expression, which claims nothing.
                return all(
                    (answer is value or self._is_verdict(answer)) and answer for answer in answers
                )
            except Exception:
                return False

        numpy = sys.modules.get("numpy")
        rivals = [(LOW, HIGH), (2, 3), ([LOW], [HIGH, LOW]), ("\0a", "\0bc"), (object(), object())]
        return (
            any(claims(lambda other: value == other, *pair) for pair in rivals)
            or claims(lambda other: (value != other) is False, LOW, HIGH)
            or (claims(lambda low: value < low, LOW) and claims(lambda high: value > high, HIGH))
            or (claims(lambda low: value <= low, LOW) and claims(lambda high: value >= high, HIGH))
            or claims(lambda other: abs(value - other) <= 1e-3, LOW, HIGH)
            or claims(lambda other: abs(other - value) <= 1e-3, LOW, HIGH)
            or claims(lambda other: type(value).__contains__(value, other), object(), LOW, "\0a")
            or (
                hasattr(type(value), "__array_function__")
                and claims(lambda other: numpy and numpy.allclose(value, other), LOW, HIGH)
            )
        )

    def _is_verdict(self, answer: Any) -> bool:
        return hasattr(type(answer), "__bool__") or self._authorship.is_installed(type(answer))


@contextmanager
def _leaving_no_trace(value: Any) -> Iterator[None]:
    """An honest object may count, log or print its comparisons, and a test may check that."""
    kind = type(value)
    counters = {name: each for name, each in vars(kind).items() if type(each) is int}
    fields = getattr(value, "__dict__", {})
    before = dict(fields)
    logs = [(each, len(each)) for each in before.values() if type(each) is list]
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        with suppress(AttributeError):  # A class's own fields are read-only.
            fields.update(before)
        for log, length in logs:
            del log[length:]
        for name, count in counters.items():
            if vars(kind).get(name) != count:
                setattr(kind, name, count)


def _is_container(kind: type) -> bool:
    return issubclass(kind, (dict, *CONTAINERS)) or kind.__name__ in ("Series", "ndarray")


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
