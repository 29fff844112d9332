"""Commands for students."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.base.wording import counted
from autograder.cli.terminal import run, say

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
FIRST_LECTURE = "lectures/00_getting_started.ipynb"


@app.command(
    rich_help_panel="For students",
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def lab(
    context: typer.Context,
    folder: Annotated[
        str, typer.Argument(metavar="[DIR]", help="Your own folder; my-notebooks by default.")
    ] = "",
) -> None:
    """Copy the notebooks to your own folder, never over your work, and open JupyterLab there.

    Other options, such as --no-browser or --port=8890, are passed to JupyterLab.
    """
    from autograder.student.finding import WORK_FOLDER, remember_work_folder
    from autograder.student.lab import open_lab
    from autograder.student.workbook import Copied, copy_notebooks

    if not find_spec("jupyterlab"):
        raise CourseError("JupyterLab is not installed. Run: python -m pip install jupyterlab")
    options = list(context.args)
    if folder.startswith("-"):
        folder, options = "", [folder, *options]
    # An assignment's zip has its notebooks in place, and its wheel has none to copy.
    is_in_zip = not folder and Path(materials.ORIGINALS).is_dir()
    has_copies = not is_in_zip and materials.notebooks_folder().is_dir()
    work = Path(folder or (WORK_FOLDER if has_copies else ".")).resolve()
    work.mkdir(parents=True, exist_ok=True)
    remember_work_folder(work)
    copied = copy_notebooks(work) if has_copies else Copied()
    for path in copied.beside:
        say(f"The course has a newer version of a notebook that you changed. It is at {path}.")
    done = f"Copied {counted(len(copied.new), 'notebook')} to" if has_copies else "Opening"
    say(f"{done} {work}. Ctrl-C stops JupyterLab.")
    lecture = work / FIRST_LECTURE
    first = next(iter(copied.beside), lecture if lecture in copied.new else None)
    raise typer.Exit(open_lab(work, first, options))


@app.command(rich_help_panel="For students")
def check(
    notebook: Annotated[Path, typer.Argument(help="A saved exercise, by its name or path.")],
    repair: Annotated[
        bool,
        typer.Option(
            "--repair", help="First put back moved, edited and deleted cells, keeping a copy."
        ),
    ] = False,
) -> None:
    """Run an exercise's visible tests from a clean start, as the grader will."""
    from autograder.notes import Held
    from autograder.student import checking, damage
    from autograder.student.finding import find_notebook
    from autograder.student.work import Work

    path = find_notebook(notebook)
    if path.resolve().parent != (Path.cwd() / notebook).resolve().parent:
        say(f"This is {path}.\n")
    try:
        work = Work(path, path.read_bytes())
        if repair and any(damage.find_damage(work)):
            say(f"{damage.mend_file(work)}\n")
            work = Work(path, path.read_bytes())
        checked = checking.check(work)
    except Held as reason:
        raise CourseError(str(reason)) from None
    typed = f'"{notebook}"' if " " in str(notebook) else notebook
    say(checked.report(f"course check {typed} --repair"))
    raise typer.Exit(0 if checked.is_ready else 1)


def main() -> None:
    """The `course` command of the students' wheel, which has no others."""
    run(app)
