import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import is_valid_linkage, leaves_list
from scipy.stats import ks_2samp

from course_utils.clustering import (
    CLARA,
    DBSCAN,
    DIANA,
    FANNY,
    PAM,
    Agglomerative,
    GaussianMixture,
    KMeans,
    lloyd_steps,
    pam_steps,
)
from course_utils.datasets import load_faithful
from tests.support.cluster_reference import (
    COMPLETE_INPUTS,
    INPUTS,
    by_first_appearance,
    cluster_case,
    stored,
)


@pytest.fixture(
    params=[(name, given) for name in INPUTS for given in ("rows", "distances")], ids=str
)
def case(request):
    """R's results, then what to fit and its metric: the table itself, or its distances."""
    name, given = request.param
    results, frame, metric, D = cluster_case(name)
    return (results, frame, metric) if given == "rows" else (results, D, "precomputed")


@pytest.mark.parametrize("name", COMPLETE_INPUTS)
def test_kmeans_from_given_centres(name):
    results, frame, _, _ = cluster_case(name)
    for k, r in results["kmeans"]["k"].items():
        start = frame.iloc[r["init_rows"]]
        *_, last = lloyd_steps(frame, start)
        assert_array_equal(last.labels, r["labels"])
        assert_allclose(last.centres, r["centers"], rtol=1e-12)
        model = KMeans(int(k), init=start).fit(frame)
        assert_array_equal(model.labels_, by_first_appearance(r["labels"]))
        assert_allclose(model.within_ss_[model.labels_], np.take(r["withinss"], r["labels"]))
        assert model.total_ss_ == pytest.approx(r["totss"], rel=1e-12)
        assert model.n_iter_ == r["iter"] - 1  # R counts the round that finds nothing to move


@pytest.mark.parametrize("name", COMPLETE_INPUTS)
@pytest.mark.parametrize("init", ["random", "k-means++"])
def test_kmeans_restarts_reach_the_best_that_r_finds(name, init):
    results, frame, _, _ = cluster_case(name)
    for k, r in results["kmeans"]["k"].items():
        model = KMeans(int(k), init, n_init=500, random_state=0).fit(frame)
        assert model.inertia_ == pytest.approx(r["best"]["tot_withinss"], rel=1e-12)


def test_pam(case):
    results, X, metric = case
    for k, r in results["pam"]["k"].items():
        model = PAM(int(k), metric).fit(X)
        assert_array_equal(model.medoid_indices_, r["medoids"])
        assert_array_equal(model.labels_, r["labels"])
        assert model.objective_ == pytest.approx(r["objective_swap"], rel=1e-12)


@pytest.mark.parametrize("name", INPUTS)
def test_pam_build(name):
    results, _, _, D = cluster_case(name)
    for k, r in results["pam"]["k"].items():
        built = next(pam_steps(D, int(k)))
        assert_array_equal(built.medoids, sorted(r["build_medoids"]))
        assert built.cost / len(D) == pytest.approx(r["objective_build"], rel=1e-12)


@pytest.mark.parametrize("name", ["iris", "faithful"])
def test_clara_spreads_over_seeds_as_in_r(name):
    results, frame, _, _ = cluster_case(name)
    X = frame.to_numpy()
    for k, r in results["clara"]["seeds"].items():
        ours = [CLARA(int(k), random_state=seed).fit(X).objective_ for seed in range(100)]
        assert ks_2samp(np.round(ours, 9), np.round(r["objective_pamLike"], 9)).pvalue > 0.005


def test_fanny(case):
    results, X, metric = case
    for r in results["fanny"]["cases"]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = FANNY(r["k"], r["memb_exp"], metric).fit(X)
        assert len(caught) == r["collapsed_to_uniform"]
        assert model.objective_ == pytest.approx(r["objective"], rel=1e-12)
        assert_allclose(model.membership_, r["membership"], rtol=0, atol=1e-6)
        assert model.dunn_ == pytest.approx(r["dunn"], abs=1e-6)
        assert model.normalized_dunn_ == pytest.approx(r["dunn_normalized"], abs=1e-6)
        if not r["collapsed_to_uniform"]:
            assert_array_equal(model.labels_, r["labels"])


def assert_cuts(model, r):
    assert is_valid_linkage(model.linkage_)
    assert_array_equal(model.labels_, r["cutree"]["2"]["labels"])
    for k, cut in r["cutree"].items():
        assert_array_equal(model.cut(int(k)), cut["labels"])


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_agglomerative(case, linkage):
    results, X, metric = case
    r, model = results["hclust"][linkage], Agglomerative(2, linkage, metric).fit(X)
    assert_array_equal(model.linkage_[:, :2], np.sort(r["merge"], axis=1))
    assert_allclose(model.linkage_[:, 2], r["heights"], rtol=0, atol=1e-12)
    assert model.coefficient_ == pytest.approx(r["coefficient_of_hclust"], abs=1e-12)
    assert_cuts(model, r)


def test_diana(case):
    results, X, metric = case
    r, model = results["diana"], DIANA(2, metric).fit(X)
    assert_allclose(model.linkage_[:, 2], r["heights_sorted"], rtol=0, atol=1e-12)
    assert_array_equal(leaves_list(model.linkage_), r["banner_order"])
    assert model.coefficient_ == pytest.approx(r["dc"], abs=1e-12)
    assert_cuts(model, r)


def test_diana_cuts_a_part_as_wide_as_the_whole_where_r_does():
    # cutree(as.hclust(diana(x, metric = "manhattan")), 2:4) - 1
    model = DIANA(metric="manhattan").fit([[3, 2], [2, 3], [1, 3], [1, 3], [1, 1], [1, 3]])
    in_r = [[0, 1, 1, 1, 1, 1], [0, 1, 1, 1, 2, 1], [0, 1, 2, 2, 3, 2]]
    assert [model.cut(k).tolist() for k in (2, 3, 4)] == in_r


def test_dbscan_but_for_contested_border_points(case):
    results, X, metric = case
    for r in results["dbscan"]["cases"]:
        model = DBSCAN(r["eps"], r["min_pts"], metric).fit(X)
        assert_array_equal(model.core_sample_indices_, r["core"])
        ours, theirs = (np.delete(x, r["contested_border"]) for x in (model.labels_, r["labels"]))
        assert_array_equal(by_first_appearance(ours), by_first_appearance(theirs))


def test_a_border_point_joins_its_nearest_core_in_either_row_order():
    for r in stored("dbscan_border")["cases"]:
        model = DBSCAN(1, 4).fit(np.c_[r["x"]])
        assert_array_equal(model.core_sample_indices_, r["core"])
        label = dict(zip(r["x"], model.labels_, strict=True))
        assert label[1.35] == label[2.2] != label[0.4]


def test_mixture():
    r, faithful = stored("mixture_faithful")["two_full"], load_faithful()
    model = GaussianMixture(2, init=r["start_labels"], ridge=0, tol=0).fit(faithful)
    order = list(dict.fromkeys(r["labels"]))
    assert_array_equal(model.labels_, by_first_appearance(r["labels"]))
    assert model.log_likelihood_ == pytest.approx(r["loglik"], abs=1e-10)
    assert model.bic(faithful) == pytest.approx(-r["bic_mclust_sign"], abs=1e-9)
    for name in ("weights", "means", "covariances"):
        assert_allclose(getattr(model, f"{name}_"), np.array(r[name])[order], rtol=1e-6)
    default = GaussianMixture(2, random_state=0).fit(faithful)
    assert default.log_likelihood_ == pytest.approx(r["loglik"], abs=1e-6)
