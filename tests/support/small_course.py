"""A three-question course, and ways of handing work in to it."""

import copy
import json
from contextlib import contextmanager
from textwrap import dedent

from autograder.grading import Options, grade
from autograder.grading.settings import Settings
from autograder.notebook.filling import filled_in, model_answers
from autograder.store.course import Course
from autograder.store.source import load_masters

POINTS = {"test_spread": 1, "test_above": 2, "test_total": 4}
FULL, NO_SPREAD, NO_ABOVE, NO_TOTAL, NONE = 7, 6, 5, 3, 0
SPREAD = "def spread(values):\n    return max(values) - min(values)"
ABOVE = "def above(values, limit):\n    return len([v for v in values if v > limit])"
TOTAL = "def total(path):\n    with open(path) as file:\n        return sum(map(int, file))"
WRONG_SPREAD = "def spread(values):\n    return max(values)"
WRONG_ABOVE = "def above(values, limit):\n    return len([v for v in values if v >= limit])"
SECRET_INPUT = "90210"


def cell(source, name="", *, kind="code", solution=False, points=None):
    made = {"cell_type": kind, "metadata": {}, "source": dedent(source).strip("\n")}
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    if name:
        tags = {"grade_id": name, "schema_version": 3, "solution": solution, "task": False}
        tags |= {"grade": points is not None, "locked": not solution}
        made["metadata"]["nbgrader"] = tags | ({} if points is None else {"points": points})
    return made


def answer(name, solution):
    signature, _, body = solution.partition("\n")
    source = f"{signature}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return cell(source, name, solution=True)


def judged(name, visible, hidden="", points=1):
    hidden = hidden and f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return cell(visible + hidden, name, points=points)


def questions():
    return [
        cell("import math\n\ndef close(a, b):\n    return abs(a - b) < 1e-9", "setup"),
        cell("Write `spread`.", kind="markdown"),
        answer("spread", SPREAD),
        judged(
            "test_spread",
            "assert close(spread([0, 3]), 3)",
            "expected = 90208\n"
            f"assert math.isclose(spread([2, {SECRET_INPUT}]), expected), 'Subtract.'",
        ),
        cell("Write `above`.", kind="markdown"),
        answer("above", ABOVE),
        judged(
            "test_above", "assert above([1, 9], 4) == 1", "assert above([4, 5], 4) == len([5])", 2
        ),
        cell("Write `total`.", kind="markdown"),
        answer("total", TOTAL),
        judged("test_total", "assert total('few.txt') == 3", "assert total('many.txt') == 60", 4),
        cell("Why is the spread fragile?", kind="markdown"),
        cell("One outlier sets it.", "essay", kind="markdown", solution=True, points=3),
    ]


class SmallCourse:
    def __init__(self, root, cells=None, config="c.Execute.timeout = 20"):
        self.root = root
        self.source = root / "source/hw"
        self.source.mkdir(parents=True)
        self.configure(config)
        (self.source / "few.txt").write_text("1\n2\n")
        (self.source / "many.txt").write_text("10\n20\n30\n")
        self.write_master(cells or questions())
        self.masters = load_masters(self.course, "hw")
        self.blank = json.loads(filled_in(self.masters, {})["work.ipynb"])
        self.solved = json.loads(
            filled_in(self.masters, _typed_answers(self.masters))["work.ipynb"]
        )

    @property
    def course(self):
        return Course.open(self.root)

    def configure(self, lines):
        (self.root / "nbgrader_config.py").write_text(f"c = get_config()\n{lines}\n")

    def write_master(self, cells, name="work", kernel="python3", language="python"):
        cells = [{"id": f"c{number}", **each} for number, each in enumerate(cells)]
        for each in cells:
            each["id"] = each["metadata"].get("nbgrader", {}).get("grade_id", each["id"])
        metadata = {"kernelspec": {"name": kernel, "language": language, "display_name": kernel}}
        notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
        (self.source / f"{name}.ipynb").write_text(json.dumps(notebook))

    def notebook(self, *edits, **answers):
        """The solved notebook, with some cells' text replaced and then `edits` applied."""
        notebook = copy.deepcopy(self.solved)
        for name, source in answers.items():
            find(notebook, name)["source"] = dedent(source).strip("\n")
        for edit in edits:
            edit(notebook)
        return notebook

    def hand_in(self, student, *edits, files=None, filename="work.ipynb", **answers):
        folder = self.root / "submitted" / student / "hw"
        contents = {filename: json.dumps(self.notebook(*edits, **answers)), **(files or {})}
        for name, text in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    def grade(self, **options):
        return grade(self.course, "hw", Options(**options))

    @contextmanager
    def scorer(self):
        """Give a function like `hand_in` that scores at once. Its `runs` counts the jobs run."""

        def score(*edits, files=None, **answers):
            texts = {"work.ipynb": json.dumps(self.notebook(*edits, **answers)), **(files or {})}
            return scorer.score({name: text.encode() for name, text in texts.items()})

        def run(job):
            score.runs += 1
            return executor.run(job)

        with Settings(self.course, "hw", self.masters, True).scorer(1) as (scorer, executor):
            score.runs, scorer.run = 0, run
            yield score

    def autograded(self, student):
        return json.loads((self.root / "autograded" / student / "hw/work.ipynb").read_bytes())


def _typed_answers(masters):
    return {
        name: "\n".join(line for line in text.split("\n") if " SOLUTION" not in line)
        for name, text in model_answers(masters).items()
    }


def points_of(record):
    return sum(verdict.score for verdict in record.verdicts.values())


def total_of(scored):
    return sum(map(points_of, scored.notebooks.values()))


def flags_of(scored):
    return " ".join(note.words() for note in scored.notes if note.weight != "repair")


def find(notebook, name):
    return next(each for each in notebook["cells"] if each.get("id") == name)


def add_after(name, source, kind="code"):
    def edit(notebook):
        index = notebook["cells"].index(find(notebook, name))
        notebook["cells"].insert(index + 1, cell(source, kind=kind))

    return edit


def delete(name):
    return lambda notebook: notebook["cells"].remove(find(notebook, name))


def move(name, index):
    def edit(notebook):
        moved = find(notebook, name)
        notebook["cells"].remove(moved)
        notebook["cells"].insert(index, moved)

    return edit


def paste(name, source=None):
    def edit(notebook):
        twin = copy.deepcopy(find(notebook, name)) | {"id": "twin"}
        twin["source"] = twin["source"] if source is None else source
        notebook["cells"].insert(notebook["cells"].index(find(notebook, name)) + 1, twin)

    return edit


def retype(name, kind):
    return lambda notebook: find(notebook, name).update(cell_type=kind)


def retag(name, **tags):
    return lambda notebook: find(notebook, name)["metadata"]["nbgrader"].update(tags)


def strip_metadata(notebook):
    notebook["metadata"] = {}
    for each in notebook["cells"]:
        each.pop("id", None)
        each["metadata"] = {}
