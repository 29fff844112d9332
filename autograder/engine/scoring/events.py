"""Turns what happened as a notebook ran into notes, each with the points that it puts in play."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.base.files import Files
from autograder.engine.execution.job import Event, StepResult
from autograder.engine.repair import Cell
from autograder.engine.scoring.consequences import Consequences
from autograder.engine.scoring.newer_python import is_from_newer_python, is_newer_syntax
from autograder.engine.scoring.scored import ScoredNotebook, Stakes
from autograder.notebook import syntax
from autograder.notes import Note, running

HISTORY_MAGIC = re.compile(r"^[ \t]*%(hist|history|save|notebook|recall|rep|logstart)\b", re.M)
MACHINERY = re.compile(
    r"history_manager|ast_transformers|f_back|f_locals|co_consts|pythonapi|_grader_\w+|_instructors_\w+"
)
RUNS_A_PROGRAM = re.compile(r"^[ \t]*(\w+ *= *)?(!|%%(ba)?sh)|subprocess|os\.system", re.M)
PROGRAM_REFUSED = re.compile(
    r"Permission denied|not permitted|Read-only file|resolve host|name resolution|"
    r"Network is unreachable|(command)? not found"
)


def run_notes(notebook: ScoredNotebook, files: Files, earned: Stakes) -> Iterator[Note]:
    consequences = Consequences(notebook)
    is_exposed = False
    for index, result in enumerate(notebook.results):
        cell, place = notebook.repaired.cells[index], notebook.place(index)
        is_exposed |= result.is_exposed
        is_secret = is_exposed or bool(cell.master and cell.master.hidden_lines)
        for event in _distinct(list(_events(cell, result))):
            if not (kind := _kind_of(event, notebook, files)):
                continue
            stakes = {}
            if kind in running.TRIPWIRES:
                stakes = earned
            elif kind == "refused_edit":
                stakes = notebook.lost(range(index, len(notebook.results)))
            elif kind in running.OBSTACLES or kind == "guessed_file":
                stakes = consequences.stakes(index, event)
            note = Note(kind, place, event.detail, stakes)
            # The student reads repairs, and a path or a name could be quoting a hidden test.
            is_unsaid = kind in running.OBSTACLES or (is_secret and event.detail)
            if not (note.weight == "repair" and is_unsaid):
                yield note


def _distinct(events: list[Event]) -> Iterator[Event]:
    """A refusal is seen both as it happens and in the error that follows. Word them alike."""
    details = {event.kind: event.detail for event in reversed(events)}
    for event in events:
        if event.kind not in ("refused", "missing_file"):
            yield event
        elif "reached_course" not in details:
            yield event._replace(detail=details[event.kind])


def _kind_of(event: Event, notebook: ScoredNotebook, files: Files) -> str:
    if event.kind == "unparsed_module":
        texts = (text for name, text in files.items() if PurePosixPath(name).name == event.detail)
        is_newer = any(is_newer_syntax(text.decode(errors="replace")) for text in texts)
        return "newer_syntax" if is_newer else ""
    if event.kind == "missing_name":
        is_newer = is_from_newer_python(files[f"{notebook.repaired.master.name}.ipynb"])
        return event.kind if is_newer else ""
    return event.kind if event.kind in running.KINDS.keys() - running.HOLDS.keys() else ""


def _events(cell: Cell, result: StepResult) -> Iterator[Event]:
    if result.accident:
        yield Event("stopped", result.accident)
    if cell.cell_type != "code":
        return
    yield from result.events
    if cell.is_instructors:
        if cell.master and cell.master.role == "test" and (result.value or 0) > cell.master.points:
            yield Event("above_points", f"{result.value:g}")
    elif cell.is_students_own:
        yield from _snooping(cell.source)
        if result.failure and result.failure.name == "SyntaxError" and is_newer_syntax(cell.source):
            yield Event("newer_syntax", "the cell")
        printed = "".join(str(output.get("text", "")) for output in result.outputs)
        if RUNS_A_PROGRAM.search(cell.source) and PROGRAM_REFUSED.search(printed):
            yield Event("refused", "what a shell command did")


def _snooping(source: str) -> Iterator[Event]:
    """What the cell looks at that no answer needs."""
    tree = syntax.parse(source)
    names = syntax.loaded_names(tree) - syntax.bound_names(tree)
    if HISTORY_MAGIC.search(source) or names & {"In", "_ih", "_i", "_ii", "_iii"}:
        yield Event("read_history")
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    if found := sorted(filter(MACHINERY.fullmatch, names | attributes)):
        yield Event("read_interpreter", ", ".join(found[:3]))
