"""The command that shows the instructor's round, by running the other commands."""

import random
import shlex
import sys
from contextlib import chdir
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.cli.terminal import say

app = typer.Typer()
ASSIGNMENT = "clustering"
CLASS_SIZE = 20
LEFT_TO_MARK = 6


@app.command(rich_help_panel="For instructors")
def demo(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A new folder.")] = None,
) -> None:
    """Take a simulated class from an LMS download to grades, feedback and a report."""
    from autograder.engine.execution.executor import why_no_sandbox
    from autograder.release import simulation
    from autograder.release.bank import read_bank
    from autograder.store.course import Course
    from autograder.store.source import load_masters

    def run(*arguments: str) -> None:
        typer.secho(f"\n$ course {shlex.join(arguments)}", bold=True)
        context.find_root().command.main(list(arguments), "course", standalone_mode=False)

    folder = _new_folder(folder)
    rng = random.Random(0)
    run("init", str(folder))
    with chdir(folder):
        run("release", ASSIGNMENT, "--mutation-seconds", "0")
        course = Course.open()
        (master,) = load_masters(course, ASSIGNMENT)
        bank = read_bank(course, ASSIGNMENT, [master])
        Path("submissions.zip").write_bytes(
            simulation.canvas_download(master, bank, CLASS_SIZE, rng)
        )
        Path("canvas.csv").write_bytes(simulation.canvas_gradebook(master, CLASS_SIZE))
        say(f"\nMade submissions.zip and canvas.csv for a simulated class of {CLASS_SIZE}.")

        run("collect", ASSIGNMENT, "submissions.zip", "--roster", "canvas.csv")
        # All of this code comes from our own bank, so it is safe where there is no sandbox.
        run("grade", ASSIGNMENT, *(["--no-sandbox"] if why_no_sandbox() else []))
        simulation.mark_written_answers(course, ASSIGNMENT, rng, leave=LEFT_TO_MARK)
        say(
            f"\nEntered simulated marks for the written answers of all but {LEFT_TO_MARK} students."
        )
        run("feedback", ASSIGNMENT)
        run("export", ASSIGNMENT, "-o", "grades.csv")
        run("export", ASSIGNMENT, "--fill", "canvas.csv", "-o", "canvas-filled.csv")
        run("report", ASSIGNMENT)

    say("\nThe simulated class's standings:")
    for name in ("grades.csv", "canvas-filled.csv", "feedback", f"reports/{ASSIGNMENT}.html"):
        say(f"  {folder / name}")
    say(f"\nThe answers of {LEFT_TO_MARK} students are left for you to mark at the desk.")
    say(f"Next: cd {shlex.quote(str(folder))}, then course mark {ASSIGNMENT}")
    if sys.stdin.isatty() and sys.stdout.isatty() and typer.confirm("Open it now?", default=True):
        with chdir(folder):
            run("mark", ASSIGNMENT)


def _new_folder(folder: Path | None) -> Path:
    if folder is None:
        names = (Path("demo" if number == 1 else f"demo-{number}") for number in count(1))
        return next(name for name in names if not name.exists())
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(
            f"{folder} is not empty, and the demo writes over nothing. Name a new one."
        )
    return folder
