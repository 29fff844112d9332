"""Trees and ensembles beside R's own results."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from course_utils import datasets
from course_utils.ensembles import (
    AdaBoostClassifier,
    BaggingClassifier,
    BaggingRegressor,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    TreeClassifier,
    TreeRegressor,
    error_evolution,
    r_results,
)
from course_utils.evaluation import estimate_error
from tests.support.cluster_reference import stored

R = stored("trees_deterministic")
RPART = {"se": None, "cp": 0.01, "min_samples_split": 20}


def load(name):
    table = getattr(datasets, f"load_{name}")().drop(columns="Id", errors="ignore")
    return table.iloc[:, :-1], table.iloc[:, -1]


def first_split(name):
    X, y = load(name)
    train, test = r_results.splits(name)[0]
    return X.iloc[train], y.iloc[train], X.iloc[test]


def test_default_rpart_has_the_same_predictions_and_the_same_error_on_every_split():
    X, y, new = first_split("boston")
    tree = TreeRegressor(**RPART)
    assert_allclose(tree.fit(X, y).predict(new), R["rpart_default"]["test_predictions"], rtol=1e-12)
    errors = estimate_error(tree, *load("boston"), r_results.splits("boston"), "absolute").errors
    assert_allclose(errors, r_results.scores("rpart_boston"), atol=1e-6)


@pytest.mark.parametrize("expected", R["se_pruning"]["pruned"], ids=lambda case: str(case["se"]))
def test_the_se_rule_keeps_the_same_tree(expected):
    X, y, new = first_split("boston")
    tree = TreeRegressor(se=expected["se"], cv=R["se_pruning"]["folds"]).fit(X, y)
    assert tree.n_leaves_ == expected["leaves"]
    assert_allclose(tree.predict(X), expected["train_predictions"], rtol=1e-12)
    assert_allclose(tree.predict(new), expected["test_predictions"], rtol=1e-12)


def test_the_cp_table():
    X, y, _ = first_split("boston")
    ours = TreeRegressor(cv=R["se_pruning"]["folds"]).fit(X, y).cp_table_.to_numpy()
    theirs = np.array(R["se_pruning"]["cptable"])
    # R lists two splits of equal worth separately, because its sums differ in the last bit.
    theirs = theirs[np.append(True, np.diff(theirs[:, 0]) < -1e-15)]
    assert_allclose(ours[:, :3], theirs[:, :3], atol=1e-12)
    assert_allclose(ours[:5, 3:], theirs[:5, 3:], atol=1e-12)
    # Lower down, two features can divide a fold's rows alike. R's rounding picks one, and we the
    # first, which sends a few held-out rows another way.
    assert_allclose(ours[:19, 3:], theirs[:19, 3:], atol=1e-3)
    assert_allclose(ours[:, 3:], theirs[:, 3:], atol=5e-3)


def test_gbm_without_subsampling():
    X, y, new = first_split("boston")
    model = GradientBoostingRegressor(subsample=1).fit(X, y)
    assert model.init_ == pytest.approx(R["gbm"]["init"], rel=1e-14)
    assert_allclose(model.train_error_, R["gbm"]["train_mse"], rtol=1e-12)
    assert_allclose(model.predict(new), R["gbm"]["test_predictions"], rtol=1e-12)


@pytest.mark.parametrize("rule", ["Breiman", "Freund", "Zhu"])
def test_adaboost_by_weights(rule):
    X, y, new = first_split("iris")
    tree = TreeClassifier(**RPART, max_depth=2)
    model = AdaBoostClassifier(10, estimator=tree, coefficient=rule.lower(), resample=False)
    model.fit(X, y)
    expected = R["adaboost"][rule]
    assert_allclose(model.estimator_weights_, expected["alphas"], rtol=1e-10)
    by_member = [member.predict(X) for member in model.estimators_]
    assert_array_equal(by_member, model.classes_[expected["tree_train_predictions"]])
    assert_array_equal(model.predict(new), model.classes_[expected["test_predictions"]])


@pytest.mark.parametrize(
    "case", stored("trees_mixed"), ids="factors={0[factors]} gaps={0[gaps]} k={0[classes]}".format
)
def test_subsets_surrogates_and_the_third_branch(case):
    table, n = pd.DataFrame(case["table"]), case["n_train"]
    if case["factors"]:
        table["ranked"] = pd.Categorical(table["ranked"], list("abcde"), ordered=True)
    y, train, test = table.pop("y")[:n], table[:n], table[n:]
    if case["classes"]:
        assert_array_equal(TreeClassifier(**RPART).fit(train, y).predict(test), case["rpart"])
    else:
        assert_allclose(TreeRegressor(**RPART).fit(train, y).predict(test), case["rpart"])
        boosted = GradientBoostingRegressor(60, subsample=1).fit(train, y)
        assert_allclose(boosted.predict(test), case["gbm"])


@pytest.mark.parametrize(
    ("example", "model", "n_splits"),
    [
        ("bagging_boston", BaggingRegressor(TreeRegressor(se=0.5), 300), 4),
        ("random_forest_boston", RandomForestRegressor(), 20),
        ("gbm_boston", GradientBoostingRegressor(20_000), 8),
        ("random_forest_glass", RandomForestClassifier(200), 20),
        ("bagging_iris", BaggingClassifier(n_estimators=50), 20),
        ("boosting_iris", AdaBoostClassifier(), 20),
    ],
)
def test_the_mean_error_on_the_same_splits(example, model, n_splits):
    name = example.rpartition("_")[2]
    model.set_params(random_state=0)
    loss, tolerance = ("absolute", {"rel": 0.05}) if name == "boston" else (None, {"abs": 0.02})
    ours = estimate_error(model, *load(name), r_results.splits(name)[:n_splits], loss).mean
    assert ours == pytest.approx(r_results.scores(example)[:n_splits].mean(), **tolerance)


@pytest.mark.parametrize(
    ("method", "model"), [("bagging", BaggingClassifier()), ("boosting", AdaBoostClassifier())]
)
def test_errorevol_on_categories_with_gaps(method, model):
    X, y = load("breast_cancer")
    curves = []
    for seed, split in enumerate(r_results.splits("breast_cancer")):
        model.set_params(random_state=seed).fit(X.iloc[split[0]], y.iloc[split[0]])
        curves.append([error_evolution(model, X.iloc[rows], y.iloc[rows]) for rows in split])
    expected = r_results.error_curves(f"{method}_breast_cancer")
    assert_allclose(np.mean(curves, axis=0).T[9:], expected.loc[10:], atol=0.008)


def test_forest_trees_are_as_large_as_randomforests():
    X, y, _ = first_split("boston")
    forest = RandomForestRegressor(100, random_state=0).fit(X, y)
    assert np.mean([tree.n_leaves_ for tree in forest.estimators_]) == pytest.approx(117, abs=3)
