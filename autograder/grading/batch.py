"""Runs a class through the grader. Threads drive the kernels; this thread alone records."""

import fnmatch
import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy.exc import OperationalError

from autograder.base.errors import CourseError
from autograder.engine.execution.executor import why_no_sandbox
from autograder.engine.runners import cores
from autograder.grading.outcome import Outcome, Task, grade_one
from autograder.grading.planning import plan
from autograder.grading.recording import Recorder
from autograder.grading.settings import Settings
from autograder.store.course import Course
from autograder.store.lateness import store_penalties
from autograder.store.questions import store_questions, with_new_cells_noted
from autograder.store.records import Record
from autograder.store.scores import AutoScores, ScoreWriter, read_scores
from autograder.store.source import load_masters


@dataclass(frozen=True)
class Options:
    force: bool = False
    jobs: int | None = None
    sandbox: bool = True
    preview: bool = False
    student: str | None = None
    """A student's id, or a pattern with `*`."""


@dataclass(frozen=True)
class Change:
    """A mark that counted before and differs now. None is a mark that is absent."""

    student: str
    cell: str
    before: float | None
    after: float | None


@dataclass
class Summary:
    records: dict[str, Record] = field(default_factory=dict)
    """Of the submissions that this run graded or held."""
    unchanged: int = 0
    changes: list[Change] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def grade(
    course: Course,
    assignment: str,
    options: Options = Options(),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    masters = load_masters(course, assignment)
    if options.sandbox and (reason := why_no_sandbox()):
        raise CourseError(
            f"Student code cannot be isolated here: {reason}. To run it with your own access to "
            "files and the network, add --no-sandbox."
        )
    folders = _chosen_folders(course, assignment, options.student or course.directory.student_id)
    try:
        with course.exclusive(assignment), course.gradebook() as gradebook:
            masters = with_new_cells_noted(course, gradebook, assignment, masters)
            settings = Settings(course, assignment, masters, options.sandbox)
            tasks = list(plan(settings, gradebook, folders, force=options.force))
            summary = Summary(unchanged=len(folders) - len(tasks))
            summary.notices += [f"{name} is not used by this grader." for name in settings.unused()]
            automatic, manual = read_scores(gradebook, assignment)
            if not options.preview:
                summary.notices += store_questions(course, gradebook, assignment, masters)
                recorder = Recorder(settings, ScoreWriter(gradebook, assignment))

            progress(0, len(tasks))
            with closing(_outcomes(tasks, settings, options)) as outcomes:
                for outcome in outcomes:
                    student = outcome.entry.student
                    if not options.preview:
                        recorder.record(outcome)
                        _call_hook(settings, "post_convert_hook", student)
                    summary.records[student] = outcome.record
                    if student in automatic:
                        marks = manual.get(student, {})
                        summary.changes += _changes(settings, outcome, automatic[student], marks)
                    progress(len(summary.records), len(tasks))
            if not options.preview:
                store_penalties(course, assignment)
    except OperationalError as error:
        raise CourseError(_database_trouble(error)) from error
    return summary


def _chosen_folders(course: Course, assignment: str, pattern: str) -> dict[str, Path]:
    folders = course.submissions(assignment)
    names = [pattern] if pattern in folders else fnmatch.filter(folders, pattern)
    if not names:
        whose = "" if pattern == "*" else f" by {pattern}"
        raise CourseError(
            f"Nothing has been handed in for {assignment}{whose}. "
            f"Run `course collect {assignment} DOWNLOAD.zip` first."
        )
    return {name: folders[name] for name in names}


def _outcomes(
    tasks: Sequence[Task], settings: Settings, options: Options
) -> Generator[Outcome, None, None]:
    if not tasks:
        return
    workers = min(options.jobs or cores(), len(tasks))
    # One thread more than kernels, so that a kernel need not idle while its next job is prepared.
    with settings.scorer(workers) as (scorer, executor), ThreadPoolExecutor(workers + 1) as pool:
        waiting = iter(tasks)
        running: set[Any] = set()
        try:
            while True:
                # Few at a time, so that memory does not grow with the class.
                for task in islice(waiting, 2 * workers + 1 - len(running)):
                    if not options.preview:
                        _call_hook(settings, "pre_convert_hook", task.student)
                    running.add(pool.submit(grade_one, task, settings, scorer))
                if not running:
                    return
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            executor.abandon()


def _changes(
    settings: Settings, outcome: Outcome, automatic: AutoScores, manual: AutoScores
) -> Iterator[Change]:
    cells = [f"{m.name}/{c.name}" for m in settings.masters for c in m.cells if "points" in c.tags]
    for cell in dict.fromkeys([*cells, *automatic]):
        before = manual.get(cell, automatic.get(cell))
        after = manual.get(cell, outcome.entry.scores.get(cell)) if cell in cells else None
        if before != after:
            yield Change(outcome.entry.student, cell, before, after)


def _call_hook(settings: Settings, name: str, student: str) -> None:
    if hook := getattr(settings.autograde, name):
        folder = settings.course.folder("submitted", settings.assignment, student)
        notebooks = sorted(map(str, folder.glob("*.ipynb")))
        try:
            hook(assignment=settings.assignment, student=student, notebooks=notebooks)
        except Exception:  # As in nbgrader, a hook cannot stop grading.
            logging.getLogger(__name__).warning("%s failed for %s", name, student, exc_info=True)


def _database_trouble(error: OperationalError) -> str:
    cause = str(error.orig)
    if "no such" in cause:
        return f"The gradebook is from an older nbgrader ({cause}). Run `nbgrader db upgrade`."
    return f"The gradebook cannot be written: {cause}. Nothing is lost; run the command again."
