"""Commands for students."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.wording import counted
from autograder.cli.terminal import say

app = typer.Typer()
FIRST_LECTURE = "lectures/00_getting_started.ipynb"


@app.command(
    rich_help_panel="For students",
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def lab(
    context: typer.Context,
    folder: Annotated[
        str, typer.Argument(metavar="[DIR]", help="Your own folder.")
    ] = "my-notebooks",
) -> None:
    """Copy the notebooks to your own folder, never over your work, and open JupyterLab there.

    Other options, such as --no-browser or --port=8890, are passed to JupyterLab.
    """
    from autograder.student.workbook import copy_notebooks

    options = list(context.args)
    if folder.startswith("-"):
        folder, options = "my-notebooks", [folder, *options]
    work = Path(folder).resolve()
    work.mkdir(parents=True, exist_ok=True)
    copied = copy_notebooks(work)
    for path in copied.beside:
        say(f"The course has a newer version of a notebook that you changed. It is at {path}.")
    say(f"Copied {counted(len(copied.new), 'notebook')} to {work}. Ctrl-C stops JupyterLab.")

    command = [sys.executable, "-m", "jupyterlab", *options]
    if work / FIRST_LECTURE in copied.new:
        command.append(f"--LabApp.default_url=/lab/tree/{FIRST_LECTURE}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # So that `course check` works in JupyterLab's terminals and cells.
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    os.chdir(work)
    if os.name == "posix":
        # Started from a launcher, Jupyter would open login shells, which reset the PATH.
        shell = os.environ.get("SHELL") or "sh"
        os.execv(
            sys.executable, [*command, f"--ServerApp.terminado_settings=shell_command={shell}"]
        )
    raise typer.Exit(subprocess.call(command))


@app.command(rich_help_panel="For students")
def check(notebook: Annotated[Path, typer.Argument(help="An exercise, saved.")]) -> None:
    """Run an exercise's visible tests from a clean start, as the grader will."""
    from autograder.student import checking

    checked = checking.check(notebook)
    width = max(len(finding.question) for finding in checked.findings)
    for finding in checked.findings:
        first, *more = finding.advice.split("\n")
        say(f"{finding.question:<{width}}  {finding.status:<12}  {first}".rstrip())
        for line in more:
            say(f"{'':<{width}}  {'':<12}  {line}")
    for problem in checked.problems:
        say(f"Problem: {problem}")

    done = sum(finding.is_done for finding in checked.findings)
    if not checked.is_ready:
        problems = f", and {counted(len(checked.problems), 'problem')} to fix" * bool(
            checked.problems
        )
        say(f"\nNot ready to hand in: {done} of {len(checked.findings)} questions done{problems}.")
        raise typer.Exit(1)
    say(f"\nReady to hand in: all {done} questions done. The grader also tries other inputs.")
