"""Puts a synthetic class's questions to otter-grader."""

import json
import time
from pathlib import Path

from autograder.store.course import Course
from autograder.store.source import load_masters
from benchmarks.commands.classes import SYNTHETIC
from benchmarks.commands.running import output_of


def grade_with_otter(
    otter: str, folder: Path, students: list[str]
) -> tuple[float, dict[str, float]]:
    """Return the seconds that one `otter run` a student takes in all, and their totals."""
    (master,) = load_masters(Course.open(folder), SYNTHETIC)
    work = folder / "otter"
    (work / "tests").mkdir(parents=True)
    for test in master.tests:
        (work / "tests" / f"{test.name}.py").write_text(
            "from otter.test_files import test_case\n"
            f"OK_FORMAT = False\nname = {test.name!r}\npoints = {test.points}\n"
            f"@test_case()\ndef test(env):\n    exec({test.source!r}, dict(env))\n"
        )
    output_of(work, otter, "generate", "--output-path", "autograder.zip")

    elapsed, totals = 0.0, {}
    for student in students:
        notebook = json.loads(
            (folder / f"submitted/{student}/{SYNTHETIC}/problem1.ipynb").read_bytes()
        )
        cells = notebook["cells"]
        notebook["cells"] = [c for c in cells if not c["metadata"].get("nbgrader", {}).get("grade")]
        (work / "problem1.ipynb").write_text(json.dumps(notebook))
        started = time.perf_counter()
        output_of(work, otter, "run", "--autograder", "autograder.zip", "problem1.ipynb")
        elapsed += time.perf_counter() - started
        results = json.loads((work / "results.json").read_bytes())
        totals[student] = sum(test.get("score", 0) for test in results["tests"])
    return elapsed, totals
