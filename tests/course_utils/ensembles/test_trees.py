"""Single trees, against brute force and on awkward data."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

from course_utils.ensembles import TreeClassifier, TreeRegressor
from course_utils.ensembles._sample import sort_rows

FULL = {"se": None, "cp": None, "min_samples_split": 2}


def impurity(targets, weight, groups):
    """The weighted sum of squares within groups, which is Gini's for class indicators."""
    return sum(
        weight[rows] @ (targets[rows] - np.average(targets[rows], 0, weight[rows])) ** 2
        for rows in (groups == group for group in np.unique(groups))
    ).sum()


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("seed", range(8))
def test_a_stump_is_the_best_of_all_cuts_and_subsets(seed, n_classes):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"number": rng.integers(12, size=50), "kind": rng.choice(list("abcdef"), 50)})
    X = X[["number"]] if seed % 4 == 0 else X
    y = rng.integers(n_classes, size=50) if n_classes else rng.normal(size=50)
    weight, targets = rng.uniform(0.1, 2, 50), np.eye(n_classes)[y] if n_classes else y[:, None]
    min_leaf = 1 if "kind" in X else 15
    questions = [X.number < cut for cut in range(1, 12)]
    if "kind" in X:
        questions += [X.kind.isin(some) for k in (1, 2, 3) for some in combinations("abcdef", k)]
    allowed = [left.to_numpy() for left in questions if min_leaf <= left.sum() <= 50 - min_leaf]

    stump = (TreeClassifier if n_classes else TreeRegressor)(**FULL, max_depth=1)
    leaves = stump.set_params(min_samples_leaf=min_leaf).fit(X, y, weight).apply(X)
    best = min(impurity(targets, weight, left) for left in allowed)
    assert impurity(targets, weight, leaves) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_deep_trees_and_their_importances_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 4)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + rng.normal(size=400)
    ours = TreeRegressor(**FULL, min_samples_leaf=15).fit(X, y)
    theirs = DecisionTreeRegressor(min_samples_leaf=15).fit(X, y)
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_cross_validated_errors_equal_refitting_each_fold_at_each_price():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 1))
    y = np.sin(2 * X[:, 0]) + rng.normal(0, 0.3, 120)
    table = TreeRegressor(min_samples_split=15, cv=KFold(4)).fit(X, y).cp_table_
    assert len(table) > 5
    for row in range(1, len(table)):
        price, losses = np.sqrt(table.cp[row] * table.cp[row - 1]) * y.var(), np.empty(120)
        for train, test in KFold(4).split(X):
            tree = TreeRegressor(se=None, cp=price / y[train].var(), min_samples_split=15)
            losses[test] = (tree.fit(X[train], y[train]).predict(X[test]) - y[test]) ** 2
        assert table.cv_error[row] == pytest.approx(losses.mean() / y.var())
        assert table.cv_se[row] == pytest.approx(losses.std() / np.sqrt(120) / y.var())


def test_pruning_finds_a_step_and_rejects_noise():
    rng = np.random.default_rng(0)
    X, noise = rng.uniform(size=(300, 3)), rng.normal(size=300)
    assert TreeRegressor(random_state=0).fit(X, noise).n_leaves_ == 1
    assert TreeRegressor(random_state=0).fit(X, noise + 5 * (X[:, 1] > 0.4)).n_leaves_ == 2
    assert TreeClassifier(random_state=0).fit(X, (X[:, 1] > 0.4) ^ (noise > 1.3)).n_leaves_ == 2


def test_hundreds_of_categories_are_split_by_class():
    names = [f"town {i % 300}" for i in range(1500)]
    y = np.random.default_rng(0).integers(3, size=300)[np.arange(1500) % 300]
    X = pd.DataFrame({"town": names})
    tree = TreeClassifier(random_state=0).fit(X, y)
    assert tree.n_leaves_ == 3
    assert_array_equal(tree.predict(X), y)


def test_a_gap_or_a_new_category_follows_the_surrogate_and_then_the_majority():
    X = pd.DataFrame({"kind": list("aaaabbbbbb"), "size": [9, 8, 7, 1, 6, 5, 4, 3, 2, 0]})
    y = np.repeat([10.0, 20.0], [4, 6])
    new = pd.DataFrame({"kind": [None, "z", None, "z", "b"], "size": [9, 9, 2, np.nan, 9]})
    assert TreeRegressor(**FULL).fit(X, y).predict(new).tolist() == [10, 10, 20, 20, 20]
    assert set(TreeRegressor(**FULL, surrogates="never").fit(X, y).predict(new)) == {20}


def test_with_no_majority_a_gap_stops_at_the_node():
    tree = TreeClassifier(**FULL).fit([[1], [2], [3], [4]], list("aabb"))
    assert tree.predict_proba([[np.nan], [1]]).tolist() == [[0.5, 0.5], [1, 0]]


def test_ordered_categories_are_cut_and_never_regrouped():
    grades = pd.Categorical(["low", "mid", "high"] * 2, ["low", "mid", "high"], ordered=True)
    tree = TreeRegressor(**FULL, max_depth=1).fit(pd.DataFrame({"grade": grades}), [0, 9, 1] * 2)
    assert tree.rules().splitlines()[1:] == [
        "    grade < mid: 2 cases -> 0",
        "    grade >= mid: 4 cases -> 5",
    ]


@pytest.mark.parametrize(
    "x", [1 + np.arange(6) * 2.0**-52, np.linspace(1e308, 1.7e308, 6), np.arange(6) * 5e-324]
)
def test_extreme_and_neighbouring_values_are_told_apart(x):
    y = 1e9 + np.array([0, 3, 1, 5, 2, 4]) / 1000
    assert_array_equal(TreeRegressor(**FULL).fit(x[:, None], y).predict(x[:, None]), y)


def test_features_are_sorted_stably():
    columns = np.random.default_rng(0).choice([-1, -0.0, 0, 2, np.nan], size=(3, 500))
    columns[0] = np.nan
    assert_array_equal(sort_rows(columns), np.argsort(columns, axis=1, kind="stable"))


def test_nothing_to_split_gives_one_leaf():
    X = np.random.default_rng(0).normal(size=(30, 2))
    for table, y in [
        (X, np.full(30, 0.1)),
        (X * 0, X[:, 0]),
        (X * np.nan, X[:, 0]),
        (X[:1], [2.0]),
    ]:
        tree = TreeRegressor().fit(table, y)
        assert tree.n_leaves_ == 1
        assert_allclose(tree.predict(X), np.mean(y))
        assert not tree.feature_importances_.any()


def test_weights_act_as_copies_when_node_sizes_do_not_bind():
    rng = np.random.default_rng(0)
    X, y, copies = rng.normal(size=(60, 2)), rng.normal(size=60), rng.integers(4, size=60)
    weighted = TreeRegressor(**FULL, max_depth=3).fit(X, y, copies * 1e-200)
    repeated = TreeRegressor(**FULL, max_depth=3).fit(X.repeat(copies, 0), y.repeat(copies))
    assert_allclose(weighted.predict(X), repeated.predict(X))


def test_the_table_of_nodes_describes_the_rows_that_reach_each_node():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(80, 2)), columns=["a", "b"])
    y = 3 * X.b + rng.normal(size=80)
    tree = TreeRegressor.unpruned(max_depth=3).fit(X, y)
    nodes, rows = tree.nodes_, {0: X}
    for node in nodes[1:].itertuples():
        rows[node.Index] = here = rows[node.parent].query(node.condition)
        assert node.cases == len(here)
        assert node.prediction == pytest.approx(y[here.index].mean())
        assert node.is_leaf == (tree.apply(here) == node.Index).all()
    assert nodes.gain.sum() == pytest.approx(80 * y.var(ddof=0) * tree.score(X, y))
    assert tree.root_feature_ == nodes.feature[0] == "b"
    assert tree.fit(X, 0 * y).root_feature_ is None


def test_a_tree_is_not_cut_short_by_the_room_for_its_categories():
    X = pd.DataFrame({"town": [f"town {i}" for i in range(300)], "x": np.arange(300) % 7})
    y = 1.05 ** np.arange(300) + np.random.default_rng(0).normal(size=300)
    tree = TreeRegressor.unpruned().fit(X.assign(twin=X.town, again=X.town), y)
    assert tree.n_leaves_ == 300
