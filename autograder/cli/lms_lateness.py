"""Commands that say when work is due, when it came in, and who has more time."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.base.wording import counted, duration
from autograder.cli.lms_options import PANEL, Assignment, Student
from autograder.cli.terminal import say

app = typer.Typer()
WHEN = "Such as '2026-10-05 23:59'."
OneOfMany = Annotated[str | None, typer.Argument(help="A student's id. Leave out with --from.")]
Table = Annotated[
    Path | None,
    typer.Option("--from", metavar="FILE", help="A table of students and times, as CSV or .xlsx."),
]
TimeColumn = Annotated[str, typer.Option(help="With --from: the heading of the times.")]


@app.command(rich_help_panel=PANEL)
def due(
    assignment: Assignment,
    when: Annotated[str | None, typer.Argument(help=f"{WHEN} Leave out to see the date.")] = None,
    timezone: Annotated[str, typer.Option(help="Such as America/New_York. It is remembered.")] = "",
    penalty: Annotated[
        float | None,
        typer.Option(metavar="PERCENT_A_DAY", help="The share of the score lost each day begun."),
    ] = None,
    grace: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="Work this late is still on time.")
    ] = None,
) -> None:
    """Set the due date, the grace period and the late penalty."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.store.changes import describe_due, set_due
    from autograder.store.course import Course

    course = Course.open()
    if timezone or (when, penalty, grace) != (None, None, None):
        set_due(course, assignment, when, timezone, penalty, grace)
    say(describe_due(course, assignment))
    say_after_change(course, assignment)


@app.command(rich_help_panel=PANEL)
def extend(
    assignment: Assignment,
    student: OneOfMany = None,
    days: Annotated[float | None, typer.Option(help="Days after the due date.")] = None,
    hours: Annotated[float | None, typer.Option(help="Hours after the due date.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help=WHEN)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the extension back.")] = False,
    table: Table = None,
    column: TimeColumn = "",
) -> None:
    """Give more time for one assignment, in place of any earlier extension."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.lms.schedules import read_times
    from autograder.store.changes import extend
    from autograder.store.course import Course

    length = _hours(days, hours)
    ways = sum([length is not None, until is not None, clear, table is not None])
    if ways != 1 or bool(student) == bool(table):
        raise CourseError(
            "Give a student with a length (--days, --hours), --until WHEN or --clear, "
            "or give --from FILE."
        )
    course = Course.open()
    if table:
        dates = extend(course, assignment, read_times(course, assignment, table, column))
    else:
        dates = extend(
            course, assignment, {student or "": (length or 0) if until is None else until}
        )
    for whose, date in dates.items():
        say(f"For {whose}, {assignment} is due {date}.")
    say_after_change(course, assignment, dates)


@app.command(rich_help_panel=PANEL)
def handed_in(
    assignment: Assignment,
    student: OneOfMany = None,
    when: Annotated[str | None, typer.Argument(help=WHEN)] = None,
    table: Table = None,
    column: TimeColumn = "",
) -> None:
    """Say when work came in, where the LMS's download does not."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.lms.schedules import read_times
    from autograder.store.changes import set_handed_in
    from autograder.store.course import Course

    course = Course.open()
    if table and not student:
        times = read_times(course, assignment, table, column)
    elif student and when is not None and not table:
        times = {student: when}
    else:
        raise CourseError("Give a student and a time, or --from FILE.")
    for whose, time in set_handed_in(course, assignment, times).items():
        say(f"{whose} handed in {assignment} {time}.")
    say_after_change(course, assignment, times)


@app.command(rich_help_panel=PANEL)
def excuse(
    assignment: Assignment,
    student: Student,
    clear: Annotated[bool, typer.Option("--clear", help="Take the excusal back.")] = False,
) -> None:
    """Excuse a student from an assignment, so that it does not count for them."""
    from autograder.cli.lms_summaries import say_after_change
    from autograder.store.changes import excuse
    from autograder.store.course import Course

    excuse(course := Course.open(), assignment, student, is_excused=not clear)
    say(f"{student} is {'no longer ' * clear}excused from {assignment}.")
    say_after_change(course, assignment, [student])


@app.command(rich_help_panel=PANEL)
def allow(
    student: Annotated[str | None, typer.Argument(help="Leave out for the whole class.")] = None,
    days: Annotated[float | None, typer.Option(help="Days added to each due date.")] = None,
    hours: Annotated[float | None, typer.Option(help="Hours added to each due date.")] = None,
    late_days: Annotated[
        int | None,
        typer.Option(metavar="N", help="Days of lateness in the term that cost nothing."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take these back.")] = False,
) -> None:
    """Give a standing extension or free late days, for the whole term."""
    from autograder.store.allowances import read_allowances
    from autograder.store.changes import allow
    from autograder.store.course import Course

    course, length = Course.open(), _hours(days, hours)
    if clear or (length, late_days) != (None, None):
        allow(course, student, hours=length, late_days=late_days, clear=clear)
    allowances = read_allowances(course)
    say(f"Each student has {counted(allowances.late_days, 'free late day')} for the term.")
    for whose, count in sorted(allowances.own_late_days.items()):
        say(f"{whose} has {counted(count, 'free late day')} instead.")
    for whose, seconds in sorted(allowances.extensions.items()):
        say(f"{whose} has {duration(seconds)} more for every assignment.")
    say("Next: course export, for the term's scores")


def _hours(days: float | None, hours: float | None) -> float | None:
    return None if days is None and hours is None else 24 * (days or 0) + (hours or 0)
