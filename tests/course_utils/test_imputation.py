import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from course_utils.imputation import KNNImputer, knn_impute
from tests.support.cluster_reference import stored, table

R = stored("knn_imputation")
TABLES = {name: table(description) for name, description in R["inputs"].items()}
METHODS = {"weighAvg": "weighted", "median": "median"}


def impute_cell(frame, row, column, case, as_r):
    """Fill one cell straight from the definition; `as_r` adds DMwR's distance between levels."""
    donors = TABLES[case["distData"] or case["data"]]
    stack = pd.concat([frame, donors]) if case["distData"] else frame
    donors = donors.dropna()
    squares = np.zeros(len(donors))
    for name, value in frame.iloc[row].dropna().items():
        if frame[name].dtype == float:
            spread = stack[name].std() if case["scale"] else 1
            squares += ((donors[name].to_numpy() - value) / spread) ** 2
        else:
            levels = stack[name].astype("category").cat.categories
            steps = levels.get_indexer(donors[name]) - levels.get_loc(value)
            squares += np.minimum(steps, 1) ** 2 if as_r else steps != 0
    nearest = squares.argsort(kind="stable")[: case["k"]]
    values = donors[column].iloc[nearest]
    weighted = case["meth"] == "weighAvg"
    weights = np.exp(-np.sqrt(squares[nearest])) if weighted else np.ones(len(nearest))
    if values.dtype == float:
        return np.average(values, weights=weights) if weighted else values.median()
    return pd.Series(weights, values.index).groupby(values, observed=True).sum().idxmax()


@pytest.mark.parametrize("case", R["cases"], ids=lambda c: f"{c['data']}-{c['meth']}-{c['k']}")
def test_equals_r_but_for_its_defects_with_categories(case):
    frame = TABLES[case["data"]]
    before = frame.copy()
    donors = TABLES.get(case["distData"])
    filled = knn_impute(frame, case["k"], METHODS[case["meth"]], donors, case["scale"])
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(filled.mask(frame.isna()), frame)
    for cell in case["cells"]:
        row, column, expected = cell["row"], cell["column"], cell["value"]
        if case["data"].startswith("mixed"):
            if frame[column].dtype == float:  # shows that the definition is R's in all else
                assert impute_cell(frame, row, column, case, True) == pytest.approx(expected)
            expected = impute_cell(frame, row, column, case, False)
        assert filled.loc[row, column] == pytest.approx(expected, abs=1e-12)


def test_the_order_of_levels_does_not_matter():
    frame = TABLES["mixed"]
    reordered = frame.assign(colour=frame["colour"].astype(object))
    reordered["colour"] = pd.Categorical(reordered["colour"], ["white", "red", "green", "blue"])
    assert_allclose(knn_impute(reordered)["height"], knn_impute(frame)["height"])


def test_donors_are_matched_by_name_and_may_have_more_columns_and_levels():
    donors = pd.DataFrame({"y": [np.nan, 1], "kind": ["c", "d"], "x": [0, 9], "n": [5, 7]})
    frame = pd.DataFrame(
        {"x": [1, 8], "kind": pd.Categorical([None, "a"]), "n": pd.array([2, None])}, index=[4, 4]
    )
    filled = knn_impute(frame, k=1, donors=donors)
    assert filled.to_dict("list") == {"x": [1, 8], "kind": ["c", "a"], "n": [2, 7]}
    assert filled.index.tolist() == [4, 4]
    assert knn_impute(frame.assign(kind=np.nan), 1, donors=donors)["kind"].tolist() == ["c", "d"]


def test_cases_on_which_r_fails():
    far_constant_and_blank = [[0, 7, 1], [1, 7, 3], [1e6, 7, np.nan], [np.nan] * 3]
    filled = knn_impute(far_constant_and_blank, k=2, scale=False)
    assert filled[2, 2] == pytest.approx(np.average([1, 3], weights=[np.exp(-1), 1]))
    assert filled[3].tolist() == [0.5, 7, 2]
    assert not np.isnan(knn_impute(far_constant_and_blank, k=2)).any()


def test_the_transformer_treats_each_row_on_its_own():
    imputer, new = KNNImputer(k=3).fit(TABLES["mixed"]), TABLES["mixed_new"]
    one_by_one = pd.concat(imputer.transform(new.iloc[[i]]) for i in range(len(new)))
    pd.testing.assert_frame_equal(imputer.transform(new), one_by_one)
    pd.testing.assert_frame_equal(
        imputer.transform(TABLES["mixed"]), knn_impute(TABLES["mixed"], 3)
    )


def test_the_transformer_can_be_tuned_in_a_pipeline():
    y = np.random.default_rng(0).normal(size=90)
    X = np.c_[y, y**3]
    X[::4, 0] = np.nan
    search = GridSearchCV(
        make_pipeline(KNNImputer(), LinearRegression()), {"knnimputer__k": [1, 50]}
    )
    assert search.fit(X, y).best_params_ == {"knnimputer__k": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 30}, "30 complete rows.*most gaps"),
        ({"k": 0}, "k must be"),
        ({"method": "mean"}, "'weighted', 'median'"),
        ({"donors": TABLES["numeric_new"].drop(columns="c")}, r"lacks the columns \['c'\]"),
        ({"donors": np.ones((20, 2))}, "2 columns and frame has 4"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        knn_impute(TABLES["numeric_na"], **options)
