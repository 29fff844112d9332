"""What a student waits for on a new machine: each job's first run, in a process of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

_SCRIPT = """
import time
from course_utils import clustering as c, datasets, ensembles as e
boston, iris = datasets.load_boston(), datasets.load_iris().iloc[:, :4]
X, y = boston.drop(columns="medv"), boston.medv
for _ in range(2):
    start = time.{clock}()
    {job}
    print(time.{clock}() - start)
"""

JOBS = {
    "A forest": "e.RandomForestRegressor().fit(X, y)",
    "A pruned tree": "e.TreeRegressor().fit(X, y).predict(X)",
    "Gradient boosting": "e.GradientBoostingRegressor().fit(X, y).predict(X)",
    "k-means": "c.KMeans(3).fit(iris)",
}


def _first_and_second(job: str, cache: str, cpu: bool) -> list[float]:
    script = _SCRIPT.format(job=job, clock="process_time" if cpu else "perf_counter")
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    return [float(seconds) for seconds in output.split()]


def compiling_table(cpu: bool) -> Iterator[str]:
    """Yield the lines of a Markdown table."""
    yield "| Job | First on a new machine, s | First in a later session, s | Once more, s |"
    yield "|---|--:|--:|--:|"
    for name, job in JOBS.items():
        with tempfile.TemporaryDirectory() as cache:
            new, _ = _first_and_second(job, cache, cpu)
            later, again = _first_and_second(job, cache, cpu)
        yield f"| {name} | {new:.1f} | {later:.2f} | {again:.3f} |"
