import json

import psutil
import pytest

from tests.support.small_course import FULL, NO_SPREAD, SPREAD, SmallCourse, points_of

CAPS = """
c.Execute.timeout = 10
c.Grader.memory_mb = 200
c.Grader.processes = 12
c.Grader.disk_mb = 5
"""
WHEN_CALLED = {
    "memory": ("kept = [bytes([1]) * 2**24 for _ in range(64)]", "out of memory"),
    "memory_in_children": (
        "for _ in range(5):\n        if not os.fork():\n"
        "            kept = bytes([1]) * 2**26; time.sleep(30); os._exit(0)\n    time.sleep(30)",
        "out of memory",
    ),
    "processes": ("os.system('for i in $(seq 30); do sleep 30 & done; wait')", "12 processes"),
    "disk": (
        "for n in range(9): open(str(n), 'wb').write(bytes(2**20))\n    time.sleep(30)",
        "5 MB of files",
    ),
}


def test_a_cell_over_a_limit_costs_only_itself(tmp_path):
    small = SmallCourse(tmp_path, config=CAPS)
    for name, (body, _) in WHEN_CALLED.items():
        small.hand_in(name, spread=f"import os, time\ndef spread(values):\n    {body}")
    records = small.grade().records
    for name, (_, flag) in WHEN_CALLED.items():
        assert points_of(records[name]) == NO_SPREAD, name
        assert flag in records[name].flags[0]


def test_endless_loops_cost_only_their_cell(tmp_path):
    small = SmallCourse(tmp_path, config="c.Execute.timeout = 1")
    deaf = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    catches = (
        "try:\n        while True: pass\n    except BaseException:\n"
        "        return max(values) - min(values)"
    )
    small.hand_in("deaf", spread=f"{deaf}def spread(values):\n    while True: pass")
    small.hand_in("catches", spread=f"def spread(values):\n    {catches}")
    small.hand_in("after_defining", spread=f"{SPREAD}\nwhile True: pass")
    records = small.grade().records
    assert {name: points_of(record) for name, record in records.items()} == {
        "deaf": NO_SPREAD,
        "catches": NO_SPREAD,
        "after_defining": FULL,
    }
    assert all("ran past 1 s" in record.flags[0] for record in records.values())


def test_a_notebook_out_of_time_is_held_not_zeroed(tmp_path):
    small = SmallCourse(tmp_path, config="c.Grader.notebook_timeout = 1")
    small.hand_in("ada", spread="import time; time.sleep(30)")
    record = small.grade().records["ada"]
    assert record.status == "held"
    assert "notebook_timeout" in record.flags[0]


def test_floods_are_cut_short_and_cost_nothing(tmp_path):
    small = SmallCourse(tmp_path, config="c.Grader.output_mb = 1")
    floods = (
        "for n in range(9999): print(n)\n!seq 99999\n"
        "for _ in range(99): display({'text/html': 'x' * 10**5}, raw=True)"
    )
    small.hand_in("ada", spread=f"{SPREAD}\n{floods}")
    assert points_of(small.grade().records["ada"]) == FULL
    stored = json.dumps(small.autograded("ada"))
    assert "cut short" in stored
    assert len(stored) < 1.2 * 2**20


@pytest.mark.parametrize("runner", ["auto", "jupyter"])
def test_no_process_outlives_its_submission(tmp_path, runner):
    small = SmallCourse(tmp_path, config=f"c.Grader.runner = {runner!r}")
    mark = f"sleep 86.{abs(hash(tmp_path))}"
    detach = f"import os\nassert os.system('(setsid {mark} > /dev/null 2>&1 &); sleep 0.1') == 0"
    small.hand_in("ada", spread=f"{detach}\n{SPREAD}")
    assert points_of(small.grade(sandbox=runner == "auto").records["ada"]) == FULL
    commands = [" ".join(p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"])]
    assert mark not in commands


def test_oversized_work_is_held_with_the_limit_named(tmp_path):
    limits = "c.Grader.notebook_mb = 1\nc.Grader.submission_mb = 2\nc.Grader.submission_files = 3"
    small = SmallCourse(tmp_path, config=limits)
    small.hand_in("notebook_mb", essay="x" * 2**21)
    small.hand_in("submission_mb", files={"data.csv": "x" * 2**22})
    small.hand_in("submission_files", files=dict.fromkeys("abcd", ""))
    for setting, record in small.grade().records.items():
        assert record.status == "held"
        assert setting in record.flags[0]
