"""Scores submissions against an assignment's masters."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec

from autograder.base.files import Files, overlay
from autograder.engine.execution.job import Job, JobResult, StepResult
from autograder.engine.repair import Cell, Repaired, locate, repair
from autograder.engine.scoring.events import run_notes
from autograder.engine.scoring.programs import Programmer, as_released, could_leak
from autograder.engine.scoring.verdicts import score_test
from autograder.notebook.masters import Master
from autograder.notes import Held, Note, Verdict

MOST_OF_A_KIND = 10


@dataclass(frozen=True)
class ScoredNotebook:
    repaired: Repaired
    results: list[StepResult]
    """For each cell. The outputs of all but tests are free of anything hidden."""
    verdicts: dict[str, Verdict]


@dataclass(frozen=True)
class Scored:
    notebooks: dict[str, ScoredNotebook]
    """By name. One that was not handed in is absent."""
    files: Files
    notes: list[Note]
    seconds: float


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

    def __post_init__(self) -> None:
        self._programmers = {
            m.name: Programmer(m, self.kernels[m.name], self.timeout_of) for m in self.masters
        }

    def score(self, handed_in: Files, *, hide_tests: bool = True) -> Scored:
        """Raise `Held` if the work cannot be scored fairly."""
        located = locate(self.masters, handed_in)
        repaired = [repair(matching) for matching in located.matchings.values()]
        files, notes = self._stage(located.files)

        job = self._job(repaired, files, may_fork=not self._carries_state)
        ran = shown = self.run(job)
        touched = ran.touched & self._overwriting.keys()
        if touched and (kept := touched - self._model[1]):
            job = replace(job, kept=tuple(sorted(kept)))
            ran = shown = self.run(job)
        if hide_tests and could_leak(job, ran):
            programs = map(as_released, (r.cells for r in repaired), job.programs, ran.steps)
            shown = self.run(replace(job, programs=list(programs)))

        notebooks = list(map(_score, repaired, ran.steps, shown.steps))
        for notebook in notebooks:
            notes += [*notebook.repaired.notes, *run_notes(notebook.repaired, notebook.results)]
        by_name = {notebook.repaired.master.name: notebook for notebook in notebooks}
        return Scored(by_name, shown.files, _capped([*located.notes, *notes]), ran.seconds)

    @cached_property
    def _carries_state(self) -> bool:
        """Whether later cells need what hidden lines did, which a fork would throw away."""
        hiding = [m for m in self.masters if any(cell.hidden_lines for cell in m.code)]
        if not any(self.kernels[master.name] is None for master in hiding):
            return False
        return any(master.reads_hidden_names for master in hiding) or not self._model[0]

    @cached_property
    def _model(self) -> tuple[bool, frozenset[str]]:
        """Whether the solutions pass in forks, and which supplied files they change."""
        solved = [Repaired.solved(master) for master in self.masters]
        try:
            ran = self.run(self._job(solved, self.supplied, may_fork=True))
        except Held:
            return False, frozenset()
        notebooks = map(_score, solved, ran.steps, ran.steps)
        return not any(v.message for n in notebooks for v in n.verdicts.values()), ran.touched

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


def _capped(notes: list[Note]) -> list[Note]:
    counts: Counter[str] = Counter()
    return [n for n in notes if counts.update([n.kind]) or counts[n.kind] <= MOST_OF_A_KIND]


def _score(notebook: Repaired, results: list[StepResult], safe: list[StepResult]) -> ScoredNotebook:
    verdicts, kept = {}, []
    for cell, result, shown in zip(notebook.cells, results, safe, strict=True):
        if cell.master and cell.master.role == "test":
            verdicts[cell.master.name] = score_test(cell.master, result, shown.as_released or shown)
        is_hidden = cell.master and cell.master.hidden_lines
        kept.append(result if is_hidden else replace(result, outputs=shown.outputs))
    return ScoredNotebook(notebook, kept, verdicts)
