"""nbgrader's own example course, read from the installed package, under both graders."""

import csv
import shutil
import sqlite3
from contextlib import chdir
from pathlib import Path

import nbgrader
from nbgrader.tests import run_nbgrader

from autograder.grading import grade
from autograder.store.course import Course

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
CELLS = """
    select student_id, notebook.name, base_cell.name, {columns} from {table}
    join base_cell on base_cell.id = cell_id
    join submitted_notebook on submitted_notebook.id = {table}.notebook_id
    join notebook on notebook.id = submitted_notebook.notebook_id
    join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
    order by 1, 2, 3
"""
QUERIES = [
    CELLS.format(table="grade", columns="auto_score, needs_manual_grade"),
    CELLS.format(table="comment", columns="auto_comment"),
    "select student_id, timestamp from submitted_assignment order by 1",
    "select name, cell_type, locked, source, checksum from source_cell order by 1",
    "select sql from sqlite_master order by name",
]


def contents(folder):
    with sqlite3.connect(folder / "gradebook.db") as connection:
        return [connection.execute(query).fetchall() for query in QUERIES]


def test_the_user_guide_scores_the_same_in_every_cell(tmp_path):
    stock, ours = tmp_path / "stock", tmp_path / "ours"
    for name in ("source", "submitted"):
        shutil.copytree(GUIDE / name, stock / name)
    with Course.open(stock).gradebook():
        pass
    with chdir(stock):
        run_nbgrader(
            ["generate_assignment", "ps1", "--IncludeHeaderFooter.header=source/header.ipynb"]
        )
        shutil.copytree(stock, ours)
        run_nbgrader(["autograde", "ps1"])

    grade(Course.open(ours), "ps1")
    assert contents(ours) == contents(stock)

    with chdir(ours):
        run_nbgrader(["generate_feedback", "ps1"])
        run_nbgrader(["export"])
    with (ours / "grades.csv").open() as file:
        totals = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert totals == {"bitdiddle": 1.5, "hacker": 3.0}
    assert len(list(ours.glob("feedback/*/ps1/*.html"))) == 4
