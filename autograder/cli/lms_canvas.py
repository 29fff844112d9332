"""Commands that talk to Canvas."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.base.wording import counted
from autograder.cli.lms_options import PANEL, Assignment, Force, Scale
from autograder.cli.terminal import progress_bar, say
from autograder.lms.canvas_api import TOKEN_VARIABLE

if TYPE_CHECKING:
    from autograder.lms.canvas_api.plan import Change

app = typer.Typer()


def withhold_token(context: typer.Context) -> None:
    # Other commands start Jupyter and kernels, which may run a student's code.
    if context.invoked_subcommand not in ("pull", "push") and TOKEN_VARIABLE in os.environ:
        token = os.environ.pop(TOKEN_VARIABLE)
        context.call_on_close(lambda: os.environ.update({TOKEN_VARIABLE: token}))


@app.command(rich_help_panel=PANEL)
def pull(
    assignment: Assignment,
    canvas: Annotated[
        str,
        typer.Option(
            metavar="URL", help="The assignment's or the course's page in Canvas. It is remembered."
        ),
    ] = "",
    force: Force = False,
) -> None:
    """Fetch the roster, groups, due dates and work from Canvas."""
    from autograder.cli.lms_summaries import say_collection
    from autograder.lms.canvas_api.pull import pull
    from autograder.store.changes import describe_due
    from autograder.store.course import Course

    course = Course.open()
    with progress_bar("Fetching") as progress:
        pulled = pull(course, assignment, canvas, force=force, progress=progress)
    say(f"Pulled {pulled.title!r} from {pulled.url}")
    say_collection(course, assignment, pulled.collection)
    say(describe_due(course, assignment))
    if pulled.other_due:
        say(f"You set that date yourself. Canvas has {pulled.other_due}.")
    say(f"Next: course grade {assignment}")


@app.command(rich_help_panel=PANEL)
def push(
    assignment: Assignment,
    yes: Annotated[bool, typer.Option("--yes", help="Send without asking.")] = False,
    scale: Scale = False,
    overwrite: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Replace this student's grade, though set in Canvas."),
    ] = None,
) -> None:
    """Show what would change in Canvas, then send final scores and feedback pages."""
    from autograder.feedback import write_feedback
    from autograder.lms.canvas_api.push import Push
    from autograder.store.course import Course

    course = Course.open()
    pushing = Push(course, assignment, scale=scale, overwrite=overwrite or [])
    feedback = write_feedback(course, assignment)
    changes = pushing.plan(feedback.everyone, list(feedback.makers))
    say(f"To {pushing.remote.name!r} at {pushing.url}")
    for change in changes:
        if change.is_needed:
            say(f"  {change.student}: {change.words()}")
    _say_left(changes)
    if not (needed := [change for change in changes if change.is_needed]):
        say("There is nothing to send.")
        return
    if not yes and not _is_confirmed(f"Send this for {counted(len(needed), 'student')}?"):
        say(f"Nothing was sent. Next: course push {assignment} --yes")
        return
    with progress_bar("Sending") as progress:
        failures = pushing.send(needed, progress)
    say(f"Sent and read back for {counted(len(needed) - len(failures), 'student')}.")
    for student, reason in failures.items():
        say(f"Not as sent, {student}: {reason}")
    if pushing.remote.post_manually:
        say("Students see nothing until you post this assignment's grades in Canvas.")
    if failures:
        say(f"Next: course push {assignment}, once that is mended")
        raise typer.Exit(1)


def _say_left(changes: list["Change"]) -> None:
    from autograder.cli.lms_summaries import listed

    for reason in dict.fromkeys(change.left_because for change in changes if change.left_because):
        students = [c.student + c.aside for c in changes if c.left_because == reason]
        say(listed(f"Left as they are, {reason}", students))
    if same := [c for c in changes if not c.left_because and not c.is_needed]:
        say(f"Canvas is up to date for {counted(len(same), 'student')}.")


def _is_confirmed(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:  # Nobody is there to answer.
        say()
        return False
