"""What ensembles promise, checked against their members."""

import os
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from course_utils import _threads
from course_utils import ensembles as en
from course_utils.ensembles import _ensemble, _members

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.normal(size=(150, 3)), columns=["a", "b", "c"])
KIND = pd.Series(RNG.choice(list("uvwx"), 150))
VALUES = (2 * NUMBERS.a + 3 * KIND.isin(["u", "x"]) + RNG.normal(size=150)).to_numpy()
CLASSES = np.array(["low", "mid", "high"])[np.digitize(VALUES, [0, 2])]
MIXED = NUMBERS.assign(kind=KIND).mask(RNG.uniform(size=(150, 4)) < 0.1)

BAGGED = [
    (en.BaggingRegressor(n_estimators=12), MIXED),
    (en.BaggingClassifier(n_estimators=12), MIXED),
    (en.RandomForestRegressor(12), MIXED),
    (en.RandomForestClassifier(12), MIXED),
    (en.BaggingRegressor(Ridge(), 12), NUMBERS),
    (en.BaggingClassifier(KNeighborsClassifier(1), 12), NUMBERS),
]
ALL = [
    *BAGGED,
    (en.AdaBoostClassifier(12), MIXED),
    (en.GradientBoostingRegressor(12), MIXED),
    (en.GradientBoostingClassifier(12, max_depth=2, max_bins=9), MIXED),
]


def fitted(model, X, **settings):
    y = CLASSES if is_classifier(model) else VALUES
    return clone(model).set_params(**{"random_state": 0} | settings).fit(X, y), y


def combine(model, answers, heard):
    """Average or vote by the plainest means; ties go to the commonest training class."""
    answers = pd.DataFrame(answers).where(heard)
    if not is_classifier(model):
        return answers.mean().to_numpy()
    by_frequency = pd.Series(CLASSES).value_counts().index
    votes = pd.DataFrame({name: (answers == name).sum() for name in by_frequency})
    return votes.idxmax(axis=1).to_numpy()


@pytest.mark.parametrize(("model", "X"), BAGGED)
def test_predictions_and_out_of_bag_results_follow_from_the_members(model, X):
    model, y = fitted(model, X, n_estimators=4)
    answers = np.array([member.predict(X) for member in model.estimators_])
    unseen = np.array([~np.isin(range(150), rows) for rows in model.estimators_samples_])
    judged = unseen.any(axis=0)
    same = assert_array_equal if is_classifier(model) else assert_allclose
    same(model.predict(X), combine(model, answers, np.ones_like(unseen)))

    expected = combine(model, answers, unseen)[judged]
    assert 0 < judged.sum() < 150
    assert_array_equal(pd.isna(model.oob_prediction_), ~judged)
    same(model.oob_prediction_[judged], expected)
    losses = expected != y[judged] if is_classifier(model) else (expected - y[judged]) ** 2
    assert model.oob_error_ == pytest.approx(losses.mean())
    assert en.error_evolution(model, X, y, out_of_bag=True)[-1] == pytest.approx(losses.mean())


@pytest.mark.parametrize(("model", "X"), BAGGED)
def test_out_of_bag_results_take_only_the_training_set_in_any_form(model, X):
    model, y = fitted(model, X, n_estimators=3)
    expected = en.error_evolution(model, X, y, out_of_bag=True)
    for same in (X.astype(object), X.set_axis(X.index[::-1]), X.iloc[:, ::-1].assign(extra=1)):
        assert_array_equal(en.error_evolution(model, same, y.tolist(), out_of_bag=True), expected)
    for other in (X[::-1], X.assign(b=X.c), X.assign(a=X.a.mask(X.index == 1, 0.5))):
        with pytest.raises(ValueError, match="other values"):
            model.permutation_importances(other)
        with pytest.raises(ValueError, match="other values"):
            en.error_evolution(model, other, y, out_of_bag=True)
    with pytest.raises(ValueError, match="y is not its target"):
        en.error_evolution(model, X, y[::-1], out_of_bag=True)


@pytest.mark.parametrize(("model", "X"), BAGGED)
def test_in_bagging_a_row_of_weight_zero_is_absent_and_equal_weights_are_none(model, X):
    model, y = fitted(model, X, n_estimators=3)
    kept = np.arange(150) % 4 > 0
    weighted = clone(model).fit(X, y, sample_weight=7.0 * kept)
    dropped = model.fit(X[kept], y[kept]).estimators_samples_
    assert_array_equal(weighted.estimators_samples_, np.flatnonzero(kept)[dropped])
    spoilt = clone(model).fit(X, np.where(kept, y, y[::-1]), sample_weight=kept)
    assert_array_equal(spoilt.estimators_[2].predict(X), weighted.estimators_[2].predict(X))


def test_rows_are_drawn_in_proportion_to_their_weights():
    group = np.arange(150) % 3
    forest = en.RandomForestRegressor(200, max_depth=1, random_state=0)
    drawn = np.ravel(forest.fit(NUMBERS, VALUES, 1 + group).estimators_samples_)
    assert_allclose(np.bincount(group[drawn]) / len(drawn), [1 / 6, 2 / 6, 3 / 6], atol=0.01)


def test_adaboost_says_when_most_members_are_useless():
    X, y = NUMBERS[["a"]], pd.qcut(NUMBERS.a, 6, labels=False)
    model = en.AdaBoostClassifier(9, estimator=en.TreeClassifier.unpruned(1), random_state=0)
    with pytest.warns(UserWarning, match='9 of the 9 members.*50%.*"zhu"'):
        model.fit(X, y)
    with pytest.warns(UserWarning, match=r"83%.*deeper tree\.$"):
        model.set_params(coefficient="zhu", resample=False).fit(0 * X, y)
    with warnings.catch_warnings(action="error"):
        model.fit(X, y)


def test_a_member_is_the_tree_of_its_bootstrap_sample():
    tree = en.TreeRegressor(se=None, cp=0.01, min_samples_split=15)
    model, y = fitted(en.BaggingRegressor(tree, 5), MIXED)
    for member, rows in zip(model.estimators_, model.estimators_samples_, strict=True):
        assert member.rules() == clone(tree).fit(MIXED.iloc[rows], y[rows]).rules()


def test_bootstrap_samples_are_uniform_and_miss_a_third():
    samples = fitted(en.RandomForestRegressor(400, max_depth=1), NUMBERS)[0].estimators_samples_
    assert np.mean([len(set(rows)) for rows in samples]) / 150 == pytest.approx(0.633, abs=0.005)
    assert np.bincount(np.ravel(samples)).std() == pytest.approx(20, rel=0.2)


def test_a_forest_draws_features_evenly_at_every_node():
    forest, _ = fitted(en.RandomForestRegressor(300, max_features=1, max_depth=2), NUMBERS)
    asked = [tree.rules().split("\n")[1:] for tree in forest.estimators_]
    first = pd.Series([lines[0].split()[0] for lines in asked]).value_counts()
    assert first.between(75, 125).all() and len(first) == 3
    assert np.mean([len({line.split()[0] for line in lines}) > 1 for lines in asked]) > 0.7


@pytest.mark.parametrize(("model", "X"), ALL)
def test_each_stage_is_the_smaller_ensemble(model, X, monkeypatch):
    monkeypatch.setattr(_ensemble, "_ANSWERS_AT_ONCE", 5 * 150)
    whole, y = fitted(model, X)
    stages = list(whole.staged_predict(X))
    assert len(stages) == 12
    for n in (1, 2, 7, 12):
        assert_array_equal(stages[n - 1], fitted(model, X, n_estimators=n)[0].predict(X))
    errors = [np.mean(p != y if is_classifier(model) else (p - y) ** 2) for p in stages]
    assert_allclose(en.error_evolution(whole, X, y), errors)


@pytest.mark.parametrize(("model", "X"), [*ALL, (en.TreeRegressor(), MIXED)])
def test_a_seed_fixes_the_model_at_any_thread_count(model, X, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(4)), raising=False)
    monkeypatch.setattr(_threads, "_WORK_PER_THREAD", 100)
    monkeypatch.setattr(_members, "_WORTH_A_THREAD", 0)

    def outcome(threads, seed):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        result, _ = fitted(model, X, random_state=seed)
        predict = getattr(result, "predict_proba", result.predict)
        return pickle.dumps([predict(X), str(result), str(getattr(result, "cp_table_", None))])

    assert outcome("1", 0) == outcome("3", 0) != outcome("3", 1)


def test_the_largest_share_is_the_prediction_even_in_a_tie():
    model, _ = fitted(en.RandomForestClassifier(2), MIXED)
    shares = model.predict_proba(MIXED)
    assert np.isclose(shares.max(axis=1), 0.5).any()
    assert_array_equal(model.classes_[shares.argmax(axis=1)], model.predict(MIXED))


def test_any_estimator_gets_the_dataframe_and_its_own_seed():
    encode = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    X = NUMBERS.assign(kind=KIND)
    model, y = fitted(en.BaggingRegressor(make_pipeline(encode, Ridge()), 3), X)
    assert model.score(X, y) > 0.8
    assert len({member[-1].random_state for member in model.estimators_}) == 3
    assert np.argsort(model.permutation_importances(X, 1, random_state=0))[2:].tolist() == [3, 0]


def test_both_importances_find_the_features_that_matter():
    forest, _ = fitted(en.RandomForestRegressor(100), MIXED)
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert np.argsort(forest.feature_importances_)[2:].tolist() == [3, 0]
    rises = forest.permutation_importances(MIXED, random_state=0)
    assert rises[[0, 3]].min() > 1 > 0.3 > np.abs(rises[[1, 2]]).max()


def test_zhus_rule_by_weights_is_scikit_learns_adaboost():
    X, stump = NUMBERS.to_numpy(), DecisionTreeClassifier(max_depth=1)
    theirs = sklearn.ensemble.AdaBoostClassifier(stump, n_estimators=15).fit(X, CLASSES)
    for member in (stump, en.TreeClassifier(se=None, cp=None, min_samples_split=2, max_depth=1)):
        ours = en.AdaBoostClassifier(15, estimator=member, coefficient="zhu", resample=False)
        assert_allclose(ours.fit(X, CLASSES).estimator_weights_, theirs.estimator_weights_)
        assert_array_equal(*(en.error_evolution(m, X, CLASSES) for m in (ours, theirs)))


def test_a_perfect_or_useless_member_resets_the_weights_as_in_adabag():
    answers = iter(np.array([[0, 0, 1, 0], [0, 0, 1, 1], [0, 0, 1, 0], [1, 1, 0, 0], [0, 0, 0, 0]]))
    steps = en.adaboost_steps(lambda _: (None, next(answers)), [0, 0, 1, 1], "freund", 5)
    weights, _, _, alphas = zip(*steps, strict=True)
    assert_allclose([w[3] for w in weights], [0.25, 0.5, 0.25, 0.5, 0.25])
    assert_allclose(np.exp(alphas), [3, 999, 3, 501 / 499, 501 / 499])


def test_adaboost_survives_weights_that_underflow_and_data_that_cannot_be_split():
    tree = en.TreeClassifier(se=None, cp=None, min_samples_split=2, max_depth=5)
    model = en.AdaBoostClassifier(600, estimator=tree, coefficient="zhu", resample=False)
    assert model.fit(NUMBERS, CLASSES).score(NUMBERS, CLASSES) == 1
    assert np.isfinite(model.estimator_weights_).all()
    flat = en.AdaBoostClassifier(1, random_state=0).fit(np.zeros((40, 1)), ["a"] * 36 + ["b"] * 4)
    assert flat.predict([[0]]).tolist() == ["a"]
