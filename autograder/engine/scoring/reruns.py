"""Runs a submission again after a test has changed, doing only what the change can affect.

A test's hidden lines run in a fork, so they affect no other cell. If only they have changed, the
notebook runs as far as that test, and every other result stands. If the kernel itself runs
anything new, all from there on is done afresh.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeVar

from autograder.base.files import Files, digest_of
from autograder.engine.execution.job import Job, JobResult, Step, StepResult

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """What a job did. It holds hidden tests' results, so it is for the instructor alone."""

    job: str
    """A digest of all but the steps' text and the files' contents."""
    steps: list[tuple[str, str]]
    """Digests of each step, and of the part of it that the kernel itself runs."""
    results: list[StepResult]
    changed_files: dict[str, bytes | None]
    """None is a file that was removed."""
    touched: frozenset[str]

    @classmethod
    def of(cls, job: Job, ran: JobResult) -> "Run":
        names = job.files.keys() | ran.files.keys()
        changed = {n: ran.files.get(n) for n in names if ran.files.get(n) != job.files.get(n)}
        digests = list(map(_digests, _steps(job)))
        return cls(_outline(job), digests, list(chain(*ran.steps)), changed, ran.touched)

    def files_after(self, job: Job) -> Files:
        return {n: c for n, c in (job.files | self.changed_files).items() if c is not None}


def rerun(job: Job, earlier: Run, run: Callable[[Job], JobResult]) -> JobResult | None:
    """Return what running the whole job would, or None if only that can tell.

    The caller vouches that the files and the grader's conditions are the same as they were.
    """
    if _outline(job) != earlier.job:
        return None
    steps, before = _steps(job), earlier.results
    now = list(map(_digests, steps))
    changed = [i for i in range(len(steps)) if now[i] != earlier.steps[i]]
    felt = (i for i in changed if now[i][1] != earlier.steps[i][1] or not _is_sealed(before[i]))
    afresh = range(next(felt, len(steps)), len(steps))
    fresh = {*changed, *afresh}

    results = list(before)
    ran = JobResult([], earlier.files_after(job), earlier.touched, 0.0)
    if fresh:
        planned = [
            _planned(step, before[i], is_fresh=i in fresh, is_whole=bool(afresh))
            if i <= max(fresh)
            else Step("", "student")
            for i, step in enumerate(steps)
        ]
        programs = zip(job.programs, _by_program(job, planned), strict=True)
        partly = run(replace(job, programs=[replace(p, steps=each) for p, each in programs]))
        for i, result in enumerate(islice(chain(*partly.steps), max(fresh) + 1)):
            if i in fresh:
                results[i] = result
                if i not in afresh and not _is_sealed(result):
                    return None
            elif planned[i].source == steps[i].source and _course(result) != _course(before[i]):
                return None
        ran = partly if afresh else replace(ran, seconds=partly.seconds)
    return replace(ran, steps=_by_program(job, results))


def _planned(step: Step, before: StepResult, *, is_fresh: bool, is_whole: bool) -> Step:
    if is_fresh:
        return replace(step, is_last=step.is_last and is_whole)
    if step.hidden_lines and _is_sealed(before):
        step = replace(step, source=step.opening and f"{step.opening}\npass", hidden_lines=())
    return replace(step, is_shown=False)


def _is_sealed(result: StepResult) -> bool:
    """Whether a cell with hidden lines left the kernel as its opening alone would have."""
    was_lost = result.accident and not result.as_released
    return not (result.is_exposed or result.was_repeated or was_lost)


def _course(result: StepResult) -> object:
    return result.failure and result.failure.name, result.value, result.accident, result.events


def _digests(step: Step) -> tuple[str, str]:
    def digest(source: str, *others: object) -> str:
        words = set(re.findall(r"\w+", source))
        names = [sorted(words.intersection(n)) for n in (step.protected_names, step.private_names)]
        return digest_of([source, names, step.role, step.timeout, step.seed, *others])

    whole = digest(step.source, step.hidden_lines, step.released, step.is_needed_later)
    is_forked = step.released is not None and not step.is_needed_later
    return whole, digest(step.opening) if is_forked else whole


def _outline(job: Job) -> str:
    programs = [(p.name, p.kernel, p.may_change_folder, len(p.steps)) for p in job.programs]
    return digest_of([programs, sorted(job.files), job.supplied, job.kept])


def _steps(job: Job) -> list[Step]:
    return [step for program in job.programs for step in program.steps]


def _by_program(job: Job, items: Sequence[T]) -> list[list[T]]:
    remaining = iter(items)
    return [list(islice(remaining, len(program.steps))) for program in job.programs]
