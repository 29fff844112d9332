"""Commands that set a course up and release its assignments."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.base.wording import counted
from autograder.cli.terminal import progress_bar, say

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or existing folder.")],
) -> None:
    """Make an nbgrader course folder that holds the six assignments."""
    from autograder.release.new_course import create_course

    written, kept = create_course(folder)
    say(f"Wrote {counted(len(written), 'file')} to {folder}. It holds solutions: keep it private.")
    if kept:
        say(f"Left as they were: {', '.join(kept)}.")
    say(f"Next: cd {folder}, then course release")


@app.command(rich_help_panel="For instructors")
def release(
    assignment: Annotated[str | None, typer.Argument(help="All of them by default.")] = None,
    mutation_seconds: Annotated[
        float,
        typer.Option(
            min=0, help="Time for trying small slips in each assignment's solutions. 0 skips it."
        ),
    ] = 60,
) -> None:
    """Prove an assignment's tests, then write the students' copy and a zip to hand out."""
    from autograder.release import mutation, publishing
    from autograder.store.course import Course

    course = Course.open()
    names = [assignment.rstrip("/")] if assignment else course.assignments()
    if not names:
        raise CourseError(f"{course.directory.source_directory}/ holds no assignment yet.")
    refusals = []
    for name in names:
        try:
            with progress_bar(f"Proving {name}") as progress:
                released = publishing.release(course, name, progress)
        except CourseError as refusal:
            refusals.append(str(refusal))
            continue
        for notice in released.notices:
            say(notice)
        banked = len(released.bank.answers)
        bank = f", {counted(banked, 'banked answer')}" * bool(banked)
        say(
            f"Released {name} ({released.points:g} points), proved on the master, a blank{bank}: "
            f"{released.archive}"
        )
        if mutation_seconds:
            with progress_bar(f"Mutating {name}") as progress:
                found = mutation.mutate(
                    released.settings, released.bank, mutation_seconds, progress
                )
            for line in mutation.advice(found, name):
                say(line)
    if refusals:
        raise CourseError("\n".join(refusals))
    say(f"Next: hand the zip out. Later: course collect {assignment or 'ASSIGNMENT'} ZIP")
