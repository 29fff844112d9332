"""The command that proves that notebooks reproduce."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.wording import counted
from autograder.cli.terminal import say
from autograder.verify.findings import Findings

app = typer.Typer()


@app.command(rich_help_panel="For authors and CI")
def verify(
    notebooks: Annotated[
        list[Path] | None,
        typer.Argument(help="Notebooks, or folders of them.", show_default="the lectures"),
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Run the notebooks and store their new outputs.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks at a time.", show_default="one a core")
    ] = None,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds that one cell may take.")] = 120,
) -> None:
    """Prove that notebooks still give their stored text and figures. Exit 1 on any drift."""
    from autograder.verify import run, schedule

    verdicts: list[Findings] = []

    def report(verdict: Findings) -> None:
        verdicts.append(verdict)
        _print(verdict, "refreshed" if refresh else "ok")

    run.verify(notebooks or (), schedule.VerifyOptions(report, jobs, timeout), refresh=refresh)
    passed, total = sum(not verdict.problems for verdict in verdicts), len(verdicts)
    say(f"{'Refreshed' if refresh else 'Verified'} {passed} of {counted(total, 'notebook')}.")
    if passed < total:
        say(
            "Those that failed are unchanged."
            if refresh
            else "Where a change is meant, store it with `course verify --refresh NOTEBOOK`."
        )
        raise typer.Exit(1)


def _print(verdict: Findings, success: str) -> None:
    path = verdict.notebook
    name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    if verdict.problems:
        say(f"FAILED {name}")
        for problem in verdict.problems:
            say(textwrap.indent(str(problem), "  "))
        return
    counts = f"{counted(verdict.cells, 'cell')}, {counted(verdict.figures, 'figure')}"
    say(f"{success} {name} ({counts})")
    if verdict.figures_without_data:
        say(
            f"  {counted(verdict.figures_without_data, 'figure')} had no plotted data stored and "
            "matched pixel for pixel, which may not hold on another machine. "
            "`--refresh` stores the data of matplotlib figures."
        )
