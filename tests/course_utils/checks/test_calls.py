import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from course_utils import checks
from tests.support.failing import failure


def judge(answer, *args, wanted=1, hidden=False):
    @checks.on("answer", hidden=hidden)
    def run():
        checks.close(checks.call(answer, *args), wanted, mistakes={"That is the mean.": 4})


def test_a_failure_shows_the_call_both_values_and_the_mistake():
    error = failure(judge, np.mean, [0, 1, 11])
    assert isinstance(error, AssertionError)
    assert error.hint == "That is the mean."
    assert str(error).splitlines() == [
        "answer is not right yet.",
        "  Call:     mean([0, 1, 11])",
        "  Got:      4 for the result",
        "  Wanted:   1",
        "  Hint:     That is the mean.",
    ]
    assert error._render_traceback_() == str(error).splitlines()


def test_a_long_hint_is_wrapped_and_loses_no_word():
    error = failure(checks.require, False, "Look again. " * 20, got=1)
    shown = error._render_traceback_()
    assert max(map(len, shown)) <= 84
    assert " ".join(shown).split() == str(error).split()


def test_an_unstarted_answer_gets_one_line():
    def answer(values):
        raise NotImplementedError()

    (line,) = failure(judge, answer, [1])._render_traceback_()
    assert line.startswith("Not started yet")


def test_an_error_is_located_in_the_answer_but_kept_out_of_the_hint():
    def answer(table):
        return table["a secret key"]

    error = failure(judge, answer, {})
    assert "KeyError" in str(error)
    assert 'return table["a secret key"]' in str(error)
    assert "secret" not in error.hint


def test_a_case_names_the_kind_of_input():
    def run():
        with checks.case("an empty list"):
            checks.call(max, [])

    assert failure(run).hint.endswith("The case that fails: an empty list.")


def test_an_answer_cannot_write_its_own_hint():
    def answer(value):
        raise checks.CheckFailed(f"the input is {value}")

    assert "31337" not in failure(judge, answer, 31337, hidden=True).hint


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: None, "returns nothing"),
        (lambda x: sys.exit(), "raises an error"),
        (lambda x: undefined, "not defined"),  # noqa: F821
        (lambda x: LinearRegression().predict([[x]]), "before it has been fitted"),
    ],
)
def test_common_slips_are_named(answer, words):
    assert words in failure(judge, answer, 1).hint


def test_a_result_that_breaks_the_test_itself_is_a_failure():
    def run():
        with checks.question("answer"):
            len(checks.call(abs, 3))

    assert "form that the question asks for" in failure(run).hint


def test_warnings_never_reach_standard_error(capsys):
    def answer():
        print("careful", file=sys.stderr)
        return 1

    judge(answer)
    assert capsys.readouterr() == ("careful\nanswer: the visible checks pass.\n", "")


def test_hidden_checks_print_nothing(capsys):
    judge(lambda value: print(value) or print(value, file=sys.stderr) or 1, 31337, hidden=True)
    assert capsys.readouterr() == ("", "")


def _set_cell(frame):
    frame.iloc[0, 0] = 9


@pytest.mark.parametrize(
    ("data", "change"),
    [
        ([2, 1], list.sort),
        ([2, 1], list.pop),
        ({"a": [1]}, lambda data: data["a"].append(2)),
        ({"a": 1}, lambda data: data.update(b=2)),
        ({1, 2}, set.clear),
        ((np.array([2.0, np.nan, 1.0]),), lambda data: data[0].sort()),
        (pd.DataFrame({"a": [1, 2]}), _set_cell),
        (pd.DataFrame({"a": [1, 2]}), lambda data: data.insert(0, "b", 0)),
        (pd.Series([1.0, np.nan]), lambda data: data.fillna(0, inplace=True)),
    ],
)
def test_a_changed_argument_fails_and_the_original_survives(data, change):
    before = repr(data)
    assert checks.call(lambda data: 1, data=data) == 1
    assert "changes the data" in failure(checks.call, lambda d: [change(d)], data).hint
    assert "changes the data" in failure(checks.draw, lambda data: change(data), data=data).hint
    assert repr(data) == before


@pytest.mark.parametrize(
    "data",
    [
        np.array(["2027-01-02"], dtype="datetime64[D]"),
        np.array([1j]),
        np.array([{"a": 1}, None]),
        pd.DataFrame({"when": pd.to_datetime(["2027-01-02"]), "kind": pd.Categorical([None])}),
    ],
)
def test_any_kind_of_array_may_be_an_argument(data):
    with warnings.catch_warnings(action="error"):
        assert checks.call(len, data) == len(data)


def test_a_generator_is_run_inside_the_call():
    assert checks.call(lambda n: (i for i in range(n)), 3) == [0, 1, 2]
    assert "raises an error" in failure(checks.call, lambda: (1 / i for i in [0])).hint


def test_a_cell_that_needs_an_answer_says_which():
    def k_fold():
        raise NotImplementedError()

    def cell():
        with checks.your_answers():
            k_fold()

    assert str(failure(cell)) == "This cell will run once you have written k_fold."


def test_a_cell_run_too_early_is_told_from_a_slip_in_an_answer():
    def early():
        with checks.your_answers():
            print(models)  # noqa: F821

    assert "needs models" in str(failure(early))
    with pytest.raises(NameError), checks.your_answers():
        (lambda: misspelt)()  # noqa: F821


def test_a_huge_value_gives_a_short_message():
    error = failure(judge, lambda *args: list(range(10**5)), np.zeros((500, 500)), "x" * 10**6)
    assert len(str(error)) < 1000


def test_an_answer_that_calls_an_unfinished_one_is_sent_to_that_one():
    def earlier():
        raise NotImplementedError

    assert failure(checks.call, lambda: earlier() + 1).facts == {"calls": "earlier"}
