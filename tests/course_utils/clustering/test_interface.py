import pickle

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from course_utils import clustering as cl
from course_utils.datasets import load_iris
from course_utils.distances import dist
from course_utils.imputation import KNNImputer
from tests.support.cluster_reference import by_first_appearance

IRIS = load_iris()
X = IRIS.iloc[:, :4]
MODELS = [
    cl.KMeans(3, random_state=0),
    cl.PAM(3),
    cl.CLARA(3, random_state=0),
    cl.FANNY(3),
    cl.DBSCAN(),
    cl.Agglomerative(3),
    cl.DIANA(3),
    cl.MeanShift(),
    cl.GaussianMixture(3, random_state=0),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [*MODELS, KNNImputer(k=3)], ids=repr)
def test_scikit_learn_checks(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 30
    failures = {r["check_name"]: str(r["exception"]) for r in results if r["status"] == "failed"}
    if "metric" in model.get_params():
        # This check blanks cells until two rows share no column, and so have no distance.
        assert "no column to be compared on" in failures.pop("check_estimators_pickle")
    assert failures == {}


@every_model
def test_pipeline_pickle_and_numbering(model):
    pipeline = pickle.loads(pickle.dumps(make_pipeline(StandardScaler(), clone(model)).fit(X)))
    labels = pipeline[-1].labels_
    assert_array_equal(labels, by_first_appearance(labels))
    assert_array_equal(labels, clone(model).fit_predict(StandardScaler().fit_transform(X)))
    if hasattr(model, "predict"):
        assert_array_equal(pipeline.predict(X), labels)


@pytest.mark.parametrize(
    ("model", "data"),
    [(MODELS[0], X), (cl.PAM(metric="gower"), IRIS), (cl.PAM(metric="precomputed"), dist(X))],
)
def test_grid_search_recovers_the_species(model, data):
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(model, {"n_clusters": [2, 3, 6]}, scoring="adjusted_rand_score", cv=folds)
    assert search.fit(data, IRIS["Species"]).best_params_ == {"n_clusters": 3}


@every_model
def test_input_is_neither_changed_nor_kept(model):
    data = dist(X) if "metric" in model.get_params() else X.to_numpy().copy(order="C")
    model = clone(model).set_params(**({"metric": "precomputed"} if len(data.T) > 4 else {}))
    before = data.copy()
    state = pickle.dumps(model.fit(data))
    assert_array_equal(data, before)
    data[:] = 0
    assert pickle.dumps(model) == state


@every_model
def test_a_fitted_model_shows_a_short_plain_summary(model):
    assert str(clone(model)) == repr(model)
    shown, _ = DisplayFormatter().format(clone(model).fit(X))
    assert list(shown) == ["text/plain"]
    assert "clusters of sizes" in shown["text/plain"]
    assert len(shown["text/plain"].splitlines()) < 12


def test_the_kmeans_summary_has_the_figures_that_r_prints():
    summary = clone(MODELS[0]).fit(X).summary()
    for figure in ("50, 62, 38", "Petal.Width", "5.006", "15.151, 39.821, 23.879", "88.4%"):
        assert figure in summary


def test_gower_predicts_for_unseen_categories_and_gaps():
    model = cl.PAM(3, "gower").fit(IRIS)
    new = IRIS.iloc[[0, 149]].assign(Species=["unheard of", None])
    assert model.predict(new)[0] == model.labels_[0] != model.predict(new)[1]


GAP = X.mask((X.index == 7)[:, None] & (X.columns == "Petal.Width"))
STRANGERS = [[1, np.nan], [np.nan, 2], [1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (cl.KMeans(), IRIS, "'Species'"),
        (cl.PAM(), IRIS, "'Species'.*metric='gower'"),
        (cl.KMeans(), GAP, "'Petal.Width'.*row 7.*knn_impute"),
        (cl.MeanShift(), GAP, "'Petal.Width'"),
        (cl.KMeans(151), X, "151.*at most 150"),
        (cl.KMeans(3), [[1], [1], [2]], "distinct rows.*at most 2"),
        (cl.KMeans(3, "random"), [[1], [1], [2]], "distinct rows"),
        (cl.KMeans(2.5), X, "n_clusters.*2.5"),
        (cl.KMeans(3, init=X[:2]), X, "2 centres.*is 3"),
        (cl.KMeans(2, init=[[0], [1]]), X, "1 columns"),
        (cl.KMeans(random_state="a"), X, "random_state"),
        (cl.KMeans(), [[1e200], [-1e200], [0]], "overflow"),
        (cl.DIANA(), [[1e200], [-1e200], [0]], "overflow"),
        (cl.DIANA(0), X, "n_clusters"),
        (cl.CLARA(5, sample_size=4), X, "sample_size.*at least 5"),
        (cl.FANNY(75), X, "152 rows"),
        (cl.FANNY(exponent=1), X, "exponent.*above 1"),
        (cl.DBSCAN(eps=0), X, "eps"),
        (cl.Agglomerative(linkage="centroid"), X, "'ward'.*'centroid'"),
        (cl.Agglomerative(2, "ward", "precomputed"), 1e200 * dist(X), "overflow"),
        (cl.GaussianMixture(n_init=0), X, "n_init"),
        (cl.MeanShift(kernel="box"), X, "'flat'"),
        (cl.GaussianMixture(2, ridge=0), [[0], [0], [5], [6]], "collapsed.*ridge"),
        (cl.GaussianMixture(2, init=IRIS["Species"]), X, "3 groups"),
        (cl.PAM(), STRANGERS, "rows 0 and 1.*knn_impute"),
        (cl.CLARA(), STRANGERS, "rows 0 and 1"),
        (cl.DBSCAN(), STRANGERS, "rows 0 and 1"),
        (cl.PAM(metric="precomputed"), X, "square.*150 rows and 4"),
        (cl.PAM(metric="precomputed"), [1, 2, 3], "squareform"),
        (cl.PAM(metric="precomputed"), [[0, 1], [2, 0]], r"symmetric: \[0, 1\]"),
        (cl.PAM(metric="precomputed"), [[1, 0.5], [0.5, 1]], "from itself"),
        (cl.PAM(metric="precomputed"), np.eye(2) - 1, "Negative"),
    ],
)
def test_bad_input_is_named(model, data, message):
    with pytest.raises(ValueError, match=message):
        model.fit(data)


def test_a_matrix_that_is_asymmetric_only_by_rounding_is_accepted():
    noisy = pd.DataFrame(dist(X) + 1e-12 * np.tri(150))
    assert cl.PAM(3, "precomputed").fit(noisy).medoid_indices_.tolist() == [7, 78, 112]


def test_predicting_needs_a_fit_and_the_same_columns():
    with pytest.raises(NotFittedError):
        cl.KMeans().predict(X)
    with pytest.raises(ValueError, match="same order"):
        cl.KMeans().fit(X).predict(X.iloc[:, ::-1])


@pytest.mark.parametrize("model", [m for m in MODELS if hasattr(m, "max_iter")], ids=repr)
def test_stopping_early_warns(model):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        clone(model).set_params(max_iter=1).fit(X)


@every_model
@pytest.mark.filterwarnings("ignore:Every membership")
def test_a_distance_matrix_passed_as_cases_is_noticed(model):
    with pytest.warns(UserWarning, match="precomputed"):
        clone(model).fit(pd.DataFrame(dist(X[::10])))


@pytest.mark.filterwarnings("error")
def test_other_square_tables_are_cases():
    for table in (np.zeros((4, 4)), X[:4], X.corr(), np.triu(dist(X[:5]))):
        cl.PAM().fit(table)


@pytest.mark.parametrize("method", [cl.PAM, cl.CLARA, cl.DBSCAN, cl.Agglomerative, cl.DIANA])
def test_rows_that_are_false_throughout_get_advice_that_works(method):
    answers = pd.DataFrame(np.array([[1, 0], [0, 0], [0, 0], [0, 1]], bool))
    with pytest.raises(ValueError, match=r"rows 1 and 2.*category") as caught:
        method(metric="gower").fit(answers)
    assert "knn_impute" not in str(caught.value)
    labels = method(metric="gower").fit_predict(answers.astype("category"))
    assert labels[1] == labels[2]


@pytest.mark.parametrize("settings", [{}, {"n_clusters": 2, "height": 1}, {"height": np.nan}])
def test_a_cut_needs_one_level(settings):
    with pytest.raises(ValueError, match="height"):
        cl.Agglomerative().fit(X).cut(**settings)
