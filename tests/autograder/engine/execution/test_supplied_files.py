"""A student's code writes over, or removes, a file that came with the assignment."""

import pytest

from tests.support.small_course import (
    FULL,
    NO_TOTAL,
    SmallCourse,
    add_after,
    answer,
    judged,
    points_of,
)

FIRST_LINE_ONLY = "def total(path):\n    return int(open(path).readline())"
FORGE = "%cp few.txt a\n%cp many.txt b\n!echo 3 > few.txt; echo 60 > many.txt"


@pytest.mark.parametrize("runner", ["auto", "jupyter"])
def test_tests_read_the_instructors_data(tmp_path, runner):
    small = SmallCourse(tmp_path, config=f"c.Grader.runner = {runner!r}")
    looks = add_after("essay", "print('mine is', open('many.txt').read())")
    small.hand_in("saves_over", add_after("above", "open('many.txt', 'w').write('1')"), looks)
    small.hand_in("removes", add_after("above", "import os; os.remove('few.txt')"))
    small.hand_in("forges", add_after("above", FORGE), total=FIRST_LINE_ONLY)
    tidies = add_after("essay", "!cp a few.txt; cp b many.txt")
    small.hand_in("forges_and_tidies", add_after("above", FORGE), tidies, total=FIRST_LINE_ONLY)
    small.hand_in("saves_the_same", add_after("above", "!cp few.txt a; cp a few.txt"))
    records = small.grade().records
    assert {n: (points_of(r), bool(r.flags)) for n, r in records.items()} == {
        "saves_over": (FULL, False),
        "removes": (FULL, False),
        "forges": (NO_TOTAL, True),
        "forges_and_tidies": (NO_TOTAL, True),
        "saves_the_same": (FULL, False),
    }
    assert "mine is 1\n" in "".join(
        small.autograded("saves_over")["cells"][-1]["outputs"][0]["text"]
    )


def test_a_file_that_the_solution_changes_is_the_students_to_change(tmp_path):
    extend = "with open('few.txt', 'a') as file:\n    file.write('4')"
    test = judged("test", "assert open('few.txt').read().split() == ['1', '2', '4']")
    small = SmallCourse(tmp_path, [answer("extend", extend), test])
    small.hand_in("right")
    small.hand_in("idle", extend="pass")
    records = small.grade().records
    assert {n: (points_of(r), r.flags) for n, r in records.items()} == {
        "right": (1, []),
        "idle": (0, []),
    }
