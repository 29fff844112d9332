"""The commands that write pages to read."""

import os
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.wording import counted
from autograder.cli.terminal import say
from autograder.store.standing import Standing, distinct_work, tally

app = typer.Typer()
Assignment = Annotated[str, typer.Argument(help="The assignment's folder name in source/.")]


@app.command(rich_help_panel="For instructors")
def feedback(assignment: Assignment) -> None:
    """Write each student's feedback page, and a zip of them for the LMS."""
    from autograder.cli.lms_summaries import say_returns
    from autograder.feedback import write_feedback
    from autograder.feedback.report import report_path, write_report
    from autograder.feedback.statistics import grouped
    from autograder.lms.returns import pack_feedback
    from autograder.store.course import Course

    summary = write_feedback(course := Course.open(), assignment)
    returns = pack_feedback(
        course, assignment, summary.standings, list(summary.makers), summary.as_notebook
    )
    if report_path(course, assignment).exists():  # It links to the pages.
        write_report(course, assignment, summary.everyone)
    if not summary.standings:
        say(f"No work has been handed in.\nNext: course collect {assignment} ZIP")
        return
    say(
        f"Wrote {counted(len(summary.pages), 'page')} for "
        f"{counted(len(summary.standings), 'student')}. For the LMS: {_shown(returns.archive)}"
    )
    say(f"The class: {tally(summary.everyone)}.")
    if held := [standing for standing in summary.standings if standing.status == "held"]:
        say(f"{len(held)} held; their pages say only that a person will look:")
        for reason, students in grouped((r.weighing("hold")[0].words(r.titles), r) for r in held):
            more = f" and {len(students) - 1} more" if len(students) > 1 else ""
            say(f"  {students[0].student}{more}: {reason}")
    if summary.unreadable:
        say(
            f"The autograded notebook of {', '.join(summary.unreadable)} is damaged, so the page "
            f"shows marks only. `course grade {assignment} --force` writes it again."
        )
    say_returns(assignment, returns)
    say(_next_step(assignment, summary.standings, returns.next_step))


@app.command(rich_help_panel="For instructors")
def report(assignment: Assignment) -> None:
    """Write one page on the class: who needs attention, scores and common mistakes."""
    from autograder.feedback.report import write_report
    from autograder.store.course import Course
    from autograder.store.standings import load_standings

    course = Course.open()
    standings = load_standings(course, assignment)
    path = write_report(course, assignment, standings)
    say(f"Wrote {_shown(path)}: {tally(standings)}.")
    say(f"Next: open {path.as_uri()}")


def _unmarked(standings: list[Standing]) -> int:
    return sum(len(standing.unmarked) for standing in distinct_work(standings))


def _next_step(assignment: str, standings: list[Standing], last: str) -> str:
    if all(standing.status == "held" for standing in standings):
        return f"Next: course grade {assignment}"
    if any(standing.weighing("doubt") for standing in standings):
        return f"Next: course review {assignment}, then course feedback {assignment} again"
    if _unmarked(standings):
        again = f"course mark {assignment}, then course feedback {assignment} again"
        return f"Answers left to mark: {_unmarked(standings)}.\nNext: {again}"
    return f"Next: {last}"


def _shown(path: Path) -> str:
    return os.path.relpath(path)
