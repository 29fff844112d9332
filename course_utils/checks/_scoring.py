"""Partial credit: a question in named parts, each with points of its own."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
)
from typing import Any, NamedTuple, Self

from course_utils.checks._calls import NotStarted, diagnosing
from course_utils.checks._failure import CheckFailed
from course_utils.checks._slips import Slip, noted_slips
from course_utils.checks._stand_ins import WAYS, Way, replaced

SLIP_COST = 0.25
"""The share of a question's points that each kind of slip costs."""


class Part(NamedTuple):
    """How one part went. A slip is a part of 0 points that earns less than 0."""

    name: str
    points: float
    earned: float
    failure: CheckFailed | None = None
    is_hidden: bool = False
    """Whether hidden lines ran before the failure, so that only its hint may be shown."""


class Score(float):
    """The points earned, which nbgrader reads as partial credit, and the parts behind them."""

    parts: tuple[Part, ...]

    def __new__(cls, parts: Sequence[Part]) -> Self:
        self = super().__new__(cls, round(max(0, sum(part.earned for part in parts)), 9))
        self.parts = tuple(parts)
        return self

    def __repr__(self) -> str:  # With its own, IPython's %precision cannot round the score.
        return repr(float(self))


class Parts:
    """One run of a question's checks, which are given this object as `part`."""

    def __init__(self, question: str, check: Callable[["Parts"], object], way: Way) -> None:
        self.has_hidden_lines = False
        self.has_stood_in = False
        self._question = question
        self._way = way
        self._parts: dict[str, Part] = {}
        self._needs: dict[str, str] = {}
        self._slips: dict[Slip, Part] = {}
        self._hidden_passes: list[bool] = []
        try:
            with ExitStack() as self._until_done, diagnosing(question):
                self._until_done.enter_context(redirect_stderr(sys.stdout))
                check(self)
        except CheckFailed as failure:  # Outside any part, so the cell fails as a whole.
            if self.has_hidden_lines:
                failure.facts = {}
            raise

    def __call__(
        self, name: str, points: float | None = None, *, hidden: bool = False, needs: str = ""
    ) -> AbstractContextManager[None]:
        """Hold the checks of one part. Name it again, without points, to add more checks."""
        if (points is None) != (name in self._parts):
            raise CheckFailed(f"Give the part {name!r} its points once, where it first appears.")
        if needs and needs not in self._parts:
            raise CheckFailed(f"The part {name!r} needs {needs!r}, which is not an earlier part.")
        if points is not None:
            self._parts[name] = Part(name, points, points)
        if needs:
            self._needs[name] = needs
        if hidden:
            self._hide()
        return self._checking(name, hidden)

    def stand_in(self, reference: Callable[..., Any]) -> None:
        """Let this function take the place of the earlier answer that has its name."""
        self._hide()

        def replacement(*args: Any, **kwargs: Any) -> Any:
            self.has_stood_in = True
            return self._way(reference, own, args, kwargs)

        own = self._until_done.enter_context(replaced(reference, replacement))

    def score(self) -> Score:
        parts = dict(self._parts)
        for name, part in parts.items():
            if part.failure:
                continue
            if name in self._needs and parts[self._needs[name]].failure:
                reason = f"This part counts once “{self._needs[name]}” is right."
            elif self._hidden_passes and not any(self._hidden_passes):
                reason = "The answer passes the visible checks, but none on other inputs."
            else:
                continue
            parts[name] = part._replace(earned=0, failure=CheckFailed(reason), is_hidden=True)
        cost = SLIP_COST * sum(part.points for part in parts.values())
        slips = [slip._replace(earned=-cost) for slip in self._slips.values()]
        return Score([*parts.values(), *slips])

    @contextmanager
    def _checking(self, name: str, hidden: bool) -> Iterator[None]:
        slips: dict[Slip, CheckFailed] = {}
        token, passes = noted_slips.set(slips), True
        try:
            with diagnosing(self._question):
                yield
        except CheckFailed as failure:
            passes, part = False, self._parts[name]
            if not part.failure:
                self._parts[name] = Part(name, part.points, 0, failure, self.has_hidden_lines)
        finally:
            noted_slips.reset(token)
        if hidden:
            self._hidden_passes.append(passes)
        for kind in Slip:
            if kind in slips and kind not in self._slips:
                # Made afresh, since an answer could put a hidden input in the hint that it is lent.
                slip = CheckFailed(kind.hint, **slips[kind].facts)
                slip.headline = f"{self._question} is not right yet."
                self._slips[kind] = Part(kind.title, 0, 0, slip, self.has_hidden_lines)

    def _hide(self) -> None:
        if not self.has_hidden_lines:
            self.has_hidden_lines = True
            self._until_done.enter_context(redirect_stdout(io.StringIO()))
            self._until_done.enter_context(redirect_stderr(io.StringIO()))


def score(name: str, check: Callable[[Parts], object]) -> Score | None:
    """Run ``check(part)`` and return the points that its parts earn. End the test cell with it.

    In a student's notebook, which has no hidden lines, it raises the first failure as `on` does.

    Examples
    --------
    >>> from course_utils import checks
    >>> def check_total(part):
    ...     with part("Several values", 2, hidden=True):
    ...         checks.close(checks.call(sum, [1, 2]), 3)
    ...     with part("No values", 1, hidden=True):
    ...         checks.close(checks.call(sum, []), float("nan"), "No values give NaN.")
    >>> checks.score("total", check_total)
    Several values: 2 of 2.
    No values: 0 of 1. No values give NaN.
    2.0
    """
    first = Parts(name, check, WAYS[0])
    best = first.score()
    if not first.has_hidden_lines and os.environ.get("NBGRADER_EXECUTION") != "autograde":
        for part in best.parts:
            if part.failure and not part.is_hidden:
                raise part.failure
        print(f"{name}: the visible checks pass.")
        return None
    for way in WAYS[1:] if first.has_stood_in else ():
        if any(part.failure for part in best.parts):
            best = max(best, Parts(name, check, way).score())
    if all(isinstance(part.failure, NotStarted) for part in best.parts):
        raise NotStarted
    for part in best.parts:
        earned = f"{part.earned:g} of {part.points:g}" if part.points else f"{part.earned:g}"
        print(f"{part.name}: {earned}. {part.failure.hint if part.failure else ''}".rstrip())
    return best
