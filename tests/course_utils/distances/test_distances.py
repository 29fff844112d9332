import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, squareform

from course_utils.datasets import load_breast_cancer, load_iris
from course_utils.distances import daisy, dist
from course_utils.imputation import knn_impute
from tests.support.cluster_reference import INPUTS, stored, table

CALLS = {
    "dist(x)": dist,
    'dist(x, "manhattan")': lambda x: dist(x, "manhattan"),
    'dist(x, "minkowski", p=3)': lambda x: dist(x, "minkowski", p=3),
    "daisy(x)": daisy,
    'daisy(x, metric="manhattan")': lambda x: daisy(x, "manhattan"),
    "daisy(x, stand=TRUE)": lambda x: daisy(x, standardize=True),
    'daisy(x, metric="manhattan", stand=TRUE)': lambda x: daisy(x, "manhattan", True),
    'daisy(x, metric="gower")': lambda x: daisy(x, "gower"),
    'daisy(x, metric="gower", weights=seq_along(x))': lambda x: daisy(x, weights=range(1, 8)),
    'daisy(x, metric="gower", type=list(symm=which(sapply(x, is.logical))))': lambda x: daisy(
        x.astype({"member": "category", "smoker": "category"})
    ),
    "daisy(iris)": lambda x: daisy(load_iris()),
}


def assert_as_r(record, frame):
    D = CALLS[record["call"]](frame)
    assert_array_equal(D, D.T)
    assert not D.diagonal().any()
    condensed = squareform(D, checks=False)
    if "condensed" in record:
        assert_allclose(condensed, np.array(record["condensed"], float), rtol=0, atol=1e-12)
    else:
        assert_allclose(D[*np.transpose(record["pairs"])], record["values"], rtol=0, atol=1e-12)
    assert np.nansum(condensed) == pytest.approx(record["sum"], rel=1e-12)
    assert np.nanmax(condensed) == pytest.approx(record["max"], rel=1e-12)


@pytest.mark.parametrize("name", INPUTS)
def test_every_distance_equals_r(name):
    results = stored(f"cluster_{name}")
    for record in results["distances"].values():
        assert_as_r(record, table(results["input"]))


@pytest.mark.parametrize(
    "name", ["no_shared_column", "constant_column", "both_false", "unused_levels"]
)
def test_edge_cases_equal_r(name):
    case = stored("distance_edge_cases")[name]
    for record in case["distances"]:
        assert_as_r(record, table(case["input"]))


@pytest.mark.parametrize("p", [1, 1.5, 2, 3])
def test_more_rows_than_one_strip_equal_scipy(p):
    X = np.random.default_rng(0).normal(size=(600, 3))
    assert_allclose(dist(X, "minkowski", p), cdist(X, X, "minkowski", p=p), atol=1e-13)


def test_gaps_beyond_the_first_strip_are_scaled_up():
    X = np.random.default_rng(1).normal(size=(600, 4))
    X[::7, 1] = X[::5, 2] = np.nan
    assert_allclose(dist(X, "manhattan"), 4 * np.nanmean(np.abs(X[:, None] - X), axis=2))


def test_column_types_as_a_csv_file_gives_them_match_their_tidy_forms():
    tidy = table(stored("cluster_mixed")["input"])
    loose = tidy.astype({"colour": "str", "member": object, "visits": "Int64", "height": object})
    loose["colour"] = loose["colour"].where(tidy["colour"].notna())
    assert_array_equal(daisy(loose), daisy(tidy))


def test_nested_lists_keep_their_numbers():
    assert_allclose(daisy([[0, "a"], [1, "a"], [4, "b"]])[0], [0, 0.125, 1])


def test_weights_by_name_default_to_one():
    iris = load_iris()
    assert_array_equal(daisy(iris, weights={"Species": 0}), daisy(iris.iloc[:, :4], "gower"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dist(load_iris()), "'Species'.*daisy"),
        (lambda: dist(load_breast_cancer().iloc[:, 1:3]), "'Cl.thickness'"),
        (lambda: daisy(load_iris(), "euclidean"), "'Species'"),
        (lambda: dist(pd.DataFrame({"a": ["1", "?"]})), r"'a'.*'\?'"),
        (lambda: daisy(pd.DataFrame({"a": [1.5, "?", 2]})), r"'a'.*'\?'"),
        (lambda: daisy(pd.DataFrame({"on": [1j]})), "'on'"),
        (lambda: dist([[1, 2], [0, 0]], "cosine"), "Row 1.*all zeros"),
        (lambda: dist([[1, 2], [3, 3]], "correlation"), "Row 1.*constant"),
        (lambda: dist([[1, 2], [3, np.nan]], "cosine"), "missing value"),
        (lambda: daisy(pd.DataFrame({"a": [1, np.inf], "b": ["x", "y"]})), "'a'.*inf.*row 1"),
        (lambda: dist(load_breast_cancer()[["Id"]]), "'Id'.*text"),
        (lambda: daisy(pd.DataFrame({"a": [*map(str, range(20)), "?"]})), r"'a'.*'\?'.*na_values"),
        (lambda: dist([[1, 2]], "canberra"), "'manhattan'.*'canberra'"),
        (lambda: dist([[1, 2]], p=3), "metric='minkowski'"),
        (lambda: dist([[1, 2]], "minkowski", p=0), "p must be"),
        (lambda: daisy([[1, 2]], weights=[1]), "each of the 2 columns"),
        (lambda: daisy([[1, 2]], weights=[2, -1]), "non-negative"),
        (lambda: daisy([[1, 2]], "manhattan", weights=[1, 1]), "need metric='gower'"),
        (lambda: daisy(load_iris(), weights={"species": 2}), "'species'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match=r"3,000,000 rows.*CLARA"):
        dist(np.zeros((3_000_000, 1)))


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_angles_equal_scipy_in_any_unit(metric, unit):
    X = np.random.default_rng(0).normal(size=(40, 5))
    assert_allclose(dist(unit * X, metric), cdist(X, X, metric), atol=1e-14)


DAYS = pd.Series(pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-11", None]))
ELAPSED = DAYS - DAYS[0]
TIMES = {
    "datetime64": DAYS,
    "zoned": DAYS.dt.tz_localize("Asia/Tokyo"),
    "date": DAYS.dt.date,
    "datetime": DAYS.astype(object),
    "text": DAYS.dt.strftime("%Y-%m-%d"),
    "period": DAYS.dt.to_period("D"),
    "time": (DAYS[0] + ELAPSED / 24).dt.time,
    "timedelta64": ELAPSED,
    "timedelta": ELAPSED.astype(object),
}


@pytest.mark.parametrize("kind", TIMES)
def test_dates_and_times_are_compared_and_filled_as_quantities(kind):
    frame = pd.DataFrame({"when": TIMES[kind], "size": [0, 1, 10, 2]})
    assert_allclose(daisy(frame[["when"]])[0], [0, 0.1, 1, np.nan])
    filled = knn_impute(frame, k=3)["when"]
    assert filled.dtype == frame["when"].dtype
    assert filled[3] == filled[1]
