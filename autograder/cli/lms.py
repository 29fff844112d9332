"""Commands that take work from an LMS and give grades back."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.cli.terminal import say

app = typer.Typer()
PANEL = "For instructors"

Assignment = Annotated[
    str, typer.Argument(help="A folder's name in source/.", callback=lambda name: name.rstrip("/"))
]
Student = Annotated[str, typer.Argument(help="A student's id, as `course export` shows it.")]
WHEN = "Such as '2026-10-05 23:59'."


class Format(StrEnum):
    csv = "csv"
    json = "json"


@app.command(rich_help_panel=PANEL)
def collect(
    assignment: Assignment,
    download: Annotated[Path, typer.Argument(help="The LMS's zip, or a folder.")],
    roster: Annotated[
        Path | None, typer.Option(help="A class list, Canvas gradebook or Moodle worksheet (CSV).")
    ] = None,
    timezone: Annotated[
        str, typer.Option(help="The zone of the download's times, such as Europe/Lisbon.")
    ] = "",
) -> None:
    """Take a download from Canvas, Moodle, Blackboard or Brightspace into submitted/."""
    from autograder.cli.lms_summaries import say_collection
    from autograder.lms.collect import collect
    from autograder.store.course import Course
    from autograder.store.decisions import read_decisions

    course = Course.open()
    likely = read_decisions(course, assignment).timezone
    found = collect(course, assignment, download, roster, timezone=timezone, likely_timezone=likely)
    say_collection(course, assignment, found)
    say(f"Next: course grade {assignment}")


@app.command(rich_help_panel=PANEL)
def due(
    assignment: Assignment,
    when: Annotated[str | None, typer.Argument(help=f"{WHEN} Leave out to see the date.")] = None,
    timezone: Annotated[str, typer.Option(help="Such as America/New_York. It is remembered.")] = "",
    penalty: Annotated[
        float | None,
        typer.Option(metavar="PERCENT_A_DAY", help="The share of the score lost each day begun."),
    ] = None,
) -> None:
    """Set the due date and the late penalty."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.store.changes import describe_due, set_due
    from autograder.store.course import Course

    course = Course.open()
    if when is not None or timezone or penalty is not None:
        set_due(course, assignment, when, timezone, penalty)
    say(describe_due(course, assignment))
    say_after_change(course, assignment)


@app.command(rich_help_panel=PANEL)
def extend(
    assignment: Assignment,
    student: Student,
    days: Annotated[float | None, typer.Option(help="Days after the due date.")] = None,
    hours: Annotated[float | None, typer.Option(help="Hours after the due date.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help=WHEN)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the extension back.")] = False,
) -> None:
    """Give one student more time, in place of any earlier extension."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.store.changes import extend
    from autograder.store.course import Course

    if sum([days is not None or hours is not None, until is not None, clear]) != 1:
        raise CourseError("Give a length (--days, --hours), or --until WHEN, or --clear.")
    course = Course.open()
    date = extend(course, assignment, student, hours=24 * (days or 0) + (hours or 0), until=until)
    say(f"For {student}, {assignment} is due {date}.")
    say_after_change(course, assignment, student)


@app.command(rich_help_panel=PANEL)
def handed_in(
    assignment: Assignment, student: Student, when: Annotated[str, typer.Argument(help=WHEN)]
) -> None:
    """Say when work came in, where the LMS's download does not."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.store.changes import set_handed_in
    from autograder.store.course import Course

    course = Course.open()
    say(f"{student} handed in {assignment} {set_handed_in(course, assignment, student, when)}.")
    say_after_change(course, assignment, student)


@app.command(rich_help_panel=PANEL)
def score(
    assignment: Assignment,
    student: Student,
    points: Annotated[float | None, typer.Argument(help="Final: no penalty is taken off.")] = None,
    comment: Annotated[str | None, typer.Option(help="For the student's feedback.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the score back.")] = False,
) -> None:
    """Give held or missing work a score."""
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
    say_after_change(course, assignment, student)


@app.command(rich_help_panel=PANEL)
def export(
    assignment: Assignment,
    form: Annotated[
        Format | None, typer.Option("--format", help="CSV, unless FILE ends in .json.")
    ] = None,
    lms_file: Annotated[
        Path | None,
        typer.Option("--fill", metavar="LMS_FILE", help="A Canvas gradebook or Moodle worksheet."),
    ] = None,
    column: Annotated[str, typer.Option(help="With --fill: the heading to fill under.")] = "",
    scale: Annotated[
        bool, typer.Option("--scale", help="With --fill: convert to the LMS's maximum.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="In place of printing.")
    ] = None,
) -> None:
    """Print the grades, or fill them into the file that your LMS exported."""
    from autograder.base.files import replace_file
    from autograder.cli.lms_summaries import say_export
    from autograder.lms.fill import fill
    from autograder.lms.formats import as_csv, as_json
    from autograder.store.course import Course
    from autograder.store.standings import load_standings

    is_json = form is Format.json if form else bool(output and output.suffix.lower() == ".json")
    if lms_file and is_json:
        raise CourseError("--fill writes the LMS's own CSV, not JSON.")
    if not lms_file and (column or scale):
        raise CourseError("--column and --scale go with --fill.")
    course = Course.open()
    standings = load_standings(course, assignment)
    filled = None
    if lms_file:
        filled = fill(course, assignment, standings, lms_file, column=column, scale=scale)
    content = filled.content if filled else (as_json if is_json else as_csv)(standings).encode()
    if output is None:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    elif output.exists() and not output.is_file():
        output.write_bytes(content)  # A pipe or a device must not be replaced.
    else:
        replace_file(output.resolve(), content)
    say_export(assignment, standings, filled, output)
