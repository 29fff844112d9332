"""The estimators as users meet them: scikit-learn's tools, tables of every kind, and mistakes."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.inspection import partial_dependence
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_utils import ensembles as en
from course_utils.ensembles import _bins, _growing, _nodes, _pruning, _random, _residual_trees

MODELS = [
    en.TreeRegressor(random_state=0),
    en.TreeClassifier(random_state=0),
    en.BaggingRegressor(n_estimators=5, random_state=0),
    en.BaggingClassifier(n_estimators=5, random_state=0),
    en.RandomForestRegressor(10, random_state=0),
    en.RandomForestClassifier(10, random_state=0),
    en.AdaBoostClassifier(5, random_state=0),
    en.GradientBoostingRegressor(50, min_samples_leaf=2, random_state=0),
    en.GradientBoostingClassifier(20, min_samples_leaf=2, max_bins=32, random_state=0),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "size": RNG.integers(20, size=90),
        "river": RNG.choice(["fast", "slow", "still"], 90),
        "shaded": RNG.uniform(size=90) < 0.5,
    }
)
Y = ((X["size"] > 9) * 1 + (X.river == "slow")).to_numpy()
NUMBERS = X[["size", "shaded"]].to_numpy(float)


def known_exceptions(model):
    why = "Node sizes count rows, as in R, and samples are random: a weight of 2 is not two rows."
    return {"check_sample_weight_equivalence_on_dense_data": why}


@pytest.mark.filterwarnings("ignore:.*will be a constant", "ignore:.*boosting could not use")
@parametrize_with_checks(
    [*MODELS, en.BaggingRegressor(Ridge(), 3)], expected_failed_checks=known_exceptions
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@each_model
def test_pipelines_and_searches(model):
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{pipeline.steps[-1][0]}__random_state": [0, 1]}
    y = NUMBERS[:, 0] > 9
    assert GridSearchCV(pipeline, grid, cv=2).fit(NUMBERS, y).best_score_ > 0.7


@each_model
def test_partial_dependence_is_the_mean_prediction_with_one_column_replaced(model):
    table = X.astype({"size": float})
    fitted = clone(model).fit(table, Y)
    predict = getattr(fitted, "predict_proba", fitted.predict)
    for name in ("size", "river"):
        result = partial_dependence(fitted, table, [name], categorical_features=["river"])
        means = [predict(table.assign(**{name: v})).mean(axis=0) for v in result.grid_values[0]]
        np.testing.assert_allclose(result.average.squeeze(), np.transpose(means))


def test_a_search_reaches_the_members_parameters():
    model = en.BaggingRegressor(en.TreeRegressor(), 5, random_state=0)
    search = GridSearchCV(model, {"estimator__max_depth": [1, 3]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"estimator__max_depth": 3}


@each_model
def test_the_same_table_in_any_form_gives_the_same_model(model):
    gappy = X.assign(size=X["size"].mask(X.index % 9 == 0), river=X.river.mask(X.index % 7 == 0))
    expected = clone(model).fit(gappy, Y).predict(gappy)
    levels = pd.CategoricalDtype(["unused", "fast", "slow", "still"])
    forms = [
        gappy.astype(object),
        gappy.convert_dtypes(),
        gappy.astype({"river": levels, "size": "float32"}),
        gappy.set_axis(X.index[::-1]),
    ]
    for form in forms:
        before = form.copy()
        fitted = clone(model).fit(form, pd.Series(Y))
        assert_array_equal(fitted.predict(form), expected)
        assert_array_equal(fitted.predict(gappy.assign(extra=1).iloc[:, ::-1]), expected)
        pd.testing.assert_frame_equal(form, before)


@each_model
def test_new_categories_are_gaps_and_codes_do_not_matter(model):
    fitted = clone(model).fit(X.astype({"river": "category"}), Y)
    reordered = X.assign(river=pd.Categorical(X.river, ["still", "slow", "fast"]))
    assert_array_equal(fitted.predict(reordered), fitted.predict(X))
    unknown = fitted.predict(X.assign(river="frozen"))
    assert not pd.isna(unknown).any()
    assert_array_equal(unknown, fitted.predict(X.assign(river=np.nan)))


@each_model
def test_no_layout_or_memory_mapped_model_compiles_a_kernel_again(model, tmp_path):
    frozen = NUMBERS.copy()
    frozen.flags.writeable = False
    for table in (frozen, np.asfortranarray(NUMBERS, np.float32), NUMBERS[:, :1], NUMBERS.tolist()):
        fitted = clone(model).fit(table, Y)
        joblib.dump(fitted, tmp_path / "model")
        loaded = joblib.load(tmp_path / "model", mmap_mode="r")
        assert_array_equal(loaded.predict(table[:1]), fitted.predict(table)[:1])
        del loaded
    for module in (_bins, _growing, _nodes, _pruning, _random, _residual_trees):
        for name, value in vars(module).items():
            assert len(getattr(value, "nopython_signatures", ())) <= 1, name


@pytest.mark.parametrize(
    "labels",
    [Y > 0, Y.astype(np.int8), Y * 1.0, Y.astype(str), pd.Series(Y).astype("category"), Y * 0],
)
def test_classes_come_back_as_they_went_in(labels):
    predicted = en.RandomForestClassifier(30, random_state=0).fit(X, labels).predict(X)
    assert_array_equal(predicted, np.asarray(labels), strict=True)


@each_model
def test_summaries(model):
    assert str(model) == repr(model)
    lines = str(clone(model).fit(X, Y)).splitlines()
    assert 2 <= len(lines) <= 16
    assert ("error rate" in lines[1]) == (
        is_classifier(model) and hasattr(type(model), "oob_error_")
    )


@pytest.mark.parametrize(
    ("model", "table", "y", "message"),
    [
        (en.TreeRegressor(), X.assign(day=pd.Timestamp(0)), Y, "'day'.*not numbers"),
        (en.TreeRegressor(), X.assign(size=[np.inf] * 90), Y, "'size'.*infinite"),
        (en.TreeRegressor(), X.assign(size=[1, "?"] * 45), Y, r"'size'.*'\?'"),
        (en.TreeRegressor(), X.to_numpy(), Y, "Column 1.*DataFrame"),
        (en.TreeRegressor(), X, X.river, "numbers.*use a classifier"),
        (en.TreeClassifier(), X, Y + 0.5, "continuous.*use a regressor"),
        (en.TreeClassifier(), X, X.river.mask(X.index == 4), "missing.*row 4"),
        (en.TreeRegressor(), X, Y[:80], "90 rows and y has 80"),
        (en.TreeRegressor(se=-1), X, Y, "se must be"),
        (en.TreeRegressor(cp=None), X, Y, "needs se=None"),
        (en.TreeRegressor(cv=1), X, Y, "cv must be"),
        (en.TreeRegressor(cv=[0, 1]), X, Y, "each of the 90 rows"),
        (en.TreeRegressor(cv=ShuffleSplit(3)), X, Y, "exactly one"),
        (en.RandomForestRegressor(0), X, Y, "n_estimators must be"),
        (en.RandomForestRegressor(max_features=4), X, Y, "4, but X has only 3"),
        (en.RandomForestRegressor(max_features="auto"), X, Y, "'sqrt', 'third'"),
        (en.BaggingRegressor(300), X, Y, "write n_estimators="),
        (en.BaggingRegressor(en.TreeRegressor), X, Y, r"such as TreeRegressor\(\)"),
        (en.BaggingClassifier(Ridge()), NUMBERS, Y, "must be a classifier"),
        (en.AdaBoostClassifier(coefficient="samme"), X, Y, "'breiman', 'freund', 'zhu'"),
        (
            en.AdaBoostClassifier(estimator=KNeighborsClassifier(), resample=False),
            NUMBERS,
            Y,
            "needs resample=True",
        ),
        (en.GradientBoostingRegressor(subsample=1.5), X, Y, "subsample must be"),
        (en.GradientBoostingRegressor(learning_rate=0), X, Y, "learning_rate must be"),
        (en.GradientBoostingRegressor(max_bins=256), X, Y, "at most 255"),
        (en.GradientBoostingRegressor(max_bins=1), X, Y, "max_bins must be"),
        (
            en.GradientBoostingRegressor(max_bins=9),
            pd.DataFrame({"town": np.arange(300).astype(str)}),
            np.arange(300),
            "'town' has 300 categories",
        ),
        (en.GradientBoostingRegressor(n_iter_no_change=0), X, Y, "n_iter_no_change must be"),
        (en.GradientBoostingRegressor(n_iter_no_change=1), X[:3], Y[:3], "cannot hold out"),
        (en.GradientBoostingClassifier(), X, 0 * Y, "only one class"),
    ],
)
def test_a_bad_fit_says_what_is_wrong_and_leaves_the_model_unfitted(model, table, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(table, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_bad_uses_of_a_fitted_model():
    forest = en.RandomForestClassifier(5).fit(X, Y)
    boosted = en.GradientBoostingRegressor(5).fit(X, Y)
    for use, message in [
        (lambda: forest.predict(X.drop(columns="river")), "river"),
        (lambda: forest.predict(X.assign(river=1)), "'river' held categories such as 'fast'"),
        (lambda: forest.predict(X.assign(size="big")), "'size'.*'big'"),
        (lambda: forest.permutation_importances(X[:9]), "need the training table"),
        (lambda: en.error_evolution(forest, X, Y.astype(str)), "none of the model's classes"),
        (lambda: en.error_evolution(forest, X, Y, "squared"), "'zero_one'"),
        (lambda: en.error_evolution(boosted, X, Y, out_of_bag=True), "Only bagging"),
        (lambda: en.error_evolution(en.TreeRegressor().fit(X, Y), X, Y), "staged_predict"),
        (lambda: en.r_results.splits("mars"), "'boston', 'iris'"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            use()


@pytest.mark.parametrize(
    ("model", "n_rows", "message"),
    [
        (en.GradientBoostingRegressor(), 30, "15 rows, too few for two leaves of 10"),
        (en.GradientBoostingClassifier(), 30, "15 rows, too few for two leaves of 10"),
        (en.BaggingClassifier(), 19, "only 20 rows or more, and there are 19"),
        (en.RandomForestRegressor(min_samples_leaf=9), 17, "only 18 rows"),
    ],
)
def test_an_ensemble_warns_when_its_trees_cannot_split(model, n_rows, message):
    with pytest.warns(UserWarning, match=message) as caught:
        model.fit(X[:n_rows], Y[:n_rows])
    assert caught[0].filename == __file__
