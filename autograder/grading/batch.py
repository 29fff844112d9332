"""Runs a class through the grader. Threads drive the kernels; this thread alone records."""

import fnmatch
import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from autograder.base.errors import CourseError
from autograder.engine.execution.executor import why_no_sandbox
from autograder.engine.runners import cores
from autograder.grading.bases import digests_of_tests, files_digest
from autograder.grading.control import grade_master
from autograder.grading.environment import conditions_digest, environment_digest
from autograder.grading.outcome import Task, grade_one
from autograder.grading.settings import Settings
from autograder.store.course import Course
from autograder.store.lateness import store_penalties
from autograder.store.outline import Outline
from autograder.store.people import read_people
from autograder.store.questions import store_questions, with_new_cells_noted
from autograder.store.recording import Recorder
from autograder.store.records import Record, read_control, write_control
from autograder.store.scores import Outcome
from autograder.store.sheet import Submission, read_sheet
from autograder.store.source import load_masters
from autograder.store.standing import Standing, distinct_work
from autograder.store.standings import load_standings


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
    standings: list[Standing] = field(default_factory=list)
    """Of the whole class, afterwards."""


def grade(
    course: Course,
    assignment: str,
    options: Options = Options(),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    course.require(assignment)
    outline = Outline(course, assignment)
    source_digest = outline.digest  # First, so that a later edit shows.
    masters = load_masters(course, assignment)
    if options.sandbox and (reason := why_no_sandbox()):
        raise CourseError(
            f"Student code cannot be isolated here: {reason}. To run it with your own access to "
            "files and the network, add --no-sandbox."
        )
    chosen = _chosen_students(course, assignment, options.student or course.directory.student_id)
    with course.exclusive(assignment):
        masters = with_new_cells_noted(course, assignment, masters)
        settings = Settings(course, assignment, masters, options.sandbox)
        conditions = conditions_digest(settings)
        common = Record("interrupted", "", source_digest, environment_digest(settings, conditions))
        summary = Summary(standings=load_standings(course, assignment, common.environment_digest))
        redone = [
            standing
            for standing in distinct_work(summary.standings)
            if standing.student in chosen and (standing.needs_grading or options.force)
        ]
        tasks = list(_tasks(settings, common, redone, conditions, options)) if redone else []
        summary.unchanged = len(chosen) - len(tasks)
        summary.notices += [f"{name} is not used by this grader." for name in settings.unused()]
        before = read_sheet(course, assignment).submissions if tasks else {}
        if not options.preview:
            summary.notices += store_questions(course, assignment, masters)
            recorder = Recorder(course, assignment, int(str(settings.autograde.permissions), 8))

        control = read_control(course, assignment)
        is_controlled = not options.force and all(
            getattr(control, digest) == getattr(common, digest)
            for digest in ("source_digest", "environment_digest")
        )
        progress(0, len(tasks))
        with closing(_outcomes(tasks, None if is_controlled else common, settings, options)) as run:
            for outcome in run:
                if isinstance(outcome, Record):
                    summary.notices += _master_losses(outcome, outline)
                    if not options.preview:
                        write_control(course, assignment, outcome)
                    continue
                if not options.preview:
                    recorder.record(outcome)
                    _call_hook(settings, "post_convert_hook", outcome.student)
                summary.records[outcome.student] = outcome.record
                if outcome.student in before:
                    summary.changes += _changes(settings, outcome, before[outcome.student])
                progress(len(summary.records), len(tasks))
        if not options.preview:
            store_penalties(course, assignment)
            if tasks:
                summary.standings = load_standings(course, assignment)
    return summary


def _tasks(
    settings: Settings,
    common: Record,
    standings: Sequence[Standing],
    conditions: str,
    options: Options,
) -> Iterator[Task]:
    tests = digests_of_tests(settings)
    supplied = files_digest(settings.supplied)
    enrolled = None if settings.autograde.create_student else read_people(settings.course)[1]
    for standing in standings:
        kinds = {note.kind for note in standing.notes}
        yield Task(
            standing.student,
            replace(common, submission_digest=standing.submission_digest),
            tests,
            is_enrolled=enrolled is None or standing.student in enrolled,
            is_same_work=None
            if kinds & {"interrupted", "not_graded"}
            else "work_changed" not in kinds,
            run_key=f"{conditions} {supplied} {standing.submission_digest}",
            may_reuse_run=not options.force,
            keeps_run=not options.preview,
        )


def _master_losses(control: Record, outline: Outline) -> list[str]:
    lost = [
        k for k, verdict in control.verdicts.items() if verdict.score < control.bases[k].max_score
    ]
    titles = ", ".join(outline.titles.get(key, key) for key in lost)
    return [f"The master itself loses points on {titles}."] if lost else []


def _chosen_students(course: Course, assignment: str, pattern: str) -> set[str]:
    folders = course.submissions(assignment)
    names = [pattern] if pattern in folders else fnmatch.filter(folders, pattern)
    if not names:
        whose = "" if pattern == "*" else f" by {pattern}"
        raise CourseError(
            f"Nothing has been handed in for {assignment}{whose}. "
            f"Run `course collect {assignment} DOWNLOAD.zip` first."
        )
    return set(names)


def _outcomes(
    tasks: Sequence[Task], control: Record | None, settings: Settings, options: Options
) -> Generator[Outcome | Record, None, None]:
    """Given digests for a `control`, yield the master's record before any student's outcome."""
    if not tasks:
        return
    has_control = control is not None and any(master.tests for master in settings.masters)
    workers = min(options.jobs or cores(), len(tasks) + has_control)
    # One thread more than kernels, so that a kernel need not idle while its next job is prepared.
    with settings.scorer(workers) as (scorer, executor), ThreadPoolExecutor(workers + 1) as pool:
        waiting = iter(tasks)
        running: set[Any] = set()
        first = (
            [pool.submit(grade_master, control, settings, scorer)]
            if control and has_control
            else []
        )
        try:
            while True:
                # Few at a time, so that memory does not grow with the class.
                for task in islice(waiting, 2 * workers + 1 - len(running)):
                    if not options.preview:
                        _call_hook(settings, "pre_convert_hook", task.student)
                    running.add(pool.submit(grade_one, task, settings, scorer))
                while first:
                    yield first.pop().result()
                if not running:
                    return
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            executor.abandon()


def _changes(settings: Settings, outcome: Outcome, stored: Submission) -> Iterator[Change]:
    automatic = {key: grade.auto for key, grade in stored.grades.items()}
    manual = {key: g.manual for key, g in stored.grades.items() if g.manual is not None}
    cells = [f"{m.name}/{c.name}" for m in settings.masters for c in m.cells if "points" in c.tags]
    for cell in dict.fromkeys([*cells, *automatic]):
        before = manual.get(cell, automatic.get(cell))
        after = manual.get(cell, outcome.scores.get(cell)) if cell in cells else None
        if before != after:
            yield Change(outcome.student, cell, before, after)


def _call_hook(settings: Settings, name: str, student: str) -> None:
    if hook := getattr(settings.autograde, name):
        folder = settings.course.folder("submitted", settings.assignment, student)
        notebooks = sorted(map(str, folder.glob("*.ipynb")))
        try:
            hook(assignment=settings.assignment, student=student, notebooks=notebooks)
        except Exception:  # As in nbgrader, a hook cannot stop grading.
            logging.getLogger(__name__).warning("%s failed for %s", name, student, exc_info=True)
