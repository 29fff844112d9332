import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from course_utils import evaluation as ev
from course_utils.datasets import load_iris
from course_utils.distances import dist
from tests.support.cluster_reference import COMPLETE_INPUTS, INPUTS, cluster_case, stored


@pytest.mark.parametrize("name", INPUTS)
def test_silhouettes_equal_r(name):
    results, frame, metric, D = cluster_case(name)
    for r in results["silhouette"]["cases"].values():
        for widths in (
            ev.silhouette(D, r["labels"]),
            ev.silhouette_from_points(frame, r["labels"], metric),
            ev.silhouette_from_points(D, r["labels"], "precomputed"),
        ):
            assert_allclose(widths, r["widths"], rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", INPUTS)
def test_each_rule_for_noise(name):
    results, frame, metric, D = cluster_case(name)
    for r in results["dbscan"]["cases"]:
        labels = np.array(r["labels"])
        if (as_cluster := r["mean_silhouette_noise_as_cluster"]) is not None:
            assert ev.silhouette(D, labels).mean() == pytest.approx(as_cluster, abs=1e-12)
        if (without := r["mean_silhouette_without_noise"]) is not None:
            dropped = ev.silhouette(D, labels, noise="drop")
            assert np.isnan(dropped).tolist() == (labels == -1).tolist()
            assert np.nanmean(dropped) == pytest.approx(without, abs=1e-12)
            zeroed = ev.silhouette_from_points(frame, labels, metric, noise="zero")
            assert_allclose(zeroed, np.nan_to_num(dropped), atol=1e-12)


def test_labels_may_be_names_and_copies_score_zero():
    assert ev.silhouette(np.zeros((4, 4)), list("aabb")).tolist() == [0, 0, 0, 0]


def test_silhouettes_from_many_points_need_no_matrix():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(3000, 3)), rng.integers(5, size=3000)
    expected = metrics.silhouette_samples(X, labels)
    ev.silhouette_from_points(X[:50], labels[:50])
    tracemalloc.start()
    widths = ev.silhouette_from_points(X, labels)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_allclose(widths, expected, atol=1e-9)
    assert peak < 8 * len(X) ** 2 / 4


@pytest.mark.parametrize(
    ("labels", "noise", "message"),
    [
        ([0, 0, 0], "cluster", "at least 2"),
        ([0, 0, -1], "zero", "at least 2"),
        ([-1, -1, -1], "drop", "has 0"),
        ([0, 1], "cluster", "2 entries for 3 rows"),
        ([0, None, 1], "cluster", "missing in row 1"),
        ([[0], [1], [1]], "cluster", "one label a row"),
        ([0, 1, 1], "ignore", "'zero'"),
    ],
)
def test_bad_labels_are_named(labels, noise, message):
    with pytest.raises(ValueError, match=message):
        ev.silhouette(dist([[0], [1], [2]]), labels, noise)


def test_partitions_are_counted_exactly():
    for r in stored("stirling")["cases"]:
        assert ev.count_partitions(np.int64(r["n"]), np.int64(r["k"])) == int(r["exact"])
    assert [ev.count_partitions(*pair) for pair in [(0, 0), (3, 0), (3, 4)]] == [1, 0, 0]


@pytest.mark.parametrize("name", COMPLETE_INPUTS)
def test_both_criteria(name):
    results, frame, _, _ = cluster_case(name)
    for r in results["kmeans"]["k"].values():
        assert ev.sum_of_squares(frame, r["labels"]) == pytest.approx(r["tot_withinss"])
        columns = [c for _, part in frame.groupby(np.array(r["labels"])) for c in part.to_numpy().T]
        least = sum(np.abs(c[:, None] - c).sum(axis=0).min() for c in columns)
        assert ev.l1_cost(frame, r["labels"]) == pytest.approx(least)


@pytest.mark.parametrize(
    ("n", "classes", "clusters"), [(1, 1, 1), (9, 1, 3), (40, 3, 5), (9, 1, 1)]
)
def test_supervised_scores_equal_scikit_learn(n, classes, clusters):
    rng = np.random.default_rng(n)
    truth, labels = rng.integers(classes, size=n), rng.integers(clusters, size=n) - 1
    counts = metrics.cluster.contingency_matrix(truth, labels)
    assert ev.contingency_table(truth, labels).to_numpy().tolist() == counts.tolist()
    assert ev.purity(truth, labels) == counts.max(axis=0).sum() / n
    for ours, theirs in [
        (ev.rand_index, metrics.rand_score),
        (ev.adjusted_rand_index, metrics.adjusted_rand_score),
        (ev.normalized_mutual_information, metrics.normalized_mutual_info_score),
    ]:
        assert ours(truth, labels) == pytest.approx(theirs(truth, labels), abs=1e-12)


def test_the_table_names_its_classes():
    table = ev.contingency_table(load_iris()["Species"], np.arange(150) // 75)
    assert table.loc["versicolor"].tolist() == [25, 25]
