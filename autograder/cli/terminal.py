"""Printing. Names and messages come from students, so control characters never reach the screen."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from autograder.base.errors import CourseError

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def run(app: typer.Typer) -> None:
    # jsonschema would spend a second building this optional IRI grammar, which notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    allow_any_character()
    try:
        app(prog_name="course")
    except (CourseError, OSError) as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)


def allow_any_character() -> None:
    """Write UTF-8 to files and pipes, where Windows would use a code page that lacks most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(text: str = "", *, err: bool = False) -> None:
    typer.echo(CONTROL.sub("?", text), err=err)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of the work done and the total, which draws a bar on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
