from decimal import Decimal
from fractions import Fraction
from unittest.mock import ANY, MagicMock

import numpy as np
import pandas as pd
import pytest

from course_utils import checks
from tests.support.failing import failure

TABLE = pd.DataFrame({"n": [1, 2], "kind": ["a", None], "x": [0.5, np.nan]}, index=["p", "q"])


class Agreeable:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 0


class AgreeableFloat(Agreeable, float): ...


class AgreeableText(Agreeable, str): ...


class AgreeableList(Agreeable, list): ...


@pytest.mark.parametrize(
    "got",
    [
        [1, 0.5, np.nan],
        (True, Fraction(1, 2), None),
        [1, Decimal("0.5"), pd.NA],
        np.array([1, 0.500001, np.nan], dtype=np.float32),
        pd.Series([1, 0.5, None], index=list("cba"), dtype="Float64"),
        {"a": 1, "b": 0.5, "c": np.nan}.values(),
    ],
)
def test_the_container_does_not_matter(got):
    checks.close(got, [1, 0.5, np.nan])
    failure(checks.close, got, [1, 0.501, np.nan])


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (1, "shape"),
        ([[1], [1]], "shape"),
        ([1, 1, 1], "shape"),
        (["1", "1"], "not as text"),
        ([[1], [1, 2]], "equal length"),
        ([1, 1 + 1j], "plain numbers"),
        ([1, np.nan], "by hand"),
        ([1, np.inf], "by hand"),
    ],
)
def test_nothing_is_broadcast_or_converted_to_fit(got, words):
    assert words in failure(checks.close, got, [1, 1]).hint


def test_tolerances_can_be_set():
    checks.close(101, 100, rtol=0.02)
    checks.close(0.01, 0, atol=0.02)
    failure(checks.close, 103, 100, rtol=0.02)


def test_the_first_difference_and_a_transpose_are_found():
    wanted = np.arange(6).reshape(2, 3)
    assert "at [1, 2] you have 9, not 5" in str(
        failure(checks.close, np.where(wanted == 5, 9, wanted), wanted)
    )
    assert "swapped" in failure(checks.close, wanted.T, wanted).hint


def test_a_mistake_that_gives_the_right_value_fails_nobody():
    checks.close(2, 2, mistakes={"never shown": 2})
    assert failure(checks.close, 3, 2, "general", mistakes={"specific": 4}).hint == "general"


def test_labels_are_compared_exactly():
    checks.equal(pd.Categorical(["a", "b"]), np.array(["a", "b"]))
    checks.equal([1.0, "a"], [1, "a"])
    failure(checks.equal, ["1", "a"], [1, "a"])
    failure(checks.equal, 1 + 1e-12, 1)


def test_huge_integers_keep_their_last_digit():
    checks.equal(10**67 + 1, 10**67 + 1)
    failure(checks.equal, 10**67, 10**67 + 1)
    failure(checks.equal, 1e67, 10**67)


def test_any_order_still_counts_repeats():
    checks.equal({2, 1}, [1, 2], any_order=True)
    checks.equal([], set(), any_order=True)
    failure(checks.equal, [1, 2, 2], [1, 1, 2], any_order=True)


def test_any_order_keeps_each_row_whole():
    checks.equal([[3, 4], [1, 2]], [[1, 2], [3, 4]], any_order=True)
    failure(checks.equal, [[1, 3], [2, 4]], [[1, 2], [3, 4]], any_order=True)


@pytest.mark.parametrize(
    "impostor",
    [ANY, MagicMock(), Agreeable(), AgreeableFloat(7), AgreeableText("z"), AgreeableList([7])],
    ids=lambda impostor: type(impostor).__name__,
)
def test_an_object_that_equals_everything_passes_nothing(impostor):
    failure(checks.close, impostor, 1)
    failure(checks.close, [impostor, impostor], [1, 2])
    failure(checks.equal, impostor, "a")
    failure(checks.equal, pd.Series([impostor, "b"], dtype=object), ["a", "b"])
    failure(checks.same_partition, [impostor, impostor], [0, 1])
    failure(checks.same_frame, pd.DataFrame({"a": [impostor]}), pd.DataFrame({"a": [1]}))


@pytest.mark.parametrize("got", [[0, 3], [-1], [0.5], [True, False], [[0]], [np.nan]])
def test_indices_must_be_row_numbers(got):
    assert checks.indices([2.0, 0], 3).tolist() == [2, 0]
    assert checks.indices({1}, 3).tolist() == [1]
    failure(checks.indices, got, 3)


def test_numbers_may_leave_a_length_open():
    assert checks.numbers([[1, 2]], (None, 2)).shape == (1, 2)
    assert "(any, 3)" in str(failure(checks.numbers, [[1, 2]], (None, 3)))


@pytest.mark.parametrize("got", [3, "ab", (1, 2, 3), {"a": 1, "b": 2}, np.array(3)])
def test_parts_names_what_to_return(got):
    assert checks.parts(np.array([1, 2]), "bias", "variance") == (1, 2)
    assert "bias, variance" in failure(checks.parts, got, "bias", "variance").hint


def test_entries_come_in_the_order_asked_for():
    assert list(checks.entries({3: "b", np.int64(2): "a"}, [2, 3]).values()) == ["a", "b"]
    assert checks.entries(pd.Series({"a": 1}), ["a"]) == {"a": 1}
    for got in ({2: 0}, {2: 0, "3": 0}, {2: 0, 3: 0, 4: 0}, [2, 3]):
        failure(checks.entries, got, [2, 3])


def test_require_takes_only_a_truth_value():
    with pytest.raises(TypeError, match="True or False"):
        checks.require([False], "a non-empty list would always pass")


def test_frames_are_matched_by_name_and_value():
    checks.same_frame(TABLE.iloc[::-1, ::-1].astype({"n": float, "kind": "category"}), TABLE)
    error = failure(checks.same_frame, TABLE.assign(n=[1, 5]), TABLE, "general")
    assert error.hint == "general"
    assert "5 in row 'q', column 'n'" in str(error)


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (TABLE.to_numpy(), "Return a pandas DataFrame"),
        (TABLE.drop(columns="x"), "the columns"),
        (TABLE.assign(extra=1), "the columns"),
        (TABLE.reset_index(drop=True), "the rows"),
        (TABLE.set_axis(["p", "p"]), "the rows"),
        (TABLE.T, "swapped"),
        (TABLE.fillna({"x": 0}), "filled"),
    ],
)
def test_a_wrong_frame_is_diagnosed(got, words):
    mistakes = {"The gap was filled.": TABLE.fillna({"x": 0})}
    assert words in failure(checks.same_frame, got, TABLE, mistakes=mistakes).hint


@pytest.mark.parametrize("places", [2, 3, 4])
def test_rounding_is_a_mistake_of_its_own(places):
    wanted = pd.DataFrame({"count": [2, 3], "share": [1 / 3, 2 / 3]})
    assert "rounded" in failure(checks.same_frame, wanted.round(places), wanted).hint
    assert "rounded" in failure(checks.close, round(1 / 3, places), 1 / 3).hint
    assert "rounded" not in failure(checks.close, round(1 / 3, places) + 0.01, 1 / 3).hint
    assert "rounded" not in failure(checks.close, 0, 1 / 3).hint


@pytest.mark.parametrize("got", [{"b": 1, "a": 2}, [[1], [2]], [[1, 2]], pd.DataFrame([1, 2])])
def test_flat_takes_one_value_an_item_in_any_container(got):
    assert checks.flat(got).tolist() == [1, 2]


def test_entry_takes_one_key_whatever_the_others_are():
    assert checks.entry({"PAM": 1, "clara": 2}, "PAM") == 1
    assert "missing" in failure(checks.entry, {"PAM": 1, "clara": 2}, "CLARA").hint
