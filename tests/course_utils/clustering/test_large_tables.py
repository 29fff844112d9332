"""The short cuts for large tables give what the plain loops give."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage as scipy_linkage
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info

from course_utils import _threads
from course_utils.clustering import Agglomerative, KMeans, _chain, _hierarchy, _kmeans, lloyd
from course_utils.clustering._centres import pick_starts
from course_utils.clustering._tracking import TrackedPoints
from course_utils.distances import dist

RNG = np.random.default_rng(0)
CLOUD = RNG.normal(size=(1500, 7))
TABLES = {
    "cloud": CLOUD,
    "lattice": RNG.integers(4, size=(1500, 3)).astype(float),
    "far from 0": CLOUD + 1e9,
    "tiny": CLOUD * 1e-60,
    "huge": CLOUD * 1e60,
    "an outlier": np.vstack([CLOUD, np.full(7, 1e45)]),
    "two far groups": CLOUD + 1e5 * (np.arange(1500) % 2)[:, None],
}


@pytest.mark.parametrize("k", [1, 9])
@pytest.mark.parametrize("X", TABLES.values(), ids=TABLES)
def test_tracked_points_take_the_same_steps(X, k):
    start = np.unique(X, axis=0)[::7][:k].copy()
    for plain, tracked in zip(lloyd(X, start), lloyd(TrackedPoints(X, k), start), strict=True):
        assert_array_equal(tracked.labels, plain.labels)
        assert_allclose(tracked.centres, plain.centres, rtol=1e-9)


def test_tracked_k_means_is_the_same_on_any_number_of_threads(monkeypatch):
    plain, blas = KMeans(6, n_init=3, random_state=0).fit(CLOUD), threadpool_info()
    monkeypatch.setattr(_kmeans, "WORTH_TRACKING", 0)
    monkeypatch.setattr(_threads, "_WORK_PER_THREAD", 100)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    tracked = KMeans(6, n_init=3, random_state=0).fit(CLOUD)
    assert_array_equal(tracked.labels_, plain.labels_)
    assert_array_equal(tracked.predict(CLOUD), plain.labels_)
    assert threadpool_info() == blas


@pytest.mark.parametrize("favour_far", [True, False])
@pytest.mark.parametrize("name", ["lattice", "two far groups"])
def test_starts_are_drawn_by_their_distance_to_the_nearest_earlier_one(name, favour_far):
    X, draws = TABLES[name], np.random.default_rng(1).random(30)
    starts = pick_starts(X, draws, favour_far)
    for pick in range(1, 30):
        squares = cdist(X, starts[:pick], "sqeuclidean").min(axis=1)
        chances = np.cumsum(squares if favour_far else squares > 0)
        assert_array_equal(starts[pick], X[np.argmax(chances > draws[pick] * chances[-1])])


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "ward"])
def test_an_untied_hierarchy_is_scipys_without_the_plain_loop(linkage, monkeypatch):
    monkeypatch.setattr(_hierarchy, "_FEW_ROWS", 0)
    monkeypatch.setattr(_hierarchy, "agglomerate", None)
    X = CLOUD[:600]
    expected = scipy_linkage(X, linkage)
    assert_allclose(Agglomerative(2, linkage).fit(X).linkage_, expected, rtol=1e-12)
    for cells in (0, 10**6):
        monkeypatch.setattr(_chain, "_NARROW", cells)
        given = Agglomerative(2, linkage, "precomputed").fit(dist(X))
        assert_allclose(given.linkage_, expected, rtol=1e-12)


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "ward"])
@pytest.mark.parametrize("decimals", [0, 1, 2])
def test_ties_fall_as_in_the_plain_loop(linkage, decimals, monkeypatch):
    model, X = Agglomerative(2, linkage, "manhattan"), CLOUD[:150, :3].round(decimals)
    expected = model.fit(X).linkage_
    monkeypatch.setattr(_hierarchy, "_FEW_ROWS", 0)
    assert_allclose(model.fit(X).linkage_, expected, rtol=1e-12)
