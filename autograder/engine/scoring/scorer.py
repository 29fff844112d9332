"""Scores submissions against an assignment's masters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec

from autograder.base.files import Files, overlay
from autograder.engine.execution.job import Job, JobResult, Program, Step, StepResult
from autograder.engine.repair import Cell, Repaired, locate, repair
from autograder.engine.scoring import protection
from autograder.engine.scoring.flags import run_flags
from autograder.engine.scoring.leaks import could_leak, without_hidden
from autograder.engine.scoring.privacy import private_names
from autograder.engine.scoring.verdicts import score_test
from autograder.notebook.cells import runnable
from autograder.notebook.masters import Master
from autograder.notes import Note, Verdict

MOST_FLAGS = 20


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
    flags: list[str]
    repairs: list[str]
    seconds: float

    @property
    def notes(self) -> list[Note]:
        harmless = [Note("worded_repair", detail=r) for r in self.repairs if r not in self.flags]
        return [Note("worded_flag", detail=flag) for flag in self.flags] + harmless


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
    _protected: dict[str, tuple[str, ...]] = field(init=False)
    _private: dict[str, tuple[str, ...]] = field(init=False)

    def __post_init__(self) -> None:
        self._protected = {m.name: protection.protected_names(m) for m in self.masters}
        self._private = {m.name: private_names(m) for m in self.masters}

    def score(self, handed_in: Files, *, hide_tests: bool = True) -> Scored:
        """Raise `Held` if the work cannot be scored fairly."""
        located = locate(self.masters, handed_in)
        repaired = [repair(matching) for matching in located.matchings.values()]
        files, flags = self._stage(located.files)
        flags = [*located.flags, *flags]
        repairs = list(flags)

        modules = tuple(n for n in self._overwriting if n.endswith(".py"))
        job = Job([self._program(notebook) for notebook in repaired], files, modules)
        ran = self.run(job)
        touched = ran.touched & self._overwriting.keys()
        if touched and (kept := touched - self._touched_by_masters):
            job = replace(job, kept=tuple(sorted(kept)))
            ran = self.run(job)
        shown = ran
        if hide_tests and could_leak(repaired, job, ran):
            shown = self.run(
                replace(job, programs=list(map(without_hidden, repaired, job.programs, ran.steps)))
            )

        notebooks = {}
        for notebook, results, safe in zip(repaired, ran.steps, shown.steps, strict=True):
            prefix = f"{notebook.master.name}: " if len(self.masters) > 1 else ""
            flags += [prefix + flag for flag in (*notebook.flags, *run_flags(notebook, results))]
            repairs += [prefix + done for done in notebook.repairs]
            notebooks[notebook.master.name] = _score(notebook, results, safe)
        if len(flags) > MOST_FLAGS:
            flags[MOST_FLAGS:] = [f"There are {len(flags) - MOST_FLAGS} more flags like these."]
        return Scored(notebooks, shown.files, flags, repairs, ran.seconds)

    @cached_property
    def _touched_by_masters(self) -> frozenset[str]:
        """An assignment may ask for a supplied file to be changed. Its own solution shows which."""
        programs = [
            Program(
                master.name,
                [Step(runnable(cell.solution or cell.source), "student") for cell in master.code],
                self.kernels[master.name],
            )
            for master in self.masters
        ]
        return self.run(Job(programs, self.supplied)).touched

    @cached_property
    def _overwriting(self) -> Files:
        return {n: c for n, c in self.supplied.items() if n not in self.students_may_replace}

    def _stage(self, handed_in: Files) -> tuple[Files, list[str]]:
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
        flags = [
            f"{name} would hide the library of that name and was left out." for name in shadows
        ]
        return overlay(overlay(self.supplied, own), self._overwriting), sorted(flags)

    def _program(self, notebook: Repaired) -> Program:
        master = notebook.master
        steps = [self._step(cell, master.name) for cell in notebook.cells]
        kernel = self.kernels[master.name]
        return Program(master.name, steps, kernel, protection.may_change_folder(master))

    def _step(self, cell: Cell, notebook: str) -> Step:
        if cell.cell_type != "code" or cell.is_skipped:
            return Step("", "student")
        timeout = self.timeout_of(cell)
        if not cell.master or not cell.is_instructors:
            return Step(cell.source, "student", timeout)
        hidden_lines, protected = cell.master.hidden_lines, self._protected[notebook]
        if cell.master.role == "test":
            private = self._private[notebook]
            return Step(runnable(cell.source), "test", timeout, hidden_lines, protected, private)
        is_skipped = "skip-execution" in cell.master.cell["metadata"].get("tags", [])
        source = "" if is_skipped else runnable(cell.source)
        return Step(source, "given", timeout, hidden_lines, protected)


def _score(notebook: Repaired, results: list[StepResult], safe: list[StepResult]) -> ScoredNotebook:
    verdicts, kept = {}, []
    for cell, result, shown in zip(notebook.cells, results, safe, strict=True):
        if cell.master and cell.master.role == "test":
            verdicts[cell.master.name] = score_test(cell.master, result, shown)
        is_hidden = cell.master and cell.master.hidden_lines
        kept.append(result if is_hidden else replace(result, outputs=shown.outputs))
    return ScoredNotebook(notebook, kept, verdicts)
