"""Hidden lines run in a throw-away fork, and a notebook runs twice only where it must."""

import pytest

from tests.support.small_course import (
    FULL,
    SECRET_INPUT,
    SPREAD,
    SmallCourse,
    add_after,
    answer,
    cell,
    judged,
    total_of,
)


def spread(*lines):
    return "\n    ".join(["def spread(v):", *lines, "return max(v) - min(v)"])


# What comes before the answer, a line in it, a last cell, and how many runs that takes.
HABITS = {
    "imports": ("import os, sys, warnings\n%pwd", "pass", "1", 1),
    "list": ("seen = []", "seen.append(v)", "seen", 1),
    "open for reading": ("f = open('many.txt', 'rb', 0)", "f.seek(v[1])", "f.tell()", 1),
    "written before": ("open('a', 'w').close()", "pass", "1", 1),
    "temporary folder": ("import tempfile", "tempfile.TemporaryDirectory().cleanup()", "1", 1),
    "descriptor 1": ("import os", "os.write(1, bytes(str(v), 'ascii'))", "1", 1),
    "open for writing": ("f = open('a', 'w+')", "print(v, file=f)", "f.seek(0); f.read()", 2),
    "home": ("import os; p = os.environ['HOME']", "os.mkdir(f'{p}/{v}')", "os.listdir(p)", 2),
    "pipe": ("import os; r, w = os.pipe()", "os.write(w, b'%a' % v)", "os.read(r, 99)", 2),
    "shared memory": ("import mmap; m = mmap.mmap(-1, 20)", "m.write(b'%a' % v)", "m[:]", 2),
    "threads": (
        "from concurrent.futures import *\npool = ThreadPoolExecutor(1); pool.submit(int).result()",
        "v = pool.submit(list, v).result()",
        "1",
        2,
    ),
    "process left": ("import os", "v[0] and os.system(f'(sleep 9; echo {v}) &')", "1", 2),
}


def test_nothing_hidden_outlives_its_cell(tmp_path, subtests):
    small = SmallCourse(tmp_path)
    with small.scorer() as score:
        score()
        for name, (before, line, last, runs) in HABITS.items():
            score.runs = 0
            scored = score(add_after("essay", last), spread=f"{before}\n{spread(line)}")
            with subtests.test(name):
                assert (total_of(scored), score.runs) == (FULL, runs)
                outputs = scored.notebooks["work"].results[-1].outputs
                assert outputs[-1]["output_type"] == "execute_result"
                assert SECRET_INPUT not in str((outputs, scored.files))


def test_the_fork_goes_on_from_where_the_visible_lines_stopped(tmp_path):
    cells = [
        cell("import random\nimport matplotlib.pyplot as plt\ncalls = []", "setup"),
        answer("spread", spread("calls.append(v)")),
        judged(
            "first",
            "random.seed(1); spread([0]); plt.title('T')",
            "assert (random.random(), plt.gca().get_title()) == (random.Random(1).random(), 'T')\n"
            "assert spread([1]) == 0",
        ),
        judged("around", "for n in [2]:\n    kept = n", "    assert spread([n]) == 0"),
        judged("last", "assert (calls, kept, plt.get_fignums()) == ([[0]], 2, [])"),
    ]
    with SmallCourse(tmp_path, cells).scorer() as score:
        assert total_of(score()) == 3


def test_a_visible_line_below_hidden_ones_quotes_nothing_of_theirs(tmp_path):
    test = judged("test", "", f"spread([{SECRET_INPUT}])")
    test["source"] += "\nassert spread([1, 2]) == 1"
    tells = "seen = []\n" + spread("seen.append(v)", "assert v != [1, 2], seen")
    with SmallCourse(tmp_path, [answer("spread", SPREAD), test]).scorer() as score:
        assert score(spread=tells).notebooks["work"].verdicts["test"].message == "[[1, 2]]"


@pytest.mark.parametrize(
    ("hidden", "later"),
    [
        ("cases = [[1, 3]]", "for c in cases: assert spread(c) == 2"),
        ("cases.append([1, 3])", "for c in cases: assert spread(c) == 2"),
        ("assert not list.append(cases, [1, 3])", "assert spread(cases[-1]) == 2"),
    ],
)
def test_a_master_may_carry_state_out_of_hidden_lines(tmp_path, hidden, later):
    tests = [judged("a", "cases = []", hidden), judged("b", "", later)]
    with SmallCourse(tmp_path, [answer("spread", SPREAD), *tests]).scorer() as score:
        assert total_of(score()) == 2
        wrong = score(add_after("b", "cases"), spread="spread = max")
        assert total_of(wrong) == 1
        assert wrong.notebooks["work"].results[-1].outputs[0]["data"]["text/plain"] == "[]"
