"""Run a student's code, and turn whatever goes wrong into a short diagnosis."""

import io
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from course_utils.checks._failure import CheckFailed, show
from course_utils.checks._plain import same_data
from course_utils.checks._slips import Slip, slip

_latest_call: ContextVar[Callable[[], str] | None] = ContextVar("latest_call", default=None)

_LOCALS = re.compile(r"\w+\.<locals>\.")


class NotStarted(CheckFailed):
    """The answer is still the stub that was handed out."""

    def __init__(
        self,
        hint: str = "Not started yet: replace the line `raise NotImplementedError()` with your "
        "answer.",
    ) -> None:
        super().__init__(hint)


@contextmanager
def question(name: str, *, hidden: bool = False) -> Iterator[None]:
    """Hold the checks of one answer, so that any failure reads as a diagnosis.

    Warnings go to standard output, because nbgrader gives no marks to a cell that writes to
    standard error. With ``hidden=True`` nothing is printed at all, so an answer that prints its
    arguments cannot reveal them.
    """
    output = io.StringIO() if hidden else sys.stdout
    with diagnosing(name), redirect_stdout(output), redirect_stderr(output):
        yield
    print(f"{name}: the visible checks pass.", file=output)


@contextmanager
def diagnosing(name: str) -> Iterator[None]:
    """Turn any error into a `CheckFailed` that names the answer and its latest call."""
    token = _latest_call.set(None)
    try:
        yield
    except Exception as error:
        failure = error if isinstance(error, CheckFailed) else _diagnose(error)
        if not isinstance(failure, NotStarted):
            failure.headline = f"{name} is not right yet."
            if describe_call := _latest_call.get():
                failure.facts = {"call": describe_call(), **failure.facts}
        raise failure from None
    finally:
        _latest_call.reset(token)


def on(name: str, *, hidden: bool = False) -> Callable[[Callable[[], object]], None]:
    """Run the decorated function at once, inside `question`.

    Its variables are local, so they neither overwrite the student's names nor leave a hidden
    input behind for a later cell to print.
    """

    def run(checks: Callable[[], object]) -> None:
        with question(name, hidden=hidden):
            checks()

    return run


@contextmanager
def case(description: str) -> Iterator[None]:
    """Add the kind of input, such as "an empty table", to the hint of any failure inside."""
    try:
        yield
    except NotStarted:
        raise
    except CheckFailed as failure:
        failure.hint += f" The case that fails: {description}."
        raise


@contextmanager
def your_answers() -> Iterator[None]:
    """Hold an unmarked cell that puts answers to work: run too early, it says so in one line."""
    try:
        yield
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        raise NotStarted(f"This cell will run once you have written {name}.") from None
    except NameError as error:
        # Past this generator's frame and the cell's, the name is a slip inside an answer.
        if len(traceback.extract_tb(error.__traceback__)) > 2:
            raise
        raise NotStarted(f"This cell needs {error.name}: run the cells above it first.") from None


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call an answer on copies of the data, and return its result (a generator's as a list).

    The check fails if the answer raises, returns nothing or changes the data that it was given.
    """
    return _call(function, args, kwargs, needs_result=True)


def draw(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """Like `call`, for an answer that draws on an Axes and need not return anything."""
    _call(function, args, kwargs, needs_result=False)


def _call(function: Callable[..., Any], args: tuple, kwargs: dict, needs_result: bool) -> Any:
    name = getattr(function, "__name__", "your answer")
    _latest_call.set(lambda: _describe_call(name, args, kwargs))
    lent_args, lent_kwargs = _copy_data(args), _copy_data(kwargs)
    try:
        result = function(*lent_args, **lent_kwargs)
        if isinstance(result, Iterator):
            result = list(result)
    # A CheckFailed raised by the answer is caught too: its hint could carry a hidden input.
    except (Exception, SystemExit) as error:
        raise _diagnose(error, function) from None
    lent = {**dict(enumerate(lent_args, start=1)), **lent_kwargs}
    for key, original in {**dict(enumerate(args, start=1)), **kwargs}.items():
        if not same_data(original, lent[key]):
            slip(
                Slip.CHANGES_DATA,
                got=f"argument {key} became {show(lent[key])}",
                wanted=f"{show(original)}, unchanged",
            )
    if result is None and needs_result:
        raise CheckFailed(
            "The function returns nothing. End it with return; print only displays a value.",
            got="None",
        )
    return result


def _copy_data(value: Any) -> Any:
    """Copy the data in a value. Models, functions and Axes are lent as they are."""
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | set):
        return value.copy()
    if type(value) is dict:
        return {key: _copy_data(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_copy_data, value))
    return value


def _describe_call(name: str, args: tuple, kwargs: dict) -> str:
    shown = [*map(show, args), *(f"{key}={show(value)}" for key, value in kwargs.items())]
    return f"{name}({', '.join(shown)})"


def _diagnose(error: BaseException, function: Any = None) -> CheckFailed:
    """Explain an exception from ``function`` or, without one, from the test's own lines."""
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, NotImplementedError):
        # The first two frames are those of `_call` and of the answer itself.
        if function is None or len(frames) <= 2:
            return NotStarted()
        return CheckFailed(
            "Your answer calls a function that still has the line `raise NotImplementedError()`. "
            "Finish that one first.",
            calls=frames[-1].name,
        )
    facts = {"raised": f"{type(error).__name__}: {_LOCALS.sub('', str(error))[:600]}"}
    home = getattr(getattr(function, "__code__", None), "co_filename", None)
    if own := [frame for frame in frames if frame.filename == home]:
        # A comprehension has a frame of its own, with a name that the student never wrote.
        name = next((f.name for f in reversed(own) if f.name.isidentifier()), "your answer")
        facts["where"] = f"line {own[-1].lineno} of {name}: {own[-1].line}"
    if isinstance(error, NameError):
        hint = (
            "A name is not defined. Check its spelling, keep the function's name as it was "
            "given, and run the set-up cell and your answer's cell first."
        )
    elif isinstance(error, NotFittedError):
        hint = "A model is used before it has been fitted. Call its fit method first."
    elif function is None:
        hint = "The result does not have the form that the question asks for."
    else:
        hint = "Your code raises an error on an input that the question allows."
    return CheckFailed(hint, **facts)
