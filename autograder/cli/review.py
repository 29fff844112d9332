"""The command that lists doubts and settles them."""

import getpass
import json
from collections import defaultdict
from collections.abc import Sequence
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.base.errors import CourseError
from autograder.base.wording import counted
from autograder.cli.terminal import say
from autograder.store.standing import tally

if TYPE_CHECKING:
    from autograder.store.doubts import Cause, Doubt

app = typer.Typer()
WHICH = "A student, a cause's name as listed, or `all`."


@app.command(rich_help_panel="For instructors")
def review(
    assignment: Annotated[str, typer.Argument(help="A folder's name in source/.")],
    accept: Annotated[
        list[str] | None, typer.Option(metavar="WHICH", help=f"Let the scores stand. {WHICH}")
    ] = None,
    reopen: Annotated[
        list[str] | None, typer.Option(metavar="WHICH", help=f"Undo --accept. {WHICH}")
    ] = None,
    student: Annotated[str | None, typer.Option(help="Only this student's doubts.")] = None,
    form: Annotated[
        Literal["text", "json"], typer.Option("--format", help="JSON for a program.")
    ] = "text",
) -> None:
    """List the doubts that keep scores provisional, and settle them."""
    from autograder.store import doubts
    from autograder.store.course import Course
    from autograder.store.standings import load_standings

    course, assignment, is_json = Course.open(), assignment.rstrip("/"), form == "json"
    everyone = load_standings(course, assignment)
    if student and student not in {standing.student for standing in everyone}:
        raise CourseError(f"There is no student {student!r}.")
    chosen = [standing for standing in everyone if student in (None, standing.student)]
    to_accept = {which: _named(doubts.open_doubts(chosen), which, "open") for which in accept or []}
    to_reopen = [_named(doubts.accepted_doubts(chosen), w, "accepted") for w in reopen or []]
    for which, named in to_accept.items():
        for_all = not student and which != named[0].standing.student
        doubts.accept(course, assignment, named, getpass.getuser(), for_all=for_all)
        say(f"Accepted {which} for {_students(named)}.", err=is_json)
    for named in to_reopen:
        doubts.reopen(course, assignment, named)
        say(f"Reopened for {_students(named)}.", err=is_json)
    if accept or reopen:
        everyone = load_standings(course, assignment)

    causes = doubts.open_doubts(s for s in everyone if student in (None, s.student))
    if is_json:
        typer.echo(json.dumps(list(map(_as_json, causes)), indent=1))
        return
    for cause in causes:
        _show(assignment, cause)
    say(f"{counted(len(causes), 'cause')} of doubt. The class: {tally(everyone)}.")
    if any(standing.status == "held" for standing in everyone):
        say(f"Held work has no score yet. `course report {assignment}` says what it needs.")
    if not causes:
        step = "mark" if any(standing.unmarked for standing in everyone) else "feedback"
        say(f"Next: course {step} {assignment}")


def _named(causes: Sequence["Cause"], which: str, state: str) -> list["Doubt"]:
    everything = [(cause.name, doubt) for cause in causes for doubt in cause.doubts]
    named = [doubt for _, doubt in everything if doubt.standing.student == which] or [
        doubt for name, doubt in everything if which in ("all", name, name.partition("@")[0])
    ]
    if not named:
        known = ", ".join(cause.name for cause in causes) or "none"
        raise CourseError(f"{which!r} names no {state} doubt. The {state} causes are: {known}.")
    return named


def _students(doubts: Sequence["Doubt"]) -> str:
    return counted(len({doubt.standing.student for doubt in doubts}), "student")


def _show(assignment: str, cause: "Cause") -> None:
    alike = defaultdict(list)
    for doubt in cause.doubts:
        alike[doubt.standing.told(doubt.note), doubt.points].append(doubt.standing.student)
    say(f"{cause.heading} ({counted(len(cause.students), 'student')})")
    for (words, points), students in alike.items():
        say(f"  {words}" + f" At stake: {counted(points, 'point')}." * bool(points))
        say(f"    {', '.join(students)}")
    say(f"  {cause.way_out}")
    command = f"course review {quote(assignment)} --accept {quote(cause.name)}"
    say(f"  Or let the scores stand: {command}\n")


def _as_json(cause: "Cause") -> dict[str, object]:
    doubts = [
        {
            "student": doubt.standing.student,
            "cell": doubt.note.cell,
            "text": doubt.standing.told(doubt.note),
            "points": doubt.points,
            "stakes": doubt.note.stakes,
        }
        for doubt in cause.doubts
    ]
    return {
        "name": cause.name,
        "cause": cause.heading,
        "cell": cause.name.partition("@")[2],
        "students": cause.students,
        "points": max(doubt.points for doubt in cause.doubts),
        "way_out": cause.way_out,
        "doubts": doubts,
    }
