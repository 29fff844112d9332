import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from course_utils.datasets import load_boston, load_iris
from course_utils.evaluation import (
    bootstrap_splits,
    estimate_error,
    holdout_splits,
    kfold_splits,
    leave_one_out_splits,
)

BOSTON = load_boston().sample(60, random_state=0)  # Row labels now differ from positions.
X, y = BOSTON[["rm", "lstat"]], BOSTON["medv"]


@pytest.mark.parametrize("loss", ["squared", "absolute"])
@pytest.mark.parametrize(
    "splits",
    [
        kfold_splits(60, 7, random_state=0),
        holdout_splits(60, n_rounds=3, random_state=0),
        bootstrap_splits(60, 4, random_state=0),
    ],
)
def test_errors_equal_scikit_learns(splits, loss):
    model = LinearRegression()
    theirs = -cross_val_score(model, X, y, cv=splits, scoring=f"neg_mean_{loss}_error")
    ours = estimate_error(model, X, y, splits, loss)
    np.testing.assert_allclose(ours.errors, theirs)
    assert ours.standard_error == pytest.approx(theirs.std(ddof=1) / len(theirs) ** 0.5)
    assert not hasattr(model, "coef_")


def test_leave_one_out_equals_the_closed_form_for_least_squares():
    design = np.column_stack([np.ones(60), X])
    hat = design @ np.linalg.pinv(design)
    press = np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)
    estimate = estimate_error(LinearRegression(), X, y.to_frame(), leave_one_out_splits(60))
    assert estimate.mean == pytest.approx(press)


def test_a_classifier_is_scored_by_its_error_rate():
    iris, splits = load_iris(), kfold_splits(150, 5, random_state=0)
    task = (KNeighborsClassifier(), iris.iloc[:, :4], iris["Species"])
    theirs = 1 - cross_val_score(*task, cv=splits)
    np.testing.assert_allclose(estimate_error(*task, splits).errors, theirs)


def test_a_plain_class_and_a_loss_function_will_do():
    class Zero:
        def fit(self, X, y):
            pass

        def predict(self, X):
            return [0] * len(X)

    task = (Zero(), [[1], [1], [1]], [1, 2, 6], [([0], [1, 2])])
    assert estimate_error(*task).mean == 20
    assert estimate_error(*task, loss=lambda y, predicted: max(y - predicted)).mean == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"splits": kfold_splits(50, 5)}, "made for 50 rows, but X has 60"),
        ({"splits": [([0, 1, 2], [2, 3])]}, "Row 2 both trains and validates"),
        ({"splits": [([0, 1], [60])]}, "from 0 to 59"),
        ({"splits": iter([])}, "runs only once"),
        ({"splits": 5}, "kfold_splits"),
        ({"y": y[:10]}, "one target for each of 60 rows"),
        ({"y": y.shift()}, "missing value in row 0"),
        ({"loss": "mae"}, "'absolute'"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"X": X, "y": y, "splits": kfold_splits(60, 2)} | change
    with pytest.raises((ValueError, TypeError), match=message):
        estimate_error(LinearRegression(), **arguments)
