"""Simulated classes to time: three synthetic workloads, and one for each of our assignments."""

import json
import random
import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from autograder.base.files import write_files
from autograder.notebook.filling import filled_in
from autograder.release.bank import read_bank
from autograder.release.new_course import create_course
from autograder.release.simulation import simulated_answers
from autograder.store.course import Course
from autograder.store.source import load_masters
from benchmarks.commands.running import output_of

SYNTHETIC = "ps1"
END_OF_HIDDEN = re.compile(r"^( *)### END HIDDEN TESTS", re.MULTILINE)
LIBRARIES = """\
import matplotlib.pyplot as plt
import pandas as pd
from sklearn import cluster, datasets, ensemble, metrics
wine, kind = datasets.load_wine(return_X_y=True, as_frame=True)
wine.tail()"""
# A question's name, its answer with a choice in it, the right and a wrong choice, and its test.
ARITHMETIC = [
    (
        "middle",
        "def middle(x):\n    return np.CHOICE(x)",
        "median",
        "mean",
        "middle([0, 1, 8]) == 1",
    ),
    ("reach", "def reach(x):\n    return np.CHOICE(x)", "ptp", "max", "reach([2, 7]) == 5"),
    (
        "nearest",
        "def nearest(x):\n    return np.CHOICE(x)",
        "argmin",
        "min",
        "nearest([5, 3]) == 1",
    ),
]
ANALYSIS = [
    (
        "scores",
        "fits = [cluster.KMeans(k, n_init=5, random_state=SEED).fit(wine) for k in range(2, 7)]\n"
        "scores = pd.Series([metrics.CHOICE(wine, fit.labels_) for fit in fits])\nscores",
        *("silhouette_score", "calinski_harabasz_score", "scores.max() < 1"),
    ),
    (
        "chart",
        "axes = plt.figure().gca()\naxes.CHOICE(scores.index, scores)",
        "plot",
        "bar",
        "axes.lines",
    ),
]
FOREST = (
    "forest",
    "forest = ensemble.RandomForestClassifier(300, oob_score=CHOICE, random_state=SEED)\n"
    "forest.fit(wine, kind).n_classes_",
    *("True", "False", "forest.oob_score_ > 0.9"),
)
# Harmless lines of the sort that students put at the top of their work.
HABITS = [
    "import warnings\nwarnings.simplefilter('ignore')",
    "import os\nprint(sorted(os.listdir()))",
    "import sys, time\nprint(sys.platform)",
    "%config InlineBackend.figure_format = 'png'",
    "from pathlib import Path\nhere = Path.cwd()",
    "history = []\ndef remember(value):\n    history.append(value)",
    "def noise(shape=(3,)):\n    np.random.seed(1)\n    return np.random.normal(size=shape)",
    "class Result:\n    pass",
]
WORKLOADS = {
    "light": ("", ARITHMETIC),
    "typical": (LIBRARIES, [*ARITHMETIC, *ANALYSIS]),
    "heavy": (LIBRARIES, [*ARITHMETIC, *ANALYSIS, FOREST]),
}


def synthetic_class(folder: Path, work: str, size: int) -> Path:
    """Write a course whose `expected.json` holds each student's total."""
    setup, questions = WORKLOADS[work]
    cells = [_cell(f"import numpy as np\n{setup}", "setup")]
    for name, answer, right, _, test in questions:
        solution = answer.replace("CHOICE", right).replace("SEED", "0")
        cells.append(
            _cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", name, solution=True)
        )
        hidden = f"### BEGIN HIDDEN TESTS\nassert {test}\n### END HIDDEN TESTS"
        cells.append(_cell(hidden, f"test_{name}", grade=True, points=1))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    master = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    write_files(folder, {f"source/{SYNTHETIC}/problem1.ipynb": master.encode()})
    (folder / "nbgrader_config.py").touch()
    output_of(folder, "nbgrader", "generate_assignment", SYNTHETIC)

    masters, rng, expected = load_masters(Course.open(folder), SYNTHETIC), random.Random(0), {}
    for student in student_ids(size):
        answers, expected[student] = {}, 0
        for name, answer, right, wrong, _ in questions:
            is_right = rng.random() < 0.75
            typed = answer.replace("CHOICE", right if is_right else wrong)
            answers[name] = f"# {student}\n" + typed.replace("SEED", str(rng.getrandbits(30)))
            expected[student] += is_right
        write_files(folder / "submitted" / student / SYNTHETIC, filled_in(masters, answers))
    (folder / "expected.json").write_text(json.dumps(expected))
    return folder


def class_from_bank(folder: Path, assignment: str, size: int) -> Path:
    create_course(folder)
    output_of(folder, "nbgrader", "generate_assignment", assignment)
    course, rng = Course.open(folder), random.Random(0)
    masters = load_masters(course, assignment)
    bank = read_bank(course, assignment, masters)
    for student in student_ids(size):
        answers = simulated_answers(masters, bank, rng)
        write_files(folder / "submitted" / student / assignment, filled_in(masters, answers))
    return folder


def add_habits(folder: Path) -> Path:
    """Give each student two of the habits, in a new cell below the first code cell."""
    rng = random.Random(0)
    for path in sorted(folder.glob("submitted/*/*/*.ipynb")):
        notebook = json.loads(path.read_bytes())
        first = [cell["cell_type"] for cell in notebook["cells"]].index("code")
        notebook["cells"].insert(first + 1, new_code_cell("\n".join(rng.sample(HABITS, 2))))
        path.write_text(json.dumps(notebook))
    return folder


def change_a_test(folder: Path, assignment: str) -> None:
    """Add a hidden line to the middle test. It changes no score."""
    (path,) = folder.glob(f"source/{assignment}/*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    tests = [cell for cell in notebook.cells if END_OF_HIDDEN.search(cell.source)]
    middle = tests[len(tests) // 2]
    middle.source = END_OF_HIDDEN.sub(r"\1assert 2 > 1\n\g<0>", middle.source, count=1)
    nbformat.write(notebook, path)


def student_ids(size: int) -> list[str]:
    return [f"s{number:05}" for number in range(size)]


def _cell(source: str, name: str, **tags: object) -> nbformat.NotebookNode:
    defaults = {"grade": False, "solution": False, "task": False, "schema_version": 3}
    locked = {"grade_id": name, "locked": not tags.get("solution")}
    return new_code_cell(source, metadata={"nbgrader": defaults | locked | tags})
