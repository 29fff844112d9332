"""Distances, imputation, clustering and silhouettes."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
import sklearn.cluster
import sklearn.impute
import sklearn.metrics
import sklearn.mixture
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

from benchmarks.algorithms.case import Case, Peer
from course_utils import clustering as cl
from course_utils.datasets import load_faithful, load_iris
from course_utils.distances import daisy, dist
from course_utils.evaluation import silhouette, silhouette_from_points
from course_utils.imputation import knn_impute


def _enlarged(frame: pd.DataFrame, n_rows: int) -> pd.DataFrame:
    """Repeat the rows with a little noise, so that no two distances tie."""
    rng = np.random.default_rng(0)
    larger = frame.iloc[np.arange(n_rows) % len(frame)].reset_index(drop=True)
    for name, cells in frame.select_dtypes("number").items():
        larger[name] = larger[name] + rng.normal(0, 0.1 * cells.std(), n_rows)
    return larger.copy()


def more_iris(n_rows: int) -> pd.DataFrame:
    return _enlarged(load_iris(), n_rows)


def iris(scale: int) -> pd.DataFrame:
    return more_iris(150 * scale).iloc[:, :4]


def iris_with_gaps(scale: int) -> pd.DataFrame:
    frame = iris(scale)
    return frame.mask(np.arange(len(frame))[:, None] % 40 == np.arange(4))


def faithful(scale: int) -> pd.DataFrame:
    frame = _enlarged(load_faithful(), 272 * scale)
    return (frame - frame.mean()) / frame.std()


def within(share: float) -> Callable[[Any, Any], bool]:
    return lambda ours, theirs: bool(np.allclose(ours, theirs, rtol=share, atol=0))


def _species(table: Any) -> np.ndarray:
    return np.arange(len(table)) % 150 // 50


def _predicting(name: str, data: Any, ours: Any, theirs: Any = None) -> Case:
    """Time `predict` on the rows that a model was fitted to; the answer is the cluster sizes."""

    def sizes(fitted: tuple[Any, Any]) -> np.ndarray:
        return np.sort(np.bincount(fitted[0].predict(fitted[1])))

    peers = [Peer("scikit-learn", sizes, lambda t: (theirs.fit(t), t))] if theirs else []
    return Case(
        f"{name} predict",
        data,
        sizes,
        prepare=lambda t: (ours.fit(t), t),
        peers=tuple(peers),
        agree=within(0.02),
    )


def _distances(metric: str, scipy_metric: str, **power: float) -> Case:
    return Case(
        f"dist, {metric}",
        iris,
        lambda t: dist(t, metric, **power)[0, 3],
        r=f'dist(x, "{metric}", p = {power.get("p", 2)})[3]',
        r_scales=(1, 10) if power else (1, 10, 100),
        peers=(Peer("scipy", lambda t: cdist(t, t, scipy_metric, **power)[0, 3]),),
        scales=(1, 10) if power else (1, 10, 100),
    )


def _hierarchy(method: str) -> Case:
    peers = [Peer("scipy", lambda t: linkage(t, method)[-5:, 2])]
    if method == "single":
        model = sklearn.cluster.AgglomerativeClustering(linkage=method, compute_distances=True)
        peers.append(Peer("scikit-learn", lambda t: model.fit(t).distances_[-5:]))
    return Case(
        f"Agglomerative, {method}",
        iris,
        lambda t: cl.Agglomerative(3, method).fit(t).linkage_[-5:, 2],
        r=f'h <- hclust(dist(x), "{method}"); cutree(h, 3); tail(h$height, 5)',
        r_scales=(1, 10),
        peers=tuple(peers),
    )


def _kmedoids_loss(table: Any) -> float:
    return import_module("kmedoids").fastpam1(cdist(table, table), 3, init="build").loss


def _imputed_by_scikit_learn(table: Any) -> np.ndarray:
    imputer = sklearn.impute.KNNImputer(n_neighbors=10, weights=lambda d: np.exp(-d * 0.75**0.5))
    return imputer.fit(table.dropna()).transform(table)[:40]


def _dbscan_counts(model: Any, table: Any) -> list[int]:
    labels = model.fit(table).labels_
    return [labels.max() + 1, (labels < 0).sum()]


_CLUSTER = "library(cluster)"
_with_distances = partial(Case, prepare=lambda t: (dist(t), _species(t)), arrays=False)

CASES = [
    _distances("euclidean", "euclidean"),
    _distances("manhattan", "cityblock"),
    _distances("minkowski", "minkowski", p=3),
    Case(
        "daisy, Gower",
        lambda scale: more_iris(150 * scale),
        lambda t: daisy(t)[0, 3],
        r="daisy(x)[3]",
        r_setup=_CLUSTER,
        r_scales=(1, 10),
        arrays=False,
    ),
    Case(
        "knn_impute",
        iris_with_gaps,
        lambda t: np.asarray(knn_impute(t, scale=False))[:40],
        peers=(Peer("scikit-learn", _imputed_by_scikit_learn),),
    ),
    Case(
        "KMeans, 20 starts",
        iris,
        lambda t: cl.KMeans(3, random_state=0).fit(t).inertia_,
        r="kmeans(x, 3, iter.max = 200, nstart = 20)$tot.withinss",
        peers=(
            Peer("scikit-learn", lambda t: sklearn.cluster.KMeans(3, n_init=20).fit(t).inertia_),
        ),
        agree=within(1e-3),
    ),
    Case(
        "KMeans, one start",
        iris,
        lambda t: cl.KMeans(2, "random", n_init=1, random_state=0).fit(t).inertia_,
        r="kmeans(x, 2, iter.max = 200)$tot.withinss",
        peers=(Peer("scikit-learn", lambda t: sklearn.cluster.KMeans(2).fit(t).inertia_),),
        agree=within(1e-3),
    ),
    _predicting("KMeans", iris, cl.KMeans(2), sklearn.cluster.KMeans(2, n_init=20, tol=0)),
    Case(
        "PAM",
        iris,
        lambda t: cl.PAM(3).fit(t).inertia_,
        r="pam(x, 3)$objective[[2]] * nrow(x)",
        r_setup=_CLUSTER,
        r_scales=(1, 10),
        peers=(Peer("kmedoids", _kmedoids_loss),),
    ),
    Case(
        "CLARA",
        iris,
        lambda t: cl.CLARA(3, random_state=0).fit(t).objective_,
        r="clara(x, 3)$objective",
        r_setup=_CLUSTER,
        agree=within(0.08),
    ),
    _predicting("CLARA", iris, cl.CLARA(3, random_state=0)),
    Case(
        "FANNY",
        iris,
        lambda t: cl.FANNY(3).fit(t).objective_,
        r="fanny(x, 3)$objective[[1]]",
        r_setup=_CLUSTER,
        scales=(1, 10),
    ),
    *map(_hierarchy, ["single", "complete", "average"]),
    Case(
        "DIANA",
        iris,
        lambda t: cl.DIANA(3).fit(t).coefficient_,
        r="diana(x)$dc",
        r_setup=_CLUSTER,
        r_scales=(1, 10),
    ),
    Case(
        "DBSCAN",
        iris,
        partial(_dbscan_counts, cl.DBSCAN(0.45)),
        r="l <- dbscan(x, 0.45, minPts = 5)$cluster; c(max(l), sum(l == 0))",
        r_setup="library(dbscan)",
        peers=(Peer("scikit-learn", partial(_dbscan_counts, sklearn.cluster.DBSCAN(0.45))),),
    ),
    Case(
        "MeanShift, flat",
        faithful,
        lambda t: np.sort(cl.MeanShift(1, "flat").fit(t).cluster_centers_[:, 0]),
        peers=(
            Peer(
                "scikit-learn",
                lambda t: np.sort(
                    sklearn.cluster.MeanShift(bandwidth=1).fit(t).cluster_centers_[:, 0]
                ),
            ),
        ),
        agree=within(0.01),
        scales=(1, 10),
    ),
    Case(
        "MeanShift, Gaussian",
        faithful,
        lambda t: cl.MeanShift(0.3).fit(t).cluster_centers_,
        scales=(1, 10),
    ),
    Case(
        "GaussianMixture",
        faithful,
        lambda t: cl.GaussianMixture(2, random_state=0).fit(t).log_likelihood_,
        r='Mclust(x, G = 2, modelNames = "VVV", verbose = FALSE)$loglik',
        r_setup="library(mclust)",
        peers=(
            Peer(
                "scikit-learn",
                lambda t: sklearn.mixture.GaussianMixture(2, tol=1e-9).fit(t).lower_bound_ * len(t),
            ),
        ),
        agree=within(1e-4),
    ),
    _predicting(
        "GaussianMixture", faithful, cl.GaussianMixture(2), sklearn.mixture.GaussianMixture(2)
    ),
    _with_distances(
        "silhouette",
        iris,
        lambda given: silhouette(*given).mean(),
        r="mean(silhouette(labels, d)[, 3])",
        r_setup=f"{_CLUSTER}; d <- dist(x); labels <- (seq_len(nrow(x)) - 1) %% 150 %/% 50 + 1",
        peers=(
            Peer(
                "scikit-learn",
                lambda given: sklearn.metrics.silhouette_score(*given, metric="precomputed"),
                lambda t: (dist(t), _species(t)),
            ),
        ),
    ),
    Case(
        "silhouette_from_points",
        iris,
        lambda t: silhouette_from_points(t, _species(t)).mean(),
        r="mean(silhouette(labels, dist(x))[, 3])",
        r_setup=f"{_CLUSTER}; labels <- (seq_len(nrow(x)) - 1) %% 150 %/% 50 + 1",
        peers=(Peer("scikit-learn", lambda t: sklearn.metrics.silhouette_score(t, _species(t))),),
    ),
]
