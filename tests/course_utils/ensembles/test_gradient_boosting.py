"""Gradient boosting beside scikit-learn's, and binned beside exact."""

import numpy as np
import pandas as pd
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import log_loss

from course_utils.ensembles import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    error_evolution,
)

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.normal(size=(400, 5)).astype(np.float32), columns=list("abcde"))
KIND = pd.Series(RNG.choice(list("uvwxy"), 400))
VALUES = (2 * NUMBERS.a + NUMBERS.e**2 + 2 * KIND.isin(["u", "x"]) + RNG.normal(size=400)).values
TARGETS = {"numbers": VALUES, "two classes": VALUES > 2, "three": np.digitize(VALUES, [1, 3])}
WEIGHTS = {"equal": None, "weighted": RNG.uniform(0.1, 3, 400)}
MIXED = NUMBERS.round(1).assign(kind=KIND).mask(RNG.uniform(size=(400, 6)) < 0.1)

each_target = pytest.mark.parametrize("y", TARGETS.values(), ids=TARGETS)
each_weight = pytest.mark.parametrize("weight", WEIGHTS.values(), ids=WEIGHTS)


def booster(y, n_rounds=15, **settings):
    kind = GradientBoostingRegressor if y is VALUES else GradientBoostingClassifier
    return kind(n_rounds, **{"max_depth": 3, "random_state": 0} | settings)


def output(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@each_target
@each_weight
def test_without_subsampling_it_equals_scikit_learns(y, weight):
    ours = booster(y, subsample=1).fit(NUMBERS, y, weight)
    theirs = getattr(sklearn.ensemble, type(ours).__name__)(n_estimators=15, min_samples_leaf=10)
    theirs.fit(NUMBERS, y, weight)
    assert_allclose(output(ours, NUMBERS), output(theirs, NUMBERS))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    assert_allclose(*(error_evolution(model, NUMBERS, y) for model in (ours, theirs)))
    if y is not VALUES:
        assert_allclose(ours.decision_function(NUMBERS), theirs.decision_function(NUMBERS))


@each_target
@each_weight
def test_the_training_error_is_that_of_each_stage(y, weight):
    model = booster(y, min_samples_leaf=3).fit(MIXED, y, weight)
    if y is VALUES:
        errors = [np.average((p - y) ** 2, weights=weight) for p in model.staged_predict(MIXED)]
        total = model.init_ + 0.1 * sum(tree.predict(MIXED) for tree in model.estimators_)
        assert_allclose(model.predict(MIXED), total)
    else:
        errors = [log_loss(y, p, sample_weight=weight) for p in model.staged_predict_proba(MIXED)]
    assert_allclose(model.train_error_, errors)


@each_target
@each_weight
def test_with_a_bin_for_each_value_binning_changes_nothing(y, weight):
    exact = booster(y, subsample=1, max_depth=4).fit(MIXED, y, weight)
    binned = clone(exact).set_params(max_bins=255).fit(MIXED, y, weight)
    assert_allclose(output(binned, MIXED), output(exact, MIXED))


@pytest.mark.parametrize("subsample", [0.5, 1])
def test_few_bins_act_as_the_exact_search_on_quantiles(subsample):
    settings = {"subsample": subsample, "max_depth": 1}
    binned = booster(VALUES, 60, max_bins=8, **settings).fit(NUMBERS, VALUES)
    eighths = NUMBERS.apply(pd.qcut, q=8, labels=False)
    exact = booster(VALUES, 60, **settings).fit(eighths, VALUES)
    assert_allclose(binned.predict(NUMBERS), exact.predict(eighths))


@pytest.mark.parametrize("scale", [0, 1e-120, 1, 1e120])
def test_bins_take_targets_of_any_size_and_awkward_features(scale):
    x = np.arange(80)
    X = np.c_[np.full(80, np.nan), np.ones(80), 1 + (x // 20) * 2.0**-52]
    model = GradientBoostingRegressor(1, learning_rate=1, max_depth=2, subsample=1, max_bins=4)
    assert_allclose(model.fit(X, scale * (x // 20 + 1)).predict(X), scale * (x // 20 + 1))


@each_target
def test_a_row_of_weight_zero_is_absent(y):
    kept = np.arange(400) % 3 > 0
    model = booster(y, n_iter_no_change=5, max_bins=20)
    expected = output(model.fit(MIXED[kept], y[kept]), MIXED)
    assert_array_equal(output(model.fit(MIXED, y, 5 * kept), MIXED), expected)


@each_target
def test_early_stopping_keeps_the_round_that_is_best_on_rows_it_never_fitted(y):
    model = booster(y, 500, n_iter_no_change=8, validation_fraction=0.25).fit(MIXED, y)
    assert model.n_estimators_ == model.validation_error_.argmin() + 1 == len(model.train_error_)
    assert len(model.validation_error_) == model.n_estimators_ + 8 < 500
    assert len(list(model.staged_predict(MIXED))) == model.n_estimators_
    assert model.estimators_[0].nodes_.cases[0] == pytest.approx(150, abs=1)
    everyone = (
        error_evolution(model, MIXED, y)[-1] if y is VALUES else log_loss(y, output(model, MIXED))
    )
    blend = 0.75 * model.train_error_[-1] + 0.25 * model.validation_error_.min()
    assert blend == pytest.approx(everyone, rel=0.003)


def test_a_class_that_is_told_apart_perfectly_keeps_finite_scores():
    model = GradientBoostingClassifier(900, learning_rate=1, random_state=0)
    model.fit(NUMBERS, NUMBERS.a > 0)
    assert np.isfinite(model.decision_function(NUMBERS)).all()
    assert model.score(NUMBERS, NUMBERS.a > 0) > 0.99


def test_missing_values_get_a_branch_of_their_own():
    X = pd.DataFrame({"x": [*range(40), *[np.nan] * 20]})
    y = np.repeat([0, 3, 30], 20)
    model = GradientBoostingRegressor(1, learning_rate=1, subsample=1).fit(X, y)
    assert_allclose(model.predict(X), y, atol=1e-12)
    assert model.estimators_[0].rules().endswith("x is missing: 20 cases -> 19")
    assert GradientBoostingClassifier(20, subsample=1).fit(X, y).score(X, y) == 1
    assert GradientBoostingClassifier(20, subsample=1).fit(X, y == 30).score(X, y == 30) == 1
