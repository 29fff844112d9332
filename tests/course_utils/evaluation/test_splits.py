import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import LeavePOut

from course_utils import evaluation


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 60), st.integers(2, 60), st.integers(0, 99))
def test_k_fold_validates_each_row_once_in_even_folds(a, b, seed):
    k, n = sorted((a, b))
    rounds = list(evaluation.kfold_splits(n, k, random_state=seed))
    assert len(rounds) == k
    assert sorted(np.concatenate([validation for _, validation in rounds])) == list(range(n))
    assert np.ptp([len(validation) for _, validation in rounds]) <= 1
    assert all(sorted(np.concatenate(split)) == list(range(n)) for split in rounds)


def test_k_fold_shuffles_and_follows_its_seed():
    first, again, other = (evaluation.kfold_splits(50, 5, random_state=s)[0][1] for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(("n", "p"), [(5, 1), (6, 2), (7, 6)])
def test_leave_p_out_equals_scikit_learns(n, p):
    def listed(rounds):
        return [[rows.tolist() for rows in split] for split in rounds]

    assert listed(evaluation.leave_p_out_splits(n, p)) == listed(LeavePOut(p).split(range(n)))


def test_the_bootstrap_validates_on_the_rows_never_drawn():
    rounds = evaluation.bootstrap_splits(354, 200, random_state=0)
    assert all(set(validation) == set(range(354)) - set(train) for train, validation in rounds)
    left_out = np.mean([len(validation) / 354 for _, validation in rounds])
    assert left_out == pytest.approx((1 - 1 / 354) ** 354, abs=0.005)


def test_a_tiny_bootstrap_always_has_something_to_validate():
    assert all(len(rows) == 1 for _, rows in evaluation.bootstrap_splits(2, 20, random_state=0))


def test_three_sets_partition_the_rows():
    parts = evaluation.train_validation_test(101, 0.1, 0.3, random_state=0)
    assert [len(rows) for rows in parts] == [61, 10, 30]
    assert sorted(np.concatenate(parts)) == list(range(101))


def test_hold_out_rounds_differ():
    first, second = evaluation.holdout_splits(150, n_rounds=2, random_state=0)
    assert len(first[0]) == len(second[0]) == 105
    assert set(first[1]) != set(second[1])


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (evaluation.kfold_splits, (5, 6), "5 rows cannot fill k=6"),
        (evaluation.kfold_splits, (5, 1), "k must be .* at least 2"),
        (evaluation.leave_p_out_splits, (5, 5), "none to train on"),
        (evaluation.leave_p_out_splits, (10**7, 5 * 10**6), "Use kfold_splits"),
        (evaluation.holdout_splits, (10, 0.01), "is 0 rows"),
        (evaluation.holdout_splits, (10, 30), "at most 1"),
        (evaluation.train_validation_test, (10, 0.5, 0.5), "no rows to train on"),
        (evaluation.bootstrap_splits, (1,), "at least 2"),
    ],
)
def test_impossible_splits_are_refused(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(*arguments)
