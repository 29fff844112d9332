"""`course grade` and the commands that follow it."""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from autograder.store.course import Course
from autograder.store.scores import AutoScores
from autograder.store.sheet import read_sheet
from benchmarks.commands.classes import (
    SYNTHETIC,
    add_habits,
    change_a_test,
    class_from_bank,
    student_ids,
    synthetic_class,
)
from benchmarks.commands.otter import grade_with_otter
from benchmarks.commands.running import Row, peak_megabytes, seconds, speed_up

TARGETS = {"light": 30, "typical": 30, "heavy": 15}
STOCK = "nbgrader autograde"


@dataclass(frozen=True)
class Plan:
    folder: Path
    students: int
    sample: int
    """How many of the students the slowest peers grade; their time is scaled up from these."""
    assignments: list[str]

    def synthetic(self, name: str, work: str, size: int = 0) -> Path:
        return add_habits(synthetic_class(self.folder / name, work, size or self.students))

    @property
    def scaled(self) -> str:
        return f", scaled from {self.sample}" if self.sample < self.students else ""


def against_stock(plan: Plan) -> Iterator[Row]:
    for work, target in TARGETS.items():
        folder = plan.synthetic(work, work)
        ours, row = _beside_stock(plan, folder, SYNTHETIC, work, target)
        yield replace(row, agrees=row.agrees and _is_as_expected(folder))
        if work != "typical":
            continue
        plain = synthetic_class(plan.folder / "plain", work, plan.students)
        without = seconds(plain, "course", "grade", SYNTHETIC)
        cells = (f"{ours:.2f} s", f"without habits: {without:.2f} s", f"{ours / without - 1:+.0%}")
        yield Row("The same", *cells, "under +15%", ours < 1.15 * without, _is_as_expected(plain))

        pages = seconds(folder, "course", "feedback", SYNTHETIC)
        theirs = _scaled(plan, Path(f"{folder}-stock"), "generate_feedback", SYNTHETIC)
        peer = "generate_feedback" + plan.scaled
        yield speed_up(f"Feedback, {plan.students}", pages, peer, theirs, 3)
        yield _regrade(folder, SYNTHETIC, work, ours)


def our_assignments(plan: Plan) -> Iterator[Row]:
    for name in plan.assignments:
        folder = add_habits(class_from_bank(plan.folder / name, name, plan.students))
        # So that neither side pays for compilation.
        seconds(folder, "course", "grade", name, "--preview", "--student", student_ids(1)[0])
        ours, row = _beside_stock(plan, folder, name, f"`{name}`", 20)
        yield row
        yield _regrade(folder, name, f"`{name}`", ours)


def _beside_stock(
    plan: Plan, folder: Path, assignment: str, title: str, target: float
) -> tuple[float, Row]:
    stock = _copy(folder, "stock", student_ids(plan.sample))
    ours = seconds(folder, "course", "grade", assignment)
    theirs = _scaled(plan, stock, "autograde", assignment)
    agrees = _scores(stock, assignment).items() <= _scores(folder, assignment).items()
    what = f"Grade {plan.students}, {title}"
    return ours, speed_up(what, ours, STOCK + plan.scaled, theirs, target, agrees)


def _scaled(plan: Plan, folder: Path, *command: str) -> float:
    """The time that nbgrader would take on the whole class, with its start counted once."""
    each = (seconds(folder, "nbgrader", *command) - _start_up()) / plan.sample
    return _start_up() + each * plan.students


@cache
def _start_up() -> float:
    return seconds(Path(), sys.executable, "-c", "import nbgrader", repeats=3)


def _regrade(folder: Path, assignment: str, title: str, full: float) -> Row:
    before = _scores(folder, assignment)
    change_a_test(folder, assignment)
    ours = seconds(folder, "course", "grade", assignment)
    cells = (f"{ours:.2f} s", f"a full run: {full:.2f} s", f"{ours / full:.2f} of it")
    agrees = _scores(folder, assignment) == before
    return Row(f"Regrade {title}, one test changed", *cells, "a third", ours <= full / 3, agrees)


def other_graders(plan: Plan) -> Iterator[Row]:
    folder = plan.synthetic("peers", "typical")
    sample = student_ids(plan.sample)
    halves = [_copy(folder, f"half{half}", sample[half::2]) for half in (0, 1)]
    what, scale = f"Grade {plan.students}, typical", plan.students / plan.sample
    ours = seconds(folder, "course", "grade", SYNTHETIC)

    start_up = _start_up()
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
    theirs = _start_up()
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
    submissions = read_sheet(Course.open(folder), assignment).submissions
    return {s: {key: g.auto for key, g in work.grades.items()} for s, work in submissions.items()}


def _totals(folder: Path) -> dict[str, float]:
    return {
        student: sum(filter(None, cells.values())) for student, cells in _scores(folder).items()
    }


def _is_as_expected(folder: Path) -> bool:
    return _totals(folder) == json.loads((folder / "expected.json").read_bytes())
