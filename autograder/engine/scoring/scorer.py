"""Scores submissions against an assignment's masters."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec

from autograder.base.files import Files, overlay
from autograder.engine.execution.job import Job, JobResult, StepResult
from autograder.engine.repair import Cell, Repaired, locate, repair
from autograder.engine.scoring.elsewhere import notes_on_other_work
from autograder.engine.scoring.events import run_notes
from autograder.engine.scoring.programs import Programmer, as_released, could_leak
from autograder.engine.scoring.reruns import Run, rerun
from autograder.engine.scoring.scored import Scored, ScoredNotebook, Stakes
from autograder.engine.scoring.verdicts import score_test
from autograder.notebook.filling import filled_in, model_answers
from autograder.notebook.masters import Master
from autograder.notes import Held, Note

MOST_OF_A_KIND = 10


@dataclass
class Scorer:
    masters: Sequence[Master]
    supplied: Files
    run: Callable[[Job], JobResult]
    kernels: dict[str, str | None]
    """The kernel for each master, by name; None is a fork of the warm process."""
    timeout_of: Callable[[Cell], float | None]
    imports: Sequence[str] = ()
    students_may_replace: Sequence[str] = ()
    released: Files = field(default_factory=dict)
    """The supplied files as they were handed out, where that is known."""

    def __post_init__(self) -> None:
        self._programmers = {
            m.name: Programmer(m, self.kernels[m.name], self.timeout_of) for m in self.masters
        }
        self._solving = threading.Lock()
        self._solutions: dict[bool, tuple[Scored, frozenset[str]]] = {}

    def score(
        self, handed_in: Files, *, hide_tests: bool = True, earlier: Run | None = None
    ) -> Scored:
        """Raise `Held` if the work cannot be scored fairly.

        `earlier` is a run of these very files, under the same conditions but for the masters' text.
        """
        located = locate(self.masters, handed_in)
        repaired = [repair(matching) for matching in located.matchings.values()]
        files, left_out = self._stage(located.files)

        job = self._job(repaired, files, may_fork=not self._carries_state)
        rest = rerun(job, earlier, self.run) if earlier else None
        is_enough = rest and not self._to_keep(rest) and not could_leak(job, rest)
        ran = shown = unguarded = rest if rest and is_enough else self.run(job)
        if kept := self._to_keep(ran):
            job = replace(job, kept=kept)
            ran = shown = self.run(job)
        if hide_tests and could_leak(job, ran):
            programs = map(as_released, (r.cells for r in repaired), job.programs, ran.steps)
            shown = self.run(replace(job, programs=list(programs)))

        scored = _scored(repaired, ran, shown)
        notes = [replace(note, stakes=scored.lost) for note in left_out]
        if kept and (gains := _gains(scored, _scored(repaired, unguarded))):
            notes.append(Note("edit_discarded", detail=", ".join(kept[:3]), stakes=gains))
        own = {n: c for n, c in located.files.items() if self._is_students_own(n, c)}
        notes += self._discarded_edits(scored, job, own)
        own = {name: content for name, content in own.items() if name not in ran.touched}
        earned = {key: verdict.score for key, verdict in scored.verdicts.items() if verdict.score}
        for notebook in scored.notebooks.values():
            notes += notes_on_other_work(notebook, located, own)
            notes += run_notes(notebook, files, earned)
        run = Run.of(job, ran) if hide_tests and shown is unguarded else None
        return replace(scored, notes=_merged([*located.notes, *notes]), run=run)

    def control(self) -> Scored:
        """Score the masters' own solutions as a student's would be. It may raise `Held`."""
        return self._solved(may_fork=not self._carries_state)[0]

    @cached_property
    def _carries_state(self) -> bool:
        """Whether later cells may need what hidden lines did, which a fork would throw away."""
        hiding = [m for m in self.masters if any(cell.hidden_lines for cell in m.code)]
        if not any(self.kernels[master.name] is None for master in hiding):
            return False
        with suppress(Held):
            is_named = any(master.reads_hidden_names for master in hiding)
            return is_named or bool(self._solved(may_fork=True)[0].lost)
        return True

    def _solved(self, *, may_fork: bool) -> tuple[Scored, frozenset[str]]:
        """How the solutions score, and which files they change."""
        with self._solving:
            if may_fork not in self._solutions:
                located = locate(self.masters, filled_in(self.masters, model_answers(self.masters)))
                repaired = [repair(matching) for matching in located.matchings.values()]
                ran = self.run(
                    self._job(repaired, located.files | self.supplied, may_fork=may_fork)
                )
                self._solutions[may_fork] = _scored(repaired, ran), ran.touched
            return self._solutions[may_fork]

    def _to_keep(self, ran: JobResult) -> tuple[str, ...]:
        """The supplied files that were changed, but for those that the solutions change too."""
        if touched := ran.touched & self._overwriting.keys():
            with suppress(Held):
                touched -= self._solved(may_fork=not self._carries_state)[1]
        return tuple(sorted(touched))

    def _discarded_edits(self, scored: Scored, job: Job, own: Files) -> Iterator[Note]:
        """Find what it cost to replace the student's version of a file, by running with theirs."""
        if not (edited := {name: own[name] for name in own if name in self._overwriting}):
            return
        if stakes := scored.lost:
            supplied = tuple(name for name in job.supplied if name not in edited)
            repaired = [notebook.repaired for notebook in scored.notebooks.values()]
            with suppress(Held):
                ran = self.run(replace(job, files=job.files | edited, supplied=supplied))
                stakes = _gains(scored, _scored(repaired, ran))
        yield Note("edit_discarded", detail=", ".join(list(edited)[:3]), stakes=stakes)

    def _is_students_own(self, name: str, content: bytes) -> bool:
        versions = [files[name] for files in (self.supplied, self.released) if name in files]
        return content not in versions and content.splitlines() not in map(
            bytes.splitlines, versions
        )

    def _job(self, notebooks: list[Repaired], files: Files, *, may_fork: bool) -> Job:
        programs = [
            self._programmers[n.master.name].program(n.cells, may_fork=may_fork) for n in notebooks
        ]
        return Job(programs, files, tuple(n for n in self._overwriting if n.endswith(".py")))

    @cached_property
    def _overwriting(self) -> Files:
        return {n: c for n, c in self.supplied.items() if n not in self.students_may_replace}

    def _stage(self, handed_in: Files) -> tuple[Files, list[Note]]:
        """Put the instructor's files over the student's, and set aside what hides a library."""
        shadows = {
            name
            for name in handed_in
            if (module := name.removesuffix("/__init__.py").removesuffix(".py")) != name
            and module.isidentifier()
            and (
                (module in self.imports and find_spec(module))
                or (f"{module}.py" in self.supplied and name not in self.supplied)
            )
        }
        own = {name: content for name, content in handed_in.items() if name not in shadows}
        notes = [Note("hides_library", detail=name) for name in sorted(shadows)]
        return overlay(overlay(self.supplied, own), self._overwriting), notes


def _scored(repaired: list[Repaired], ran: JobResult, shown: JobResult | None = None) -> Scored:
    shown = shown or ran
    notebooks = map(_score, repaired, ran.steps, shown.steps)
    return Scored({n.repaired.master.name: n for n in notebooks}, shown.files, [], ran.seconds)


def _score(notebook: Repaired, results: list[StepResult], safe: list[StepResult]) -> ScoredNotebook:
    verdicts, kept = {}, []
    for cell, result, shown in zip(notebook.cells, results, safe, strict=True):
        if cell.master and cell.master.role == "test":
            verdicts[cell.master.name] = score_test(cell.master, result, shown.as_released or shown)
        is_hidden = cell.master and cell.master.hidden_lines
        kept.append(result if is_hidden else replace(result, outputs=shown.outputs))
    return ScoredNotebook(notebook, kept, verdicts)


def _gains(scored: Scored, otherwise: Scored) -> Stakes:
    ours = scored.verdicts
    gains = {key: verdict.score - ours[key].score for key, verdict in otherwise.verdicts.items()}
    return {key: gain for key, gain in gains.items() if gain > 0}


def _merged(notes: list[Note]) -> list[Note]:
    """Say each thing once, and cut a long run of one kind short unless it is of doubts."""
    merged: dict[tuple[str, str, str], Note] = {}
    counts: Counter[str] = Counter()
    for note in notes:
        key = note.kind, note.cell, note.detail
        if key in merged:
            merged[key] = replace(note, stakes=merged[key].stakes | note.stakes)
        elif counts[note.kind] < MOST_OF_A_KIND or note.weight == "doubt":
            merged[key] = note
            counts[note.kind] += 1
    return list(merged.values())
