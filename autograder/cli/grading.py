"""The command that grades a class."""

import signal
import time
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.base.wording import counted
from autograder.cli.terminal import progress_bar, say
from autograder.store.standing import distinct_work, tally

if TYPE_CHECKING:
    from autograder.grading import Change, Summary

app = typer.Typer()
MOST_LISTED = 20


@app.command(rich_help_panel="For instructors")
def grade(
    assignment: Annotated[str, typer.Argument(help="A folder's name in source/.")],
    force: Annotated[bool, typer.Option("--force", help="Redo unchanged work too.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks to run at once; one a core by default.")
    ] = None,
    student: Annotated[str | None, typer.Option(help="Only this student; * matches any.")] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show whose marks would change; record nothing.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Let student code reach your files and network.")
    ] = False,
) -> None:
    """Grade what is new or changed in submitted/. Manual marks are kept."""
    started = time.monotonic()
    from autograder import grading
    from autograder.store.course import Course

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = grading.Options(force, jobs, not no_sandbox, preview, student)
    try:
        with progress_bar("Grading") as progress:
            summary = grading.grade(Course.open(), assignment.rstrip("/"), options, progress)
    except KeyboardInterrupt:
        say("Stopped. What was finished is kept; run the same command to go on.", err=True)
        raise typer.Exit(130) from None

    show_summary(summary, time.monotonic() - started, is_preview=preview)
    if preview:
        say(f"Nothing was recorded. Next, to apply it: course grade {assignment}")
    else:
        steps = ["review"] * any(s.weighing("doubt") for s in summary.standings)
        steps += ["mark"] * any(s.unmarked for s in summary.standings)
        say(
            "Next: "
            + ", then ".join(f"course {step} {assignment}" for step in [*steps, "feedback"])
        )


def show_summary(summary: "Summary", seconds: float, *, is_preview: bool = False) -> None:
    from autograder.store.doubts import open_doubts

    redone = [s for s in distinct_work(summary.standings) if s.student in summary.records]
    if is_preview:
        redone = [replace(s, notes=summary.records[s.student].notes, given=None) for s in redone]
    held = [s for s in redone if s.weighing("hold") and not s.given]
    flagged = [s for s in redone if s.weighing("flag") and not s.weighing("hold")]
    for notice in summary.notices:
        say(notice)
    for standing in held:
        say(f"Held     {standing.student}: {standing.flags[0]}")
    for standing in flagged[:MOST_LISTED]:
        first, *others = map(standing.told, standing.weighing("flag"))
        say(f"Flagged  {standing.student}: {first}" + f" (and {len(others)} more)" * bool(others))
    if len(flagged) > MOST_LISTED:
        say(f"... and {len(flagged) - MOST_LISTED} more, which `course report` lists.")
    for cause in open_doubts(redone if is_preview else summary.standings):
        names = ", ".join(cause.students[:5]) + ", ..." * (len(cause.students) > 5)
        say(f"Doubt    {cause.heading} ({counted(len(cause.students), 'student')}: {names})")
    if summary.changes or is_preview:
        _show_changes(summary.changes, is_preview)
    say(
        f"{'Tried' if is_preview else 'Graded'} {counted(len(redone) - len(held), 'submission')} "
        f"in {seconds:.1f} s: {len(flagged)} flagged, {len(held)} held, "
        f"{summary.unchanged} unchanged."
    )
    if not is_preview:
        say(f"The class: {tally(summary.standings)}.")


def _show_changes(changes: "list[Change]", is_preview: bool) -> None:
    by_student = defaultdict(list)
    for change in changes:
        before, after = ("none" if m is None else f"{m:g}" for m in (change.before, change.after))
        by_student[change.student].append(f"{change.cell} {before} -> {after}")
    verb = "would change" if is_preview else "changed"
    say(f"Marks {verb} for {counted(len(by_student), 'student')}.")
    for student, cells in sorted(by_student.items())[: None if is_preview else MOST_LISTED]:
        say(f"  {student}: {', '.join(cells)}")
