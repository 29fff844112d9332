import os

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

from course_utils.datasets import fetch_algae, local_data_file, simulate_algae

needs_real_data = pytest.mark.skipif(
    not (os.environ.get("COURSE_DATA") and local_data_file("algae.RData")),
    reason="COURSE_DATA does not name a folder that holds algae.RData",
)


@pytest.mark.parametrize(
    "load",
    [
        pytest.param(fetch_algae, marks=needs_real_data),
        lambda: simulate_algae(random_state=0),
        lambda: simulate_algae(random_state=1),
    ],
)
def test_real_and_simulated_rivers_share_their_troubles(load):
    algae = load()
    for table, cells, rows in ((algae.train, 33, 16), (algae.test, 23, 18)):
        assert table.isna().sum().sum() == cells
        assert table.isna().any(axis=1).sum() == rows
    assert algae.train.isna().sum(axis=1).nlargest(3).tolist() == [6, 6, 2]
    assert algae.train["NH4"].skew() > 2
    assert 0.5 < (algae.train["a4"] == 0).mean() < 0.7
    assert algae.solutions.min().min() == 0


@needs_real_data
@pytest.mark.parametrize("table", ["train", "test", "solutions"])
def test_simulated_tables_have_the_real_types(table):
    real, simulated = getattr(fetch_algae(), table), getattr(simulate_algae(0), table)
    pd.testing.assert_series_equal(real.dtypes, simulated.dtypes)
    pd.testing.assert_index_equal(real.index, simulated.index)
    pd.testing.assert_series_equal(real.isna().sum(), simulated.isna().sum())


@needs_real_data
def test_editing_one_copy_leaves_the_next_alone():
    edited = fetch_algae().train
    edited.loc[:, "a4"] = 0.0
    assert fetch_algae().train["a4"].mean() == pytest.approx(1.99, abs=0.005)


@needs_real_data
@pytest.mark.parametrize("table", ["train", "test"])
def test_arithmetic_on_gaps_is_quiet(table):
    numbers = getattr(fetch_algae(), table).select_dtypes("number").to_numpy()
    with np.errstate(invalid="raise"):
        assert np.isnan(numbers - 1).any()


def test_the_seed_decides_the_rivers():
    assert simulate_algae(3).train.equals(simulate_algae(3).train)
    assert not simulate_algae(3).train.equals(simulate_algae(4).train)


def test_the_simulated_target_is_partly_predictable():
    algae = simulate_algae(random_state=0)
    chemistry = algae.test.columns[3:]
    forest = RandomForestRegressor(30, max_features=3, random_state=0)
    forest.fit(algae.train[chemistry], algae.train["a4"])
    assert 0.1 < forest.score(algae.test[chemistry], algae.solutions["a4"]) < 0.8
