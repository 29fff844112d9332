"""What the instructor should be told about how a notebook ran."""

from collections.abc import Iterator

from autograder.engine.execution.job import StepResult
from autograder.engine.repair import Cell, Repaired
from autograder.engine.scoring import suspicion

MOST_NAMED = 10


def run_flags(notebook: Repaired, results: list[StepResult]) -> list[str]:
    """Each thing is said once, however many cells did it."""
    titles: dict[str, list[str]] = {}
    for number, (cell, result) in enumerate(zip(notebook.cells, results, strict=True), start=1):
        for event in _events(cell, result):
            titles.setdefault(event, []).append(cell.name or str(number))
    return [
        f"Cell {first} {event}." + _others(others) for event, (first, *others) in titles.items()
    ]


def _others(titles: list[str]) -> str:
    more = f" and {len(titles) - MOST_NAMED} more" if len(titles) > MOST_NAMED else ""
    return f" So did {', '.join(titles[:MOST_NAMED])}{more}." if titles else ""


def _events(cell: Cell, result: StepResult) -> Iterator[str]:
    if result.accident:
        yield f"{result.accident} and was stopped"
    if cell.cell_type != "code" or not (cell.is_instructors or cell.is_students_own):
        return
    yield from result.notes
    for output in result.outputs:
        if output.get("ename") == "ModuleNotFoundError":
            yield f"needs a module that is not here ({str(output.get('evalue'))[:100]})"
    if cell.is_students_own:
        if snooping := suspicion.snooping(cell.source):
            yield snooping
        if path := suspicion.own_machine_path(cell.source):
            yield f"names a path on the student's own machine, {path}"
    elif cell.master and cell.master.role == "test" and (result.value or 0) > cell.master.points:
        yield f"ended in {result.value:g}, more than its points, and was given its points"
