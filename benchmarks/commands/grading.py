"""`course grade` and the commands that follow it."""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from autograder.base import materials
from autograder.store.course import Course
from autograder.store.scores import AutoScores, read_scores
from benchmarks.commands.classes import SYNTHETIC, class_from_bank, student_ids, synthetic_class
from benchmarks.commands.otter import grade_with_otter
from benchmarks.commands.running import Row, peak_megabytes, seconds, speed_up

TARGETS = {"light": 20, "typical": 20, "heavy": 10}
STOCK = "nbgrader autograde"


@dataclass(frozen=True)
class Plan:
    folder: Path
    students: int
    sample: int
    """How many of the students the slowest peers grade; their time is scaled up from these."""
    make_class: Path | None

    def synthetic(self, name: str, work: str, size: int = 0) -> Path:
        return synthetic_class(self.folder / name, work, size or self.students, self.make_class)

    @property
    def scaled(self) -> str:
        return f", scaled from {self.sample}" if self.sample < self.students else ""


def against_stock(plan: Plan) -> Iterator[Row]:
    for work, target in TARGETS.items():
        folder = plan.synthetic(work, work)
        stock = _copy(folder, "stock")
        ours = seconds(folder, "course", "grade", SYNTHETIC)
        theirs = seconds(stock, "nbgrader", "autograde", SYNTHETIC)
        agrees = _is_as_expected(folder) and _scores(folder) == _scores(stock)
        yield speed_up(f"Grade {plan.students}, {work}", ours, STOCK, theirs, target, agrees)
        if work == "typical":
            ours = seconds(folder, "course", "feedback", SYNTHETIC)
            theirs = seconds(stock, "nbgrader", "generate_feedback", SYNTHETIC)
            yield speed_up(f"Feedback, {plan.students}", ours, "generate_feedback", theirs, 3)


def our_assignments(plan: Plan) -> Iterator[Row]:
    start_up = seconds(plan.folder, sys.executable, "-c", "import nbgrader", repeats=3)
    for path in sorted(materials.ASSIGNMENTS.glob("*/*.ipynb")):
        name = path.stem
        folder = class_from_bank(plan.folder / name, name, plan.students)
        stock = _copy(folder, "stock", student_ids(plan.sample))
        ours = seconds(folder, "course", "grade", name)
        each = (seconds(stock, "nbgrader", "autograde", name) - start_up) / plan.sample
        agrees = _scores(stock, name).items() <= _scores(folder, name).items()
        theirs = start_up + each * plan.students
        yield speed_up(
            f"Grade {plan.students}, `{name}`", ours, STOCK + plan.scaled, theirs, 8, agrees
        )


def other_graders(plan: Plan) -> Iterator[Row]:
    folder = plan.synthetic("peers", "typical")
    sample = student_ids(plan.sample)
    halves = [_copy(folder, f"half{half}", sample[half::2]) for half in (0, 1)]
    what, scale = f"Grade {plan.students}, typical", plan.students / plan.sample
    ours = seconds(folder, "course", "grade", SYNTHETIC)

    start_up = seconds(folder, sys.executable, "-c", "import nbgrader", repeats=3)
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda half: seconds(half, "nbgrader", "autograde", SYNTHETIC), halves))
    theirs = start_up + (time.perf_counter() - started - start_up) * scale
    agrees = (_scores(halves[0]) | _scores(halves[1])).items() <= _scores(folder).items()
    yield speed_up(what, ours, "two nbgrader processes" + plan.scaled, theirs, agrees=agrees)

    if otter := shutil.which("otter"):
        elapsed, totals = grade_with_otter(otter, folder, sample)
        agrees = totals.items() <= _totals(folder).items()
        yield speed_up(what, ours, "otter run" + plan.scaled, elapsed * scale, agrees=agrees)


def large_classes(plan: Plan) -> Iterator[Row]:
    small, large = (plan.synthetic(f"size{size}", "light", size) for size in (100, 1000))
    times = [seconds(folder, "course", "grade", SYNTHETIC) for folder in (small, large)]
    peaks = [peak_megabytes(f, "course", "grade", SYNTHETIC, "--force") for f in (small, large)]
    for what, unit, few, many in (
        ("time a student", "ms", times[0] * 10, times[1]),
        ("peak memory", "MB", *peaks),
    ):
        cells = (f"{many:.0f} {unit}", f"for 100: {few:.0f} {unit}", f"{many / few - 1:+.0%}")
        is_met = many <= 1.2 * few
        yield Row(f"1,000, light: {what}", *cells, "under +20%", is_met, _is_as_expected(large))

    folder = plan.synthetic("size300", "light", 300)
    seconds(folder, "course", "grade", SYNTHETIC)
    theirs = seconds(folder, sys.executable, "-c", "import nbgrader", repeats=3)
    for what, command in (("Grade 300, nothing changed", "grade"), ("Export 300", "export")):
        ours = seconds(folder, "course", command, SYNTHETIC, repeats=3)
        cells = (f"{ours:.2f} s", f"import nbgrader: {theirs:.2f} s", f"{ours / theirs:.2f} of it")
        yield Row(what, *cells, "under 2", ours < 2 * theirs)


def _copy(folder: Path, name: str, students: list[str] | None = None) -> Path:
    copy = Path(shutil.copytree(folder, f"{folder}-{name}"))
    for submission in (copy / "submitted").iterdir():
        if students is not None and submission.name not in students:
            shutil.rmtree(submission)
    return copy


def _scores(folder: Path, assignment: str = SYNTHETIC) -> dict[str, AutoScores]:
    with Course.open(folder).gradebook() as gradebook:
        return read_scores(gradebook, assignment)[0]


def _totals(folder: Path) -> dict[str, float]:
    return {
        student: sum(filter(None, cells.values())) for student, cells in _scores(folder).items()
    }


def _is_as_expected(folder: Path) -> bool:
    return _totals(folder) == json.loads((folder / "expected.json").read_bytes())
