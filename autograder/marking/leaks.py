"""Keeps hidden tests out of the outputs that a student will see.

A function can store the inputs that a hidden test gives it, for a later cell to print. Where a
notebook might do so, the outputs that are kept come from a second run without the hidden tests.
"""

from dataclasses import replace

from autograder import syntax
from autograder.cells import runnable
from autograder.execution.job import Program, StepResult
from autograder.marking import suspicion
from autograder.repair import Repaired


def could_leak(notebook: Repaired, results: list[StepResult], has_own_modules: bool) -> bool:
    """Whether anything shown after the first hidden test could have been copied from one."""
    cells = notebook.cells
    hidden = [i for i, cell in enumerate(cells) if cell.master and cell.master.hidden_lines]
    later = range(hidden[0] + 1, len(cells)) if hidden else ()
    is_shown = any(
        (failure := results[i].failure) and failure.message and not failure.is_hidden
        if i in hidden
        else results[i].outputs
        for i in later
    )
    if not is_shown:
        return False
    code = [cell for cell in cells if cell.cell_type == "code"]
    students = [cell.source for cell in code if cell.is_students_own]
    visible = [
        cell.master.released if cell.master and cell.is_instructors else cell.source
        for cell in code
    ]
    names = {n for i in hidden for n in syntax.global_names(syntax.parse(cells[i].source))}
    return has_own_modules or suspicion.may_remember(students, visible, names)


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
