"""Large tables, beside the fastest libraries for each job. `--only large` runs them all."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.exceptions import ConvergenceWarning

from benchmarks.algorithms.case import Case, Peer
from benchmarks.algorithms.clustering_cases import within
from course_utils._threads import thread_count
from course_utils.clustering import Agglomerative, KMeans
from course_utils.ensembles import GradientBoostingRegressor

N_TREES, N_CENTRES, N_ROUNDS = 200, 50, 20


def large_cases(share: float) -> list[Case]:
    """Return the cases, on this `share` of their rows."""
    return [
        *(_boosting(int(50_000 * share), depth) for depth in (1, 6)),
        *(_kmeans(int(200_000 * share), spread) for spread in (4, None)),
        *(_hierarchy(int(8_000 * share), method) for method in ("single", "average")),
    ]


def _case(
    name: str, make: Callable[[], Any], ours: Any, peers: dict[str, Any], **rest: Any
) -> Case:
    prepare = np.ascontiguousarray
    return Case(
        f"Large: {name}",
        lambda _: pd.DataFrame(make()),
        ours,
        peers=tuple(Peer(name, run, prepare) for name, run in peers.items()),
        scales=(1,),
        arrays=False,
        prepare=prepare,
        **rest,
    )


def _boosting(n_rows: int, depth: int) -> Case:
    """Every library uses all rows and 255 bins. The answer is the error on 5,000 new rows."""
    problem = cache(partial(make_friedman1, n_features=20, noise=1))
    same = {"n_estimators": N_TREES, "learning_rate": 0.1, "max_depth": depth}

    def error_of(build: Callable[[], Any]) -> Callable[[Any], float]:
        def run(X: np.ndarray) -> float:
            model = build().fit(X, problem(n_rows, random_state=1)[1])
            new, truth = problem(5_000, random_state=2)
            return float(np.mean((model.predict(new) - truth) ** 2))

        return run

    def lightgbm() -> Any:
        settings = {"num_leaves": 2**depth, "min_child_samples": 10, "verbose": -1}
        return import_module("lightgbm").LGBMRegressor(**same, **settings, n_jobs=thread_count())

    def xgboost() -> Any:
        return import_module("xgboost").XGBRegressor(**same, min_child_weight=10, max_bin=255)

    return _case(
        f"gradient boosting, 20 columns, {N_TREES} trees of depth {depth}",
        lambda: problem(n_rows, random_state=1)[0],
        error_of(partial(GradientBoostingRegressor, **same, subsample=1, max_bins=255)),
        {"LightGBM": error_of(lightgbm), "XGBoost": error_of(xgboost)},
        agree=lambda ours, theirs: ours <= 1.02 * theirs,
    )


def _kmeans(n_rows: int, spread: float | None) -> Case:
    """Both start from the first rows, and use all rows. The answer is the sum of squares."""

    def make() -> np.ndarray:
        if spread is None:
            return np.random.default_rng(1).standard_normal((n_rows, 32), np.float32)
        blobs = make_blobs(n_rows, 32, centers=N_CENTRES, cluster_std=spread, random_state=1)
        return blobs[0].astype(np.float32)

    def ours(X: np.ndarray) -> float:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return KMeans(N_CENTRES, init=X[:N_CENTRES], max_iter=N_ROUNDS).fit(X).inertia_

    def faiss(X: np.ndarray) -> float:
        every_row = {"max_points_per_centroid": len(X), "min_points_per_centroid": 1}
        model = import_module("faiss").Kmeans(32, N_CENTRES, niter=N_ROUNDS, **every_row)
        model.train(X, init_centroids=X[:N_CENTRES])
        return float(model.index.search(X, 1)[0].sum())

    kind = "no clusters" if spread is None else "clusters"
    name = f"k-means, 32 float32 columns with {kind}, k = {N_CENTRES}, {N_ROUNDS} rounds"
    return _case(name, make, ours, {"faiss": faiss}, agree=within(0.005))


def _hierarchy(n_rows: int, method: str) -> Case:
    fastest = "linkage_vector" if method == "single" else "linkage"
    return _case(
        f"{method} linkage, 10 columns",
        lambda: make_blobs(n_rows, 10, centers=8, cluster_std=3, random_state=1)[0],
        lambda X: Agglomerative(3, method).fit(X).linkage_,
        {"fastcluster": lambda X: getattr(import_module("fastcluster"), fastest)(X, method)},
    )
