"""A regrade does only what a changed test can affect, and gives what a full run gives."""

import json

import pytest

from autograder.engine.execution.executor import Executor
from tests.support.small_course import (
    WRONG_ABOVE,
    WRONG_SPREAD,
    SmallCourse,
    add_after,
    cell,
    find,
    questions,
)

COUNTS = "n = []\ndef spread(v):\n    n.append(1)\n    return max(v) - min(v)"
DEPENDS = "def above(v, limit):\n    return sum(x > limit for x in v) * len(n)"
# The test, a text in it and its replacement, and the cells whose hidden lines then run.
CHANGES = [
    ("test_above", "== len([5])", "== min(1, 3)", {"test_above"}),
    ("test_total", "== 60", "== 60.0", {"test_total"}),
    ("test_above", "assert above([1", "spread([1])\nassert above([1", {"test_above", "test_total"}),
    ("c1", "Write", "Please write", set()),
]


@pytest.fixture
def hidden_runs(monkeypatch):
    def run(self, job):
        if b"# pupil" in job.files["work.ipynb"]:
            steps = job.programs[0].steps
            names.update(step.seed.removesuffix("+0") for step in steps if step.hidden_lines)
        return usual(self, job)

    names, usual = set(), Executor.run
    monkeypatch.setattr(Executor, "run", run)
    return names


def test_a_short_regrade_gives_what_a_full_one_does(tmp_path, hidden_runs):
    cells = [*questions(), cell("print('done')", "closing")]
    small = SmallCourse(tmp_path, cells)
    students = {
        "wrong": {"spread": WRONG_SPREAD, "above": WRONG_ABOVE},
        "remembers": {"spread": COUNTS, "above": DEPENDS},
        "lacks": {"spread": "from absent import spread", "total": "open('out', 'w').write('1')"},
    }
    for name, answers in students.items():
        small.hand_in(name, add_after("test_spread", "print(1)  # pupil"), **answers)

    def graded(**options):
        records = small.grade(**options).records
        files = sorted(tmp_path.glob("autograded/*/hw/*"))
        return {n: (r.verdicts, r.notes) for n, r in records.items()}, [
            f.read_bytes() for f in files
        ]

    graded()
    for name, old, new, expected in CHANGES:
        master = json.loads((small.source / "work.ipynb").read_text())
        find(master, name)["source"] = find(master, name)["source"].replace(old, new)
        (small.source / "work.ipynb").write_text(json.dumps(master))
        hidden_runs.clear()
        short = graded()
        assert hidden_runs == expected
        assert short == graded(force=True)
