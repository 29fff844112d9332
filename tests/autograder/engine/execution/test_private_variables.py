"""What a hidden test's variables hold stays in the tests, and no fair answer notices."""

import pytest

from autograder.engine.scoring.privacy import private_names
from tests.support.small_course import (
    SPREAD,
    SmallCourse,
    add_after,
    answer,
    cell,
    judged,
    points_of,
)

TEST = judged(
    "test",
    "expected = 3\nassert spread([0, 3]) == expected",
    "for case in [2, 9], [4, 5]:\n    expected = case[1] - case[0]\n"
    "    assert spread(case) == expected, 'Not the expected spread.'",
)


@pytest.mark.parametrize("runner", ["auto", "jupyter"])
def test_an_answer_cannot_use_them_and_is_not_disturbed_by_them(tmp_path, runner):
    small = SmallCourse(tmp_path, [answer("spread", SPREAD), TEST], f"c.Grader.runner = {runner!r}")
    small.hand_in("returns", spread="def spread(values):\n    return expected")
    small.hand_in("sets", spread="def spread(v):\n    global expected\n    return (expected := 3)")
    small.hand_in("same_name", spread="case = max\nspread = lambda v: case(v) - min(v)")
    small.hand_in("looks", add_after("test", "print(expected)"))
    points = {name: points_of(record) for name, record in small.grade().records.items()}
    assert points == {"returns": 0, "sets": 0, "same_name": 1, "looks": 1}
    assert "".join(small.autograded("looks")["cells"][-1]["outputs"][0]["text"]) == "3\n"


# Each has a visible and a hidden part, and passes in a plain interpreter.
WAYS_TO_WRITE_TESTS = [
    ("a = 1", "a += 1\nassert a == 2"),
    ("b = 1\ndef read(): return b", "b = 2\nassert read() == 2"),
    ("pass", "c = 2\nassert eval('c') == 2"),
    ("pass", "d = 2\nassert (lambda d: d)(d=3) == 3 and d == 2"),
    ("pass", "e = 1\ndef bump():\n    global e\n    e += 1\nbump()\nassert e == 2"),
    ("pass", "f = 1\nclass Box:\n    f = 2\nassert Box.f == 2"),
    ("pass", "g = [1]\n%time g.append(2)\nassert g == [1, 2]"),
    ("pass", "h, *i = 1, 2, 3\nassert [h + j for j in i] == [3, 4]"),
    ("assert h == 1", "pass"),
    ("with open('few.txt') as k:\n    k.read()", "k = k.closed\nassert k is True"),
    ("pass", "scale = 2\nassert scaled(4) == 8"),
    ("pass", "m = 1\ndel m\nfor m in [5]:\n    pass\nassert m == 5"),
    ("pass", "n = 1\ntry:\n    1 / 0\nexcept Exception as n:\n    assert n.args"),
    ("pass", "offset = 7\nassert moved(1) == 8"),
]


def test_tests_work_as_they_are_written(tmp_path):
    tests = [judged(f"test{n}", *parts) for n, parts in enumerate(WAYS_TO_WRITE_TESTS)]
    given = cell("def moved(x): return x + offset", "given")
    small = SmallCourse(
        tmp_path, [given, answer("scaled", "def scaled(x):\n    return x * scale"), *tests]
    )
    small.hand_in("ada")
    assert points_of(small.grade().records["ada"]) == len(tests)
    assert private_names(small.masters[0]) == ("a", "b", "i", "k", "m")
