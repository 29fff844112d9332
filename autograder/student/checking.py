"""`course check`: the visible tests, through the grader's own repair and scoring."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import CLUTTER, Files
from autograder.engine import runners
from autograder.engine.execution.executor import Executor
from autograder.engine.execution.job import MEGABYTE, NOT_ANSWERED, Setup, StepResult
from autograder.engine.repair import Cell
from autograder.engine.scoring import ScoredNotebook, Scorer
from autograder.engine.scoring.protection import with_imports
from autograder.notebook import syntax
from autograder.notebook.masters import Master
from autograder.notes import Held
from autograder.student.originals import find_original

CELL_SECONDS = 90
"""Longer than the grader's, as a first run also compiles the course's algorithms."""
MOST_FILES, MOST_BYTES = 2000, 200 * MEGABYTE
UNREMARKABLE = ("spare_copy", "retired_test", "answer_found", "new_cell", "addition_kept")
UNDEFINED = re.compile(r"name '(\w+)' is not defined")


@dataclass(frozen=True)
class Finding:
    question: str
    is_done: bool
    status: str
    advice: str = ""


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    problems: list[str]
    """Damage to the notebook, and errors outside the questions."""

    @property
    def is_ready(self) -> bool:
        return not self.problems and all(finding.is_done for finding in self.findings)


def check(path: Path) -> Checked:
    path = _find(path)
    try:
        master = find_original(path)
        if not master.tests:
            raise Held(f"{path.name} has no test cells. Is it an exercise?")
        notebook = _run(master, _files_beside(path) | {f"{master.name}.ipynb": path.read_bytes()})
    except Held as reason:
        raise CourseError(str(reason)) from None
    damage = [note.words() for note in notebook.repaired.notes if note.kind not in UNREMARKABLE]
    problems = [*damage, *_stray_errors(notebook)]
    return Checked(list(_findings(notebook)), problems)


def _find(path: Path) -> Path:
    """JupyterLab's terminal opens at the top of the work folder, above the exercises."""
    if path.is_file():
        return path
    below = [file for folder in Path().glob("exercises/*") if (file := folder / path).is_file()]
    if len(below) > 1:
        raise CourseError(f"Which one? Give its path: {' or '.join(map(str, sorted(below)))}.")
    if not below:
        raise CourseError(f"There is no notebook at {path}.")
    return below[0]


def _run(master: Master, files: Files) -> ScoredNotebook:
    environment = dict(os.environ) | runners.kernel_environment("validate")
    setup = Setup(
        environment=environment, is_sandboxed=False, is_for_many=False, draws_figures=False
    )
    setup = with_imports(setup, [master], {n: b"" for n in files if n.endswith(".py")})
    language = str(master.metadata.get("kernelspec", {}).get("language", "python"))
    kernel = runners.choose_kernel(master, "python3" if language.lower() == "python" else "")
    with Executor(setup, 1, can_fork=kernel is None) as executor:
        scorer = Scorer([master], {}, executor.run, {master.name: kernel}, lambda _: CELL_SECONDS)
        return scorer.score(files).notebooks[master.name]


def _files_beside(path: Path) -> Files:
    """Nearest first, up to a limit: the notebook may lie in a folder full of other things."""
    files: Files = {}
    room, folders = MOST_BYTES, deque([path.parent])
    while folders and len(files) < MOST_FILES:
        for entry in sorted(folders.popleft().glob("[!.]*"))[:MOST_FILES]:
            if entry.name in CLUTTER or ".ipynb" in entry.name or not os.access(entry, os.R_OK):
                continue
            if entry.is_dir() and not entry.is_symlink():
                folders.append(entry)
            elif entry.is_file() and (size := entry.stat().st_size) <= room:
                files[entry.relative_to(path.parent).as_posix()] = entry.read_bytes()
                room -= size
    return files


def _findings(notebook: ScoredNotebook) -> Iterator[Finding]:
    cells = notebook.repaired.cells
    answer = None
    for index, cell in enumerate(cells):
        role = cell.master.role if cell.master else "plain"
        if role == "answer":
            answer = index
        elif role == "written":
            is_blank = cell.is_unanswered or not cell.source.strip()
            yield Finding(cell.name, not is_blank, "not answered" if is_blank else "written")
        elif cell.master and role == "test":
            verdict = notebook.verdicts[cell.name]
            question = cell.name.removeprefix("test_")
            is_blank = answer is not None and cells[answer].is_unanswered
            if not verdict.message and not is_blank:
                yield Finding(question, True, "passes")
            elif is_blank or verdict.message == NOT_ANSWERED:
                yield Finding(question, False, "not answered", _where(cells, answer))
            else:
                cause = "" if answer is None else _error_in(notebook, answer)
                cause = cause or _explained(notebook, index, verdict.message)
                yield Finding(question, False, "fails", f"{cause}\n{_where(cells, answer)}".strip())


def _stray_errors(notebook: ScoredNotebook) -> Iterator[str]:
    cells = notebook.repaired.cells
    for index, cell in enumerate(cells):
        is_own = cell.is_students_own and not cell.is_unanswered
        is_answer = cell.master and cell.master.role == "answer"
        error = _error_in(notebook, index) if is_own else ""
        if error and not (is_answer and _is_reported(notebook, index)):
            yield f"{error} {_where(cells, index)}"


def _is_reported(notebook: ScoredNotebook, answer: int) -> bool:
    """Whether the test below an answer fails, and so already shows the answer's error."""
    verdicts = (notebook.verdicts.get(cell.name) for cell in notebook.repaired.cells[answer:])
    return bool(next((verdict.message for verdict in verdicts if verdict), ""))


def _error_in(notebook: ScoredNotebook, index: int) -> str:
    result: StepResult = notebook.results[index]
    if result.accident:
        return f"The cell {result.accident}."
    errors = [output for output in result.outputs if output.get("output_type") == "error"]
    if not errors:
        return ""
    return _explained(notebook, index, f"{errors[0]['ename']}: {errors[0]['evalue']}")


def _explained(notebook: ScoredNotebook, index: int, message: str) -> str:
    """A name that is missing in a clean run was made out of order, or in a cell since deleted."""
    if not (undefined := UNDEFINED.search(message)):
        return message
    name, cells = undefined[1], notebook.repaired.cells
    makers = [
        number
        for number, cell in enumerate(cells)
        if cell.cell_type == "code" and name in syntax.global_names(syntax.parse(cell.source))
    ]
    if not makers:
        return f"No cell defines `{name}`. Is it misspelt, or from a cell that you deleted?"
    if makers[0] > index:
        return (
            f"`{name}` is defined only later, in {_title(cells, makers[0])}. "
            "The grader runs cells from top to bottom, so move it up."
        )
    return message


def _where(cells: list[Cell], index: int | None) -> str:
    return "" if index is None else f"Go to {_title(cells, index)}."


def _title(cells: list[Cell], index: int) -> str:
    lines = [line for line in cells[index].source.split("\n") if line.strip()] or [""]
    return f"cell {index + 1}, `{lines[0].strip()[:60]}`"
