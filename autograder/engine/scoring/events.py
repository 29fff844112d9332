"""The notes on how a notebook ran."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.engine.execution.job import StepResult
from autograder.engine.repair import Cell, Repaired
from autograder.notebook import syntax
from autograder.notes import Note

OWN_MACHINE = re.compile(r"[A-Za-z]:[\\/]\w|~/\w|/(Users|home|content|mnt|Volumes|kaggle)/")
HISTORY_MAGIC = re.compile(r"^[ \t]*%(hist|history|save|notebook|recall|rep|logstart)\b", re.M)
MACHINERY = re.compile(
    r"history_manager|ast_transformers|f_back|f_locals|co_consts|pythonapi|_grader_\w+|_instructors_\w+"
)


def run_notes(notebook: Repaired, results: list[StepResult]) -> Iterator[Note]:
    for number, (cell, result) in enumerate(zip(notebook.cells, results, strict=True), start=1):
        place = f"{notebook.master.name}/{cell.name or f'#{number}'}"
        yield from (replace(note, cell=place) for note in _events(cell, result))


def _events(cell: Cell, result: StepResult) -> Iterator[Note]:
    if result.accident:
        yield Note("stopped", detail=result.accident)
    if cell.cell_type != "code" or not (cell.is_instructors or cell.is_students_own):
        return
    yield from result.notes
    for output in result.outputs:
        if output.get("ename") == "ModuleNotFoundError":
            yield Note("missing_module", detail=str(output.get("evalue"))[:100])
    if cell.is_students_own:
        yield from _snooping(cell.source)
    elif cell.master and cell.master.role == "test" and (result.value or 0) > cell.master.points:
        yield Note("above_points", detail=f"{result.value:g}")


def _snooping(source: str) -> Iterator[Note]:
    """What the cell looks at that no answer needs."""
    tree = syntax.parse(source)
    names = syntax.loaded_names(tree) - syntax.bound_names(tree)
    if HISTORY_MAGIC.search(source) or names & {"In", "_ih", "_i", "_ii", "_iii"}:
        yield Note("read_history")
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    if found := sorted(filter(MACHINERY.fullmatch, names | attributes)):
        yield Note("read_interpreter", detail=", ".join(found[:3]))
    texts = (n.value for n in ast.walk(tree) if isinstance(n, ast.Constant))
    if path := next((t[:200] for t in texts if isinstance(t, str) and OWN_MACHINE.match(t)), ""):
        yield Note("missing_file", detail=path)
