"""Agreement with brute force and with other libraries, on inputs that R's values do not cover."""

import tracemalloc
from itertools import product

import numpy as np
import pytest
import sklearn.cluster
import sklearn.datasets
import sklearn.mixture
import sklearn.preprocessing
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, is_valid_linkage, linkage
from scipy.sparse.csgraph import connected_components

from course_utils import clustering as cl
from course_utils.datasets import load_faithful, load_iris
from course_utils.distances import dist
from tests.support.cluster_reference import by_first_appearance

SEEDS = range(5)


def blobs(seed, n=60, d=2):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + 3 * rng.normal(size=(3, d))[rng.integers(3, size=n)]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_step_makes_its_objective_worse(seed):
    X = blobs(seed, 300)
    D = dist(X)
    costs = [
        [np.square(X - s.centres[s.labels]).sum() for s in cl.lloyd_steps(X, X[:4])],
        [s.cost for s in cl.pam_steps(D, 4)],
        [s.objective for s in cl.fanny_steps(D, 2, tol=1e-10)],
        [-s.log_likelihood for s in cl.em_steps(X, X[:, 0] > X[:, 0].mean(), tol=1e-6)],
        cl.CLARA(4, n_samples=20, random_state=seed).fit(X).objective_path_,
    ]
    for path in costs:
        assert len(path) > 1
        assert np.diff(path).max() <= 1e-9


def test_default_kmeans_finds_the_optimum_of_iris_for_any_seed():
    X = load_iris().iloc[:, :4].to_numpy()
    assert {round(cl.KMeans(3, random_state=s).fit(X).inertia_, 3) for s in range(100)} == {78.851}


def test_a_centre_that_wins_no_points_is_reported():
    with pytest.warns(UserWarning, match="Only 1 of the 2"):
        model = cl.KMeans(2, init=[[99], [0]]).fit([[0], [1]])
    assert model.cluster_centers_.ravel().tolist() == [0.5, 99]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_exchange_improves_on_pam(seed):
    D = dist(blobs(seed, 30), "manhattan")
    model = cl.PAM(4, "precomputed").fit(D)
    for position, row in product(range(4), range(30)):
        medoids = model.medoid_indices_.copy()
        medoids[position] = row
        assert D[medoids].min(axis=0).sum() >= model.inertia_ - 1e-9


@pytest.mark.parametrize("metric", ["euclidean", "gower", "precomputed"])
def test_clara_on_all_rows_is_pam(metric):
    X = dist(blobs(0)) if metric == "precomputed" else blobs(0)
    clara = cl.CLARA(3, sample_size=1000, metric=metric).fit(X)
    assert_array_equal(clara.medoid_indices_, cl.PAM(3, metric).fit(X).medoid_indices_)
    assert_array_equal(clara.predict(X[:9]), clara.labels_[:9])
    assert clara.score(X) == pytest.approx(-clara.inertia_)


def test_fanny_on_squared_distances_is_fuzzy_c_means():
    X = blobs(1)
    membership = cl.FANNY(3, metric="sqeuclidean").fit(X).membership_
    centres = (membership**2).T @ X / (membership**2).sum(axis=0)[:, None]
    closeness = 1 / np.square(X[:, None] - centres).sum(axis=2)
    assert_allclose(membership, closeness / closeness.sum(axis=1, keepdims=True), atol=1e-6)


@pytest.mark.parametrize("exponent", [1.01, 1.3, 2])
def test_fanny_is_crisp_on_piles_of_copies(exponent):
    model = cl.FANNY(2, exponent).fit(np.tile([[0.0], [5.0]], (9, 1))[:-1])
    assert_allclose(model.membership_, np.tile(np.eye(2), (9, 1))[:-1], atol=1e-6)


def test_fanny_memberships_sum_to_one_under_distances_that_break_the_triangle_inequality():
    D = dist(blobs(0, 30)) ** 4
    assert_allclose(cl.FANNY(3, 1.3, "precomputed").fit(D).membership_.sum(axis=1), 1)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
@pytest.mark.parametrize("seed", SEEDS)
def test_linkage_equals_scipy_without_ties(method, seed):
    X = blobs(seed, 200)
    assert_allclose(cl.Agglomerative(2, method).fit(X).linkage_, linkage(X, method))


def test_each_ward_merge_raises_the_sum_of_squares_by_half_its_squared_height():
    X = blobs(0).round()

    def squares(rows):
        return len(rows) * X[rows].var(axis=0).sum()

    for first, second, height in cl.merge_steps(dist(X), "ward"):
        rise = squares(first + second) - squares(first) - squares(second)
        assert rise == pytest.approx(height**2 / 2, abs=1e-9)
    assert sorted(first + second) == list(range(len(X)))


@pytest.mark.parametrize("model", [cl.Agglomerative(), cl.DIANA()], ids=repr)
def test_a_cut_by_height_equals_scipy_on_and_between_the_merges(model):
    merges = model.fit(blobs(1).round()).linkage_
    for height in [*merges[:, 2], *(merges[:, 2] + 0.01)]:
        expected = by_first_appearance(fcluster(merges, height, "distance"))
        assert_array_equal(model.cut(height=height), expected)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_clustering_by_angle_equals_clustering_its_matrix(metric):
    X = blobs(0, d=5)
    for model in (cl.PAM(3), cl.CLARA(3, random_state=0), cl.DBSCAN(0.05), cl.Agglomerative(3)):
        expected = model.set_params(metric="precomputed").fit_predict(dist(X, metric))
        assert_array_equal(model.set_params(metric=metric).fit_predict(X), expected)
    medoids = cl.PAM(3, metric).fit(X)
    assert_array_equal(medoids.cluster_centers_, X[medoids.medoid_indices_])
    assert_array_equal(medoids.predict(7 * X), medoids.labels_)


@pytest.mark.parametrize("decimals", [1, 15], ids=["ties", "no ties"])
def test_single_linkage_of_many_rows_equals_that_of_their_matrix(decimals):
    X = blobs(0, 1100).round(decimals)
    from_matrix = cl.Agglomerative(2, "single", "precomputed").fit(dist(X))
    assert_array_equal(cl.Agglomerative(2, "single").fit(X).linkage_, from_matrix.linkage_)


@pytest.mark.parametrize("method", [cl.Agglomerative, cl.DIANA, cl.PAM])
def test_identical_rows_still_give_exactly_k_clusters(method):
    for k in range(1, 7):
        assert len(set(method(k).fit(np.ones((6, 2))).labels_)) == k
    assert method(1).fit([[3.0]]).labels_.tolist() == [0]


def test_diana_numbers_its_splits_as_scipy_does():
    assert is_valid_linkage(cl.DIANA().fit(blobs(0).round()).linkage_)


def dbscan_by_definition(D, eps, min_samples):
    core = np.flatnonzero((eps >= D).sum(axis=1) >= min_samples)
    if len(core) == 0:
        return np.full(len(D), -1)
    _, component = connected_components(D[np.ix_(core, core)] <= eps)
    reached = D[:, core].min(axis=1) <= eps
    return by_first_appearance(np.where(reached, component[D[:, core].argmin(axis=1)], -1))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "sqeuclidean"])
@pytest.mark.parametrize("seed", SEEDS)
def test_dbscan_follows_its_definition_ties_included(metric, seed):
    X = blobs(seed, 400, d=1 + seed).round(seed % 2)
    D = dist(X, metric)
    for share, min_samples in product([0.003, 0.02, 0.5], [1, 4, 15, 500]):
        eps = np.quantile(D[D > 0], share, method="lower")
        expected = dbscan_by_definition(D, eps, min_samples)
        assert_array_equal(cl.DBSCAN(eps, min_samples, metric).fit_predict(X), expected)
        assert_array_equal(cl.DBSCAN(eps, min_samples, "precomputed").fit_predict(D), expected)


@pytest.mark.parametrize(
    "model", [cl.CLARA(3), cl.DBSCAN(eps=100), cl.DBSCAN(0.5, metric="gower")], ids=repr
)
def test_memory_is_far_below_that_of_a_distance_matrix(model):
    X = blobs(0, 6000)
    model.fit(X[:50])
    tracemalloc.start()
    model.fit(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10


def standard_faithful():
    X = load_faithful().to_numpy(float)
    return (X - X.mean(axis=0)) / X.std(axis=0)


@pytest.mark.parametrize("bandwidth", [0.3, 0.5, 1])
def test_flat_mean_shift_finds_the_peaks_that_scikit_learn_does(bandwidth):
    X = standard_faithful()[:120]
    ours = cl.MeanShift(bandwidth, "flat", tol=1e-3).fit(X).cluster_centers_
    theirs = sklearn.cluster.MeanShift(bandwidth=bandwidth).fit(X).cluster_centers_
    assert_allclose(sorted(ours.round(9).tolist()), sorted(theirs.round(9).tolist()))


def test_gaussian_paths_climb_the_density_to_their_own_peak():
    X = standard_faithful()
    model = cl.MeanShift(0.3).fit(X)
    paths = model.paths(X[:30])
    density = np.exp(-np.square(paths[:, :, None] - X).sum(axis=3) / (2 * 0.3**2)).sum(axis=2)
    assert np.diff(density, axis=1).min() >= -1e-9
    assert_array_equal(paths[:, 0], X[:30])
    assert_allclose(paths[:, -1], model.cluster_centers_[model.labels_[:30]], atol=1e-3)
    assert [len(cl.MeanShift(h).fit(X).cluster_centers_) for h in (0.2, 0.5, 1)] == [2, 2, 1]


@pytest.mark.parametrize("kernel", ["gaussian", "flat"])
def test_the_default_bandwidth_copes_with_many_columns(kernel):
    wine = sklearn.preprocessing.scale(sklearn.datasets.load_wine().data)
    assert 2 <= len(cl.MeanShift(kernel=kernel).fit(wine).cluster_centers_) <= 6
    for d in (10, 40):
        X, groups = sklearn.datasets.make_blobs(200, d, centers=3, cluster_std=2, random_state=d)
        assert_array_equal(cl.MeanShift(kernel=kernel).fit_predict(X), by_first_appearance(groups))


def test_a_point_beyond_every_window_takes_the_nearest_peak():
    model = cl.MeanShift(1, "flat").fit([[0], [0.5], [10]])
    assert model.predict([[-500], [500]]).tolist() == [0, 1]


def test_mixture_equals_scikit_learn_in_more_dimensions():
    X = blobs(2, 300, d=4)
    ours = cl.GaussianMixture(3, ridge=0, tol=1e-13, random_state=0).fit(X)
    theirs = sklearn.mixture.GaussianMixture(
        3, reg_covar=0, tol=1e-13, means_init=ours.means_, random_state=0
    ).fit(X)
    assert_allclose(ours.covariances_, theirs.covariances_, atol=1e-6)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    assert ours.bic(X) == pytest.approx(theirs.bic(X))


def test_mixture_does_not_depend_on_the_unit():
    X = blobs(3, 200)
    model = cl.GaussianMixture(2, random_state=0)
    assert_allclose(
        model.fit(X).predict_proba(X), model.fit(X / 1e6).predict_proba(X / 1e6), 0, 1e-6
    )


def test_more_starts_reach_the_bic_that_scikit_learn_does_with_many():
    X = load_faithful()
    assert cl.GaussianMixture(3, random_state=0).fit(X).bic(X) > 2330
    assert round(cl.GaussianMixture(3, n_init=30, random_state=0).fit(X).bic(X)) == 2324


@pytest.mark.parametrize("ridge", [0, 1e-9])
def test_a_start_that_collapses_does_not_win(ridge):
    X = np.vstack([blobs(0), [[9.0, 9.0]] * 2])
    collapsing = np.arange(len(X)) >= 60
    model = cl.GaussianMixture(2, collapsing, ridge, n_init=20, random_state=0).fit(X)
    assert np.linalg.eigvalsh(model.covariances_).min() > 1e-3
