"""Runs the cells of the course's own assignments in this process, which is quick."""

import tomllib
from functools import cache

import matplotlib
import nbformat

from autograder.base.materials import ASSIGNMENTS
from course_utils.checks import CheckFailed

NAMES = sorted(path.parent.name for path in ASSIGNMENTS.glob("*/bank.toml"))


class Assignment:
    def __init__(self, name):
        self.cells = nbformat.read(ASSIGNMENTS / name / f"{name}.ipynb", 4).cells
        self.bank = tomllib.loads((ASSIGNMENTS / name / "bank.toml").read_text("utf-8"))
        self.code = {
            grading(cell).get("grade_id", cell.id): cell.source
            for cell in self.cells
            if cell.cell_type == "code"
        }
        self.questions = [key for key in self.code if f"test_{key}" in self.code]

    def banked(self, question, verdict):
        answers = self.bank["answer"]
        return [a for a in answers if (a["cell"], a["verdict"]) == (question, verdict)]

    def stub(self, question):
        return self.code[question].split("### BEGIN SOLUTION")[0] + "raise NotImplementedError()"

    def with_answer(self, source):
        """A namespace with the tests' helpers and this answer: no other, no data, no figures."""
        namespace = {}
        with matplotlib.rc_context():
            for key in ("setup", "model_checks", "leaky_study"):
                exec(self.code.get(key, ""), namespace)
        exec(source, namespace)
        return namespace

    def first_failure(self, question, namespace):
        """("visible" or "hidden", the error), or None if the answer earns its points."""
        halves = self.code[f"test_{question}"].split("### BEGIN HIDDEN TESTS")
        for part, source in zip(("visible", "hidden"), halves, strict=True):
            try:
                exec(source, namespace)
            except CheckFailed as error:
                return part, error
        return None

    def right_answers(self, question):
        return [self.code[question], *(a["source"] for a in self.banked(question, "right"))]

    def failure_on_another_stream(self, question, source, stream):
        """Test an answer that draws other random numbers for each seed, as a student's might."""
        namespace = self.with_answer(source)
        answer = namespace[question]
        namespace[question] = lambda *args: answer(*args[:-1], args[-1] + 1000 * stream)
        return self.first_failure(question, namespace)


def grading(cell):
    return cell.metadata.get("nbgrader", {})


assignment = cache(Assignment)
QUESTIONS = [(name, question) for name in NAMES for question in assignment(name).questions]
RANDOM_QUESTIONS = [(name, q) for name, q in QUESTIONS if ", seed):" in assignment(name).code[q]]
