"""What students and CI wait for."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from autograder.base import materials
from autograder.base.files import write_files
from autograder.notebook.filling import filled_in, model_answers
from autograder.release.new_course import create_course
from autograder.store.course import Course
from autograder.store.source import load_masters
from benchmarks.commands.running import Row, output_of, seconds, speed_up

LECTURES = materials.notebooks_folder() / "lectures"
HEAVY = {"nbgrader", "numpy", "pandas", "IPython", "sqlalchemy", "nbformat", "matplotlib"}


def checking(folder: Path) -> Iterator[Row]:
    create_course(folder / "course")
    course = Course.open(folder / "course")
    for name in ("clustering", "evaluation", "iris"):
        masters = load_masters(course, name)
        write_files(folder / name, filled_in(masters, model_answers(masters)))
        ours = seconds(folder / name, "course", "check", f"{name}.ipynb", repeats=3)
        theirs = seconds(folder / name, "nbgrader", "validate", f"{name}.ipynb", repeats=3)
        yield speed_up(f"Check `{name}`", ours, "nbgrader validate", theirs, 2)

    program = "import sys, autograder.cli; print(*sys.modules)"
    heavy = HEAVY & set(output_of(folder, sys.executable, "-c", program).split())
    ours = seconds(folder, "course", "--help", repeats=5)
    imported = ", ".join(sorted(heavy)) or "none"
    yield Row("`course --help`", f"{ours:.2f} s", "", imported, "no heavy import", not heavy)


def verifying(folder: Path) -> Iterator[Row]:
    seconds(folder, "course", "verify")  # So that neither side pays for compilation.
    ours = seconds(folder, "course", "verify")
    theirs = seconds(folder, "pytest", "--nbval", "--nbval-current-env", LECTURES)
    yield speed_up("Verify all lectures", ours, "pytest --nbval", theirs, 1.7)


def first_lectures(folder: Path) -> Iterator[Row]:
    """Any lecture may be a student's first, so each starts with nothing compiled."""
    waits = {}
    for lecture in sorted(LECTURES.glob("*.ipynb")):
        cache = {"NUMBA_CACHE_DIR": str(folder / lecture.stem)}
        notebook = nbformat.read(lecture, as_version=4)
        client = NotebookClient(notebook, timeout=120)
        with client.setup_kernel(env=os.environ | cache, cwd=str(folder)):
            for index, cell in enumerate(notebook.cells):
                started = time.perf_counter()
                client.execute_cell(cell, index)
                waits[f"{lecture.stem}, cell {index + 1}"] = time.perf_counter() - started
    slowest = max(waits, key=waits.__getitem__)
    what = "Slowest lecture cell, nothing compiled"
    yield Row(what, f"{waits[slowest]:.2f} s", "", slowest, "under 10 s", waits[slowest] < 10)
