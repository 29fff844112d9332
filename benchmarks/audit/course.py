"""A graded and marked course folder of any size, with three essays and a page of code each."""

import random
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader import api
from sqlalchemy import func, update

from autograder.base.files import write_files
from autograder.notebook.filling import filled_in
from autograder.store.course import Course
from autograder.store.source import load_masters
from benchmarks.audit.classes import banked_code, honest_code, reworded
from benchmarks.commands.running import output_of


def marked_course(folder: Path, texts: dict[str, list[str]], size: int, rng: random.Random) -> None:
    code, essays = banked_code("iris"), dict(list(texts.items())[:3])
    cells = [new_code_cell("", metadata=_answer(name)) for name in code]
    cells += [new_markdown_cell("", metadata=_answer(f"q{name}", points=3)) for name in essays]
    master = nbformat.writes(new_notebook(cells=cells))
    write_files(folder, {"source/hw/hw.ipynb": master.encode(), "nbgrader_config.py": b""})
    masters = load_masters(course := Course.open(folder), "hw")
    for number in range(size):
        answers = {name: text.source for name, text in honest_code(code, rng).items()}
        for name, real in essays.items():  # A class larger than the data has copies in it.
            text = real[number % len(real)]
            answers[f"q{name}"] = text if number < len(real) else reworded(text, rng)
        write_files(folder / f"submitted/s{number}/hw", filled_in(masters, answers))
    output_of(folder, "course", "grade", "hw")
    with course.transaction(writes=True) as connection:
        marks = {"manual_score": func.abs(func.random()) % 4, "needs_manual_grade": False}
        connection.execute(update(api.Grade).values(marks))


def _answer(name: str, **points: float) -> dict[str, object]:
    tags = {"grade": bool(points), "solution": True, "locked": False, "task": False}
    return {"nbgrader": {"grade_id": name, "schema_version": 3, **tags, **points}}
