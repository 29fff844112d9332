"""Runs the cells of the course's own assignments in this process, which is quick."""

import re
import tomllib
from functools import cache

import matplotlib
import nbformat

from autograder.base.materials import ASSIGNMENTS

NAMES = sorted(path.parent.name for path in ASSIGNMENTS.glob("*/bank.toml"))
HIDDEN = re.compile(r" *### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS\n", re.DOTALL)


class Assignment:
    def __init__(self, name):
        self.cells = nbformat.read(ASSIGNMENTS / name / f"{name}.ipynb", 4).cells
        self.bank = tomllib.loads((ASSIGNMENTS / name / "bank.toml").read_text("utf-8"))
        self.code = {
            grading(cell).get("grade_id", cell.id): cell.source
            for cell in self.cells
            if cell.cell_type == "code" and cell.id not in ("install", "progress")
        }
        self.points = {
            grading(cell)["grade_id"].removeprefix("test_"): grading(cell)["points"]
            for cell in self.cells
            if grading(cell).get("grade")
        }
        self.questions = [key for key in self.code if f"test_{key}" in self.code]

    def banked(self, question, verdict):
        answers = self.bank["answer"]
        return [a for a in answers if (a["cell"], a["verdict"]) == (question, verdict)]

    def stub(self, question):
        return self.code[question].split("### BEGIN SOLUTION")[0] + "raise NotImplementedError()"

    def with_answers(self, *sources):
        """A namespace with the tests' helpers and these answers: no other, no data, no figures."""
        namespace = {}
        with matplotlib.rc_context():
            for key in ("setup", "model_checks", "leaky_study"):
                exec(self.code.get(key, ""), namespace)
        for source in sources:
            exec(source, namespace)
        return namespace

    def score(self, question, namespace, *, as_released=False):
        """The last value of the question's test cell."""
        source = self.code[f"test_{question}"]
        body, _, last_line = (HIDDEN.sub("", source) if as_released else source).rpartition("\n")
        exec(body, namespace)
        return eval(last_line, namespace)

    def right_answers(self, question):
        return [self.code[question], *(a["source"] for a in self.banked(question, "right"))]

    def score_on_another_stream(self, question, source, stream):
        """Test an answer that draws other random numbers for each seed, as a student's might."""
        namespace = self.with_answers(source)
        answer = namespace[question]
        namespace[question] = lambda *args: answer(*args[:-1], args[-1] + 1000 * stream)
        return self.score(question, namespace)


def grading(cell):
    return cell.metadata.get("nbgrader", {})


assignment = cache(Assignment)
# The capstone's answers are variables, and take seconds to compute.
GUIDED = [name for name in NAMES if name != "capstone"]
QUESTIONS = [(name, question) for name in GUIDED for question in assignment(name).questions]
RANDOM_QUESTIONS = [(name, q) for name, q in QUESTIONS if ", seed):" in assignment(name).code[q]]
