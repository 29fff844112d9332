"""Commands that take work from an LMS and give grades back."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.cli import lms_canvas, lms_lateness
from autograder.cli.lms_options import PANEL, Assignment, Force, Scale, Student, choose, folder_name
from autograder.cli.terminal import say

app = typer.Typer()
app.add_typer(lms_lateness.app)
app.add_typer(lms_canvas.app)


class Format(StrEnum):
    csv = "csv"
    json = "json"


@app.command(rich_help_panel=PANEL)
def collect(
    assignment: Assignment,
    download: Annotated[Path, typer.Argument(help="The LMS's zip, or a folder.")],
    roster: Annotated[
        Path | None,
        typer.Option(help="A class list or the LMS's grade file, as CSV or .xlsx."),
    ] = None,
    timezone: Annotated[
        str, typer.Option(help="The zone of the download's times, such as Europe/Lisbon.")
    ] = "",
    groups: Annotated[
        bool | None,
        typer.Option(
            help="Whether the roster's groups share their work. By default, the work tells."
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Take a download from Canvas, Moodle, Blackboard or Brightspace into submitted/."""
    from autograder.cli.lms_summaries import say_collection
    from autograder.lms.collect import collect
    from autograder.lms.intake import Options
    from autograder.store.course import Course

    course = Course.open()
    found = collect(course, assignment, download, roster, Options(timezone, groups, force))
    say_collection(course, assignment, found)
    say(f"Next: course grade {assignment}")


@app.command(rich_help_panel=PANEL)
def score(
    assignment: Assignment,
    student: Student,
    points: Annotated[float | None, typer.Argument(help="Final: no penalty is taken off.")] = None,
    comment: Annotated[str | None, typer.Option(help="For the student's feedback.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the score back.")] = False,
) -> None:
    """Give held, missing or provisional work a score."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.store.changes import clear_score, give_score
    from autograder.store.course import Course

    if (points is None) != clear:
        raise CourseError("Give either POINTS or --clear.")
    course = Course.open()
    if points is None:
        say(f"Dropped the score of {clear_score(course, assignment, student):g} that you gave.")
    else:
        give_score(course, assignment, student, points, comment)
    say_after_change(course, assignment, [student])


@app.command(rich_help_panel=PANEL)
def export(
    assignment: Annotated[
        str | None,
        typer.Argument(help="Leave out for the whole term, a row a student.", callback=folder_name),
    ] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="CSV, unless FILE ends in .json.")
    ] = None,
    lms_file: Annotated[
        Path | None,
        typer.Option("--fill", metavar="LMS_FILE", help="The grade file that your LMS exported."),
    ] = None,
    column: Annotated[
        str, typer.Option(help="With --fill: the heading to fill under. It is remembered.")
    ] = "",
    out_of: Annotated[
        float | None,
        typer.Option(metavar="POINTS", help="With --fill: the maximum, if the file has none."),
    ] = None,
    scale: Scale = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="In place of printing.")
    ] = None,
) -> None:
    """Print the grades, or fill them into the file that your LMS exported."""
    from autograder.cli.lms_summaries import say_export, say_term
    from autograder.lms import formats
    from autograder.store.course import Course
    from autograder.store.standings import load_standings
    from autograder.store.term import load_term

    suffix = output.suffix.lower() if output else ""
    is_json = form is Format.json if form else suffix == ".json"
    if suffix == ".xlsx":
        raise CourseError("The grades are written as CSV. Name a file that ends in .csv.")
    if lms_file and (is_json or not assignment):
        raise CourseError("--fill takes one assignment, and writes the LMS's own CSV, not JSON.")
    if not lms_file and (column or scale or out_of is not None):
        raise CourseError("--column, --out-of and --scale go with --fill.")
    if out_of is not None and not 0 < out_of < float("inf"):
        raise CourseError("--out-of takes a number of points above 0.")
    course = Course.open()
    if not assignment:
        term = load_term(course)
        _write((formats.term_as_json if is_json else formats.term_as_csv)(term).encode(), output)
        say_term(term, output)
        return
    standings, filled = load_standings(course, assignment), None
    if lms_file:
        from autograder.lms.fill import Options, fill

        options = Options(column, out_of, scale, choose if sys.stdin.isatty() else None)
        filled = fill(course, assignment, standings, lms_file, options)
        _write(filled.content, output)
    else:
        _write((formats.as_json if is_json else formats.as_csv)(standings).encode(), output)
    say_export(assignment, standings, filled, output)


def _write(content: bytes, output: Path | None) -> None:
    from autograder.base.files import replace_file

    if output is None:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    elif output.exists() and not output.is_file():
        output.write_bytes(content)  # A pipe or a device must not be replaced.
    else:
        replace_file(output.resolve(), content)
