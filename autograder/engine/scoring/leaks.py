"""Keeps hidden tests out of the outputs that a student will see.

A function can store the inputs that a hidden test gives it, for a later cell to print. Where a
notebook might do so, the outputs that are kept come from a second run without the hidden tests.
"""

from dataclasses import replace
from itertools import starmap

from autograder.engine.execution.job import Job, JobResult, Program, StepResult
from autograder.engine.repair import Cell, Repaired
from autograder.engine.scoring import suspicion
from autograder.notebook import syntax
from autograder.notebook.cells import runnable


def could_leak(notebooks: list[Repaired], job: Job, ran: JobResult) -> bool:
    """Whether anything shown after the first hidden test could have been copied from one."""
    pairs = [
        pair
        for notebook, results in zip(notebooks, ran.steps, strict=True)
        for pair in zip(notebook.cells, results, strict=True)
    ]
    hidden = [i for i, (cell, _) in enumerate(pairs) if _has_hidden_part(cell)]
    if not hidden:
        return False
    if any(job.files.get(name) != content for name, content in ran.files.items()):
        return True  # Pictures reach the feedback page, and any file can reach the next notebook.
    first, its_result = pairs[hidden[0]]
    if not any(starmap(_shows_something, pairs[hidden[0] + 1 :])) and not (
        _shows_something(first, its_result) and not _ends_hidden(first)
    ):
        return False
    has_own_modules = any(name.endswith(".py") and name not in job.supplied for name in job.files)
    return has_own_modules or any(map(_may_remember, notebooks))


def _has_hidden_part(cell: Cell) -> bool:
    return bool(cell.master and cell.master.hidden_lines)


def _ends_hidden(cell: Cell) -> bool:
    lines = cell.master.hidden_lines if cell.master else ()
    return len(lines) > runnable(cell.source).rstrip().count("\n") + 1 - lines[0]


def _shows_something(cell: Cell, result: StepResult) -> bool:
    if not _has_hidden_part(cell):
        return bool(result.outputs)
    return bool(result.failure and result.failure.message and not result.failure.is_hidden)


def _may_remember(notebook: Repaired) -> bool:
    if notebook.master.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
        return True
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    students = [cell.source for cell in code if cell.is_students_own]
    visible = [
        cell.master.released if cell.master and cell.is_instructors else cell.source
        for cell in code
    ]
    hidden = [syntax.parse(cell.source) for cell in code if _has_hidden_part(cell)]
    return suspicion.may_remember(students, visible, set().union(*map(syntax.global_names, hidden)))


def without_hidden(notebook: Repaired, program: Program, results: list[StepResult]) -> Program:
    steps = []
    for cell, step, result in zip(notebook.cells, program.steps, results, strict=True):
        if result.accident:  # It need not be waited for twice.
            source = syntax.definitions_only(step.source) if step.role == "student" else ""
            step = replace(step, source=source)
        elif cell.master and step.hidden_lines:
            step = replace(step, source=runnable(cell.master.released), hidden_lines=())
        steps.append(step)
    return replace(program, steps=steps)
