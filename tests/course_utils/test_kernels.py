"""Compilation and threads, across all of course_utils."""

import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

from course_utils import _threads
from course_utils import clustering as cl
from course_utils.distances import daisy, dist
from course_utils.evaluation import silhouette, silhouette_from_points
from course_utils.imputation import knn_impute

# A kernel that only other kernels call is linked into their machine code, so it has no signature
# of its own once they come from the cache.
WARM_UP = """
import sys, threading
import course_utils
assert "numpy" not in sys.modules, "importing course_utils should be light"
import numpy as np, pandas as pd
from numba.core.dispatcher import Dispatcher
from course_utils import clustering as cl, distances, ensembles, evaluation, imputation

course_utils.warm_up()
assert threading.active_count() == 1
kernels = {
    value for name, module in list(sys.modules.items()) if name.startswith("course_utils")
    for value in vars(module).values() if isinstance(value, Dispatcher)
}
called = {name for kernel in kernels for name in kernel.py_func.__code__.co_names}
cold = [k.__name__ for k in kernels if not k.signatures and k.__name__ not in called]
assert len(kernels) > 30 and not cold, cold

warm = {kernel: len(kernel.signatures) for kernel in kernels}
X = np.random.default_rng(0).integers(9, size=(40, 6)) + 20 * (np.arange(40) % 2)[:, None]
frozen = X.astype(float)
frozen.flags.writeable = False
layouts = X, X[:, :1], np.asfortranarray(X, np.float32), frozen, frozen[:, ::2], pd.DataFrame(X)
for table in layouts:
    D = distances.dist(table, "minkowski", 3)
    models = [cl.KMeans(), cl.MeanShift(5), cl.GaussianMixture()]
    fits = [(model, table) for model in models]
    for method in (cl.PAM, cl.CLARA, cl.FANNY, cl.DBSCAN, cl.Agglomerative, cl.DIANA):
        fits += [(method(), table), (method(metric="gower"), table)]
        fits += [(method(metric="precomputed"), D.T)]
    for model, data in fits:
        model.fit(data)
        getattr(model, "predict", len)(data)
    labels = (X[:, 0] > 9).astype(np.int8)
    evaluation.silhouette(D.T, labels), evaluation.silhouette_from_points(table, labels)
    imputation.knn_impute(pd.DataFrame(table).mask(np.eye(*table.shape, dtype=bool)))
late = [kernel.__name__ for kernel in kernels if len(kernel.signatures) > warm[kernel]]
assert not late, late
"""


def test_after_warm_up_no_input_compiles_anything():
    result = subprocess.run([sys.executable, "-c", WARM_UP], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.fixture
def allow_threads(monkeypatch):
    def allow(limit, cores=4):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
        monkeypatch.setenv("OMP_NUM_THREADS", limit)

    return allow


@pytest.mark.parametrize(
    ("limit", "cores", "expected"),
    [("", 4, 4), ("1", 4, 1), ("3,2", 4, 3), ("8", 2, 2), ("0", 2, 2)],
)
def test_threads_obey_the_environment_and_the_affinity(allow_threads, limit, cores, expected):
    allow_threads(limit, cores)
    assert _threads.thread_count() == expected
    assert _threads.thread_count(work=1000) == 1


def test_spread_keeps_order_does_not_nest_and_leaves_no_thread(allow_threads):
    allow_threads("4")
    before = threading.active_count()
    results = _threads.spread(lambda i: (i, _threads.thread_count()), range(9))
    assert results == [(i, 1) for i in range(9)]
    with pytest.raises(ZeroDivisionError):
        _threads.spread(lambda i: 1 / i, range(9))
    assert threading.active_count() == before


def test_results_are_the_same_at_any_thread_count(allow_threads, monkeypatch):
    monkeypatch.setattr(_threads, "_WORK_PER_THREAD", 100)
    many = np.random.default_rng(0).normal(size=(4000, 3)).round(1)
    X, labels = many[:150], np.arange(150) % 3

    def everything():
        return [
            dist(X),
            daisy(X, "gower"),
            silhouette(dist(X), labels),
            silhouette_from_points(X, labels),
            knn_impute(np.where(X == 0, np.nan, X)),
            cl.KMeans(5, n_init=4, random_state=0).fit(many).predict(X),
            cl.PAM(4).fit_predict(X),
            cl.DBSCAN(0.6).fit_predict(X),
            cl.DBSCAN(0.06, metric="gower").fit_predict(X),
            cl.MeanShift(0.5).fit(X).cluster_centers_,
        ]

    allow_threads("1")
    alone = everything()
    allow_threads("3")
    assert [pickle.dumps(a) for a in everything()] == [pickle.dumps(a) for a in alone]
