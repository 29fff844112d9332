"""A course as stock nbgrader leaves it after autograding, built without running any code."""

import logging
import shutil
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.converters import GenerateAssignment

from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.outline import Outline
from autograder.store.records import Record, submission_digest, write_record

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
VISIBLE_TEST = "assert mean([1, 3]) == 2"
HIDDEN_TEST = "assert mean([7001, 7003]) == 7002"
MARK_SCHEME = "One point for each labelled axis."


def course_cell(cell, name, *, points=None, solution=False, task=False):
    cell.metadata["nbgrader"] = {
        "grade_id": name,
        "grade": points is not None and not task,
        "solution": solution,
        "locked": not solution,
        "task": task,
        "schema_version": 3,
    } | ({} if points is None else {"points": points})
    return cell


def master(begin="BEGIN HIDDEN TESTS", end="END HIDDEN TESTS"):
    answer = "def mean(xs):\n    ### BEGIN SOLUTION\n    return sum(xs) / 2\n    ### END SOLUTION"
    test = f"{VISIBLE_TEST}\n### {begin}\n{HIDDEN_TEST}\n### {end}"
    task = f"Draw it.\n=== BEGIN MARK SCHEME ===\n{MARK_SCHEME}\n=== END MARK SCHEME ==="
    cells = [
        new_markdown_cell("## The `mean`"),
        course_cell(new_code_cell(answer), "mean", solution=True),
        course_cell(new_code_cell(test), "test_mean", points=4),
        course_cell(new_code_cell("assert callable(mean)"), "test_open", points=1),
        new_markdown_cell("## Discussion (5 points)"),
        course_cell(new_markdown_cell("Outliers."), "essay", points=3, solution=True),
        course_cell(new_markdown_cell(task), "plot", points=2, task=True),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def printing(text):
    return new_code_cell("work()", outputs=[new_output("stream", text=text)])


def showing(data, **metadata):
    output = new_output("display_data", data=data, metadata=metadata)
    return new_code_cell("show()", outputs=[output])


@dataclass
class GradedCourse:
    course: Course

    @classmethod
    def create(cls, root: Path, *, config="", notebooks=None):
        """Release the assignment ps1, which has one notebook, p1, unless others are given."""
        (root / "source" / "ps1").mkdir(parents=True)
        (root / "nbgrader_config.py").write_text(
            f"c = get_config()\nc.CourseDirectory.course_id = 'stats'\n{config}\n"
        )
        for name, notebook in (notebooks or {"p1": master()}).items():
            nbformat.write(notebook, root / "source" / "ps1" / f"{name}.ipynb")
        cls(Course.open(root)).run_stock(GenerateAssignment)
        return cls(Course.open(root))

    def run_stock(self, converter):
        course = Course.open(self.course.root)
        course.directory.assignment_id = "ps1"
        # To create the gradebook itself, nbgrader would need `alembic` on the PATH.
        with chdir(course.root), course.gradebook():
            converter(
                course.directory, config=course.config, log=logging.getLogger("stock")
            ).start()

    def hand_in(self, student, *, score=4, essay="Skewed data.", extra=(), name=None, edit=None):
        """Add a student whose p1 earned `score` for test_mean, and the point for test_open."""
        notebook = nbformat.read(self.course.folder("source", "ps1") / "p1.ipynb", 4)
        notebook.cells[1].source = "def mean(xs):\n    return sum(xs) / len(xs)"
        notebook.cells[5].source = essay
        notebook.cells += extra
        if edit:
            edit(notebook)
        for step in ("submitted", "autograded"):
            self.course.folder(step, "ps1", student).mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, self.course.folder(step, "ps1", student) / "p1.ipynb")
        with self.course.gradebook() as gradebook:
            gradebook.update_or_create_student(student, first_name=name)
            gradebook.update_or_create_submission("ps1", student)
            for cell, points in (("test_mean", score), ("test_open", 1)):
                grade = gradebook.find_grade(cell, "p1", "ps1", student)
                grade.auto_score, grade.needs_manual_grade = points, False
            gradebook.db.commit()

    def mark(self, student, cell, points=None, comment=None):
        with self.course.gradebook() as gradebook:
            if points is not None:
                grade = gradebook.find_grade(cell, "p1", "ps1", student)
                grade.manual_score, grade.needs_manual_grade = points, False
            if comment is not None:
                gradebook.find_comment(cell, "p1", "ps1", student).manual_comment = comment
            gradebook.db.commit()

    def record(self, student, status="graded", flags=(), repairs=(), notes=(), **fields):
        work = submission_digest(self.course, "ps1", student)
        kind = "worded_hold" if status == "held" else "worded_flag"
        notes = [*notes, *(Note(kind, detail=flag) for flag in flags)]
        notes += [Note("worded_repair", detail=repair) for repair in repairs]
        record = Record(status, work, Outline(self.course, "ps1").digest, notes=notes, **fields)
        write_record(self.course, "ps1", student, record)

    def page(self, student, notebook="p1"):
        return self.course.folder("feedback", "ps1", student) / f"{notebook}.html"

    def copy_to(self, folder: Path):
        return GradedCourse(Course.open(shutil.copytree(self.course.root, folder)))


def visible_text(html):
    body = BeautifulSoup(html, "html.parser")
    for tag in body("style"):
        tag.decompose()
    return " ".join(body.get_text().split())
