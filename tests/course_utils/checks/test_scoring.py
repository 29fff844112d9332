"""Questions in parts: what each kind of answer earns, and what is shown."""

import numpy as np
import pandas as pd
import pytest

from course_utils import checks
from tests.support.failing import failure

SECRET = [9.0, 2.0, 41.0]


def checks_of(mean, *, hidden=True):
    def check(part):
        with part("Values", 2):
            checks.close(checks.call(mean, [0.0, 1.0, 1.0]), 2 / 3, "Divide by their number.")
        with part("Tidy", 1, needs="Values"):
            checks.numbers(checks.call(mean, [1.0]), shape=())
        if hidden:
            with part("Values", hidden=True):
                checks.close(checks.call(mean, SECRET), 52 / 3, "Use the values passed in.")
            with part("No values", 1, hidden=True):
                checks.close(checks.call(mean, []), 0, "No values give 0.")

    return check


def right(values):
    return sum(values) / max(len(values), 1)


def sorts(values):
    values.sort()
    return right(values)


def stub(values):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "earned"),
    [
        (right, [2, 1, 1]),
        (lambda values: sum(values) / len(values), [2, 1, 0]),
        (lambda values: right(values) if values else stub(values), [2, 1, 0]),
        (sum, [0, 0, 1]),
        (lambda values: 2 / 3, [0, 0, 0]),
        (lambda values: round(right(values), 3), [2, 1, 1, -1]),
        (sorts, [2, 1, 1, -1]),
        (lambda values: round(sorts(values), 2), [2, 1, 1, -1, -1]),
    ],
)
def test_each_part_earns_its_own_points_and_each_slip_costs_once(answer, earned):
    score = checks.score("mean", checks_of(answer))
    assert [part.earned for part in score.parts] == earned
    assert repr(score) == repr(float(sum(earned)))


def test_visible_parts_earn_nothing_when_no_hidden_check_passes():
    def check(part):
        with part("Example", 1):
            checks.close(4, 4)
        with part("Other values", 1, hidden=True):
            checks.close(4, 5)

    assert checks.score("mean", check) == 0


def test_nothing_hidden_is_printed_or_raised(capsys):
    def talks(values):
        print(values)
        return sum(values)

    score = checks.score("mean", checks_of(talks))
    assert "41" not in "".join(capsys.readouterr())
    assert [part.is_hidden for part in score.parts if part.failure] == [False, True]

    def breaks_between_parts(part):
        checks_of(right)(part)
        checks.close(SECRET, [0, 0, 0])

    assert "41" not in str(failure(checks.score, "mean", breaks_between_parts))


def test_a_students_copy_raises_the_first_failure_unless_it_is_being_graded(monkeypatch):
    assert checks.score("mean", checks_of(right, hidden=False)) is None
    error = failure(checks.score, "mean", checks_of(sum, hidden=False))
    assert (error.hint, error.facts["call"]) == ("Divide by their number.", "sum([0, 1, 1])")
    rounds = checks_of(lambda values: round(right(values), 2), hidden=False)
    assert "rounded" in failure(checks.score, "mean", rounds).hint
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert checks.score("mean", rounds) == 2.25


def test_an_unstarted_answer_is_not_given_a_score():
    assert str(failure(checks.score, "mean", checks_of(stub))).startswith("Not started yet")


@pytest.mark.parametrize("arguments", [{}, {"points": 1, "needs": "Another"}])
def test_a_part_that_is_declared_wrongly_is_named(arguments):
    assert "'Tidy'" in failure(checks.score, "mean", lambda part: part("Tidy", **arguments)).hint


NOTEBOOK = """
def check(part):
    @part.stand_in
    def double(values):
        return 2 * np.array(values)

    with part("Total", 1, hidden=True):
        checks.close(checks.call(total, [1, 2]), 6)
"""


@pytest.mark.parametrize(
    ("double", "total", "points"),
    [
        ("lambda v: v", "sum(double(v))", 1),
        ("None", "sum(double(v))", 1),
        ("lambda v: pd.Series(v)", "double(v).values.sum()", 1),
        ("lambda v, by: [by * x for x in v]", "sum(double(v, 2))", 1),
        ("lambda v: [2 * x for x in v]", "max(double(v))", 0),
    ],
)
def test_an_answer_is_judged_apart_from_the_earlier_one_that_it_calls(double, total, points):
    notebook = {"np": np, "pd": pd, "checks": checks}
    exec(f"double = {double}\ntotal = lambda v: {total}\n{NOTEBOOK}", notebook)
    own = notebook["double"]
    assert checks.score("total", notebook["check"]) == points
    assert notebook["double"] is own
