from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils import checks
from tests.support.failing import failure

X, y = np.random.default_rng(0).normal(size=(8, 2)), np.arange(8.0)
FIRST, SECOND = [0, 1, 2, 3], [4, 5, 6, 7]


def test_a_spy_follows_clones_copies_frames_and_cross_validation():
    spy = checks.Spy(LinearRegression())
    clone(spy).fit(X[[1, 1, 0]], y[[1, 1, 0]])
    copied = deepcopy(spy).fit(pd.DataFrame(X).iloc[[7, 2]], y[[7, 2]])
    cross_val_score(spy, X, y, cv=[(FIRST, SECOND)])
    checks.trained_on(spy, X, [FIRST, [2, 7], [0, 1, 1]])
    assert deepcopy(copied).predict(X[[7]]) == pytest.approx(7)
    assert not hasattr(spy, "model_")


def test_a_spy_is_the_kind_of_model_that_it_wraps():
    assert is_classifier(checks.Spy(DummyClassifier()))
    assert not is_classifier(checks.Spy(LinearRegression()))


@pytest.mark.parametrize(
    ("fits", "words"),
    [
        ([], "never fitted"),
        ([X], "held out"),
        ([X[FIRST] * 2], "not in the data"),
        ([X[[0, 1]]], "only some"),
        ([X[[*FIRST, 0]]], "as often as"),
        ([X[FIRST]], "never trained on"),
    ],
)
def test_wrong_training_rows_are_diagnosed(fits, words):
    spy = checks.Spy(LinearRegression())
    for rows in fits:
        spy.fit(rows, np.zeros(len(rows)))
    assert words in failure(checks.trained_on, spy, X, [FIRST, SECOND]).hint


def test_repeated_rows_are_the_authors_error():
    with pytest.raises(ValueError, match="repeated rows"):
        checks.trained_on(checks.Spy(Ridge()), np.zeros((2, 2)), [[0]])


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, lambda X: pd.Series(X[:, 0])])
def test_scaling_before_the_split_is_seen(wrap):
    data = wrap(X)
    checks.rows_unused(lambda data: data[:4] - data[:4].mean(axis=0), data, SECOND)
    failure(checks.rows_unused, lambda data: data[:4] - data.mean(axis=0), data, SECOND)
    assert np.array_equal(data, wrap(X))


def test_held_out_rows_of_a_mixed_table_may_change_too():
    frame = pd.DataFrame(
        {"x": y, "kind": pd.Categorical(list("aaaaabbb")), "name": list("stuvwxyz")}
    )
    checks.rows_unused(lambda frame: frame[:4], frame, SECOND)
    failure(checks.rows_unused, lambda frame: frame["x"].mean(), frame, SECOND)
    failure(checks.rows_unused, lambda frame: (frame["kind"] == "a").mean(), frame, SECOND)
    failure(checks.rows_unused, lambda labels: np.mean(labels == "a"), np.array(list("aab")), [2])


def test_use_of_the_target_is_seen():
    frame = pd.DataFrame({"x": [1.0, 2.0], "kind": pd.Categorical(["a", "b"])})
    checks.target_unused(lambda frame: frame[["x"]], frame, "kind")
    told = str(failure(checks.target_unused, lambda frame: frame, frame, "kind"))
    assert "a different result after a change to the target alone" in told
    failure(checks.target_unused, lambda frame: frame["kind"].cat.codes * 1.0, frame, ["kind"])


def test_a_model_is_found_inside_its_wrappers():
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [3]}, cv=2)
    wrapped = TransformedTargetRegressor(search).fit(X, y)
    assert checks.model_kind(wrapped, "Ridge", "kind").alpha == 3
    assert "a Ridge" in str(failure(checks.model_kind, wrapped, "Forest", "kind"))


def test_settings_are_seen_on_models_that_an_answer_does_not_return():
    own_fit = LinearRegression.fit
    with checks.fits_of(LinearRegression) as models:
        LinearRegression(fit_intercept=False).fit([[0], [1]], [0, 1])
    assert LinearRegression.fit is own_fit
    checks.default_settings(*models, but=["fit_intercept"])
    assert failure(checks.default_settings, *models).facts["got"] == "fit_intercept=False"
