"""Turns a repaired notebook into the steps that a kernel runs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile

from autograder.engine.execution.job import Job, JobResult, Program, Step, StepResult
from autograder.engine.repair import Cell
from autograder.engine.scoring import protection
from autograder.engine.scoring.privacy import private_names
from autograder.notebook import syntax
from autograder.notebook.cells import runnable
from autograder.notebook.masters import Master


class Programmer:
    """Writes the programs for one master."""

    def __init__(
        self, master: Master, kernel: str | None, timeout_of: Callable[[Cell], float | None]
    ) -> None:
        self._master = master
        self._timeout_of = timeout_of
        self._empty = Program(master.name, [], kernel, protection.may_change_folder(master))
        self._protected = protection.protected_names(master)
        self._private = private_names(master)
        self._set_below = {own: own.set_below_opening(master.imported) for own in master.code}

    def program(self, cells: list[Cell], *, may_fork: bool) -> Program:
        steps = [replace(self._step(c), seed=s) for c, s in zip(cells, _seeds(cells), strict=True)]
        for index, own in enumerate(cell.master for cell in cells):
            if own and steps[index].hidden_lines and may_fork:
                later = [step.source for step in steps[index + 1 :]]
                names = self._set_below[own]
                steps[index] = replace(
                    steps[index],
                    released=runnable(own.released),
                    opening_lines=own.opening_lines,
                    is_needed_later=syntax.is_read_later(names, later),
                    is_last=not any(map(str.strip, later)),
                )
        return replace(self._empty, steps=steps)

    def _step(self, cell: Cell) -> Step:
        own = cell.master if cell.is_instructors else None
        if cell.cell_type != "code" or (own or cell).is_skipped or self._empty.kernel == "":
            return Step("", "student")
        if not own:
            return Step(cell.source, "student", self._timeout_of(cell))
        step = Step(runnable(cell.source), "given", self._timeout_of(cell), own.hidden_lines)
        if own.role == "test":
            step = replace(step, role="test", private_names=self._private)
        return replace(step, protected_names=self._protected)


def _seeds(cells: list[Cell]) -> Iterator[str]:
    """A cell's place since the last named cell, which nothing in another question can change."""
    name, count = "", 0
    for cell in cells:
        name, count = (cell.name, 0) if cell.name else (name, count + (cell.cell_type == "code"))
        yield f"{name}+{count}"


def could_leak(job: Job, ran: JobResult) -> bool:
    """Whether hidden lines may have left something behind that a file or an output shows."""
    steps = chain.from_iterable(program.steps for program in job.programs)
    pairs = zip(steps, chain.from_iterable(ran.steps), strict=True)
    since = list(dropwhile(lambda pair: not pair[1].is_exposed, pairs))
    if since and ran.files != job.files:
        return True
    # A part counts as visible only if none of its own cell's hidden lines ran before it.
    return any(
        result.has_visible_failure if step.hidden_lines else result.outputs
        for step, result in since
    ) or any(
        part.failure and not part.failure.is_hidden
        for _, result in since[1:]
        for part in result.parts
    )


def as_released(cells: list[Cell], program: Program, results: list[StepResult]) -> Program:
    """The program for a second run, whose outputs cannot hold anything of a hidden test."""
    steps = []
    for cell, step, result in zip(cells, program.steps, results, strict=True):
        source = (
            runnable(cell.master.released) if cell.master and step.hidden_lines else step.source
        )
        if result.accident:  # It need not be waited for twice.
            source = syntax.definitions_only(source) if step.role == "student" else ""
        steps.append(replace(step, source=source, hidden_lines=()))
    return replace(program, steps=steps)
