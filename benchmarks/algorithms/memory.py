"""Peak memory of the methods that need no distance matrix, at a quarter and at full size."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from multiprocessing import get_context

import numpy as np
import psutil

from benchmarks.algorithms.clustering_cases import more_iris
from course_utils.clustering import CLARA, DBSCAN
from course_utils.evaluation import silhouette_from_points

JOBS: dict[str, tuple[int, Callable[[np.ndarray], object]]] = {
    "CLARA": (1_000_000, CLARA(3, random_state=0).fit),
    "DBSCAN, eps=0.45": (100_000, DBSCAN(0.45).fit),
    "silhouette_from_points": (100_000, lambda X: silhouette_from_points(X, X[:, 2] // 2.5)),
}


def _measure(name: str, n_rows: int) -> tuple[float, float]:
    """Return the seconds taken and the most megabytes that the process grew by."""
    job, process = JOBS[name][1], psutil.Process()
    X = np.ascontiguousarray(more_iris(n_rows).iloc[:, :4])
    job(X[:200])
    before = peak = process.memory_info().rss
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job, X)
        while wait([running], timeout=0.002).not_done:
            peak = max(peak, process.memory_info().rss)
        running.result()
    return time.perf_counter() - start, (peak - before) / 1e6


def memory_table() -> Iterator[str]:
    """Yield the lines of a Markdown table. Each figure comes from a new process."""
    yield "| Job | Rows | Seconds | Extra memory (MB) | An n × n matrix (MB) |"
    yield "|---|--:|--:|--:|--:|"
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, (most, _) in JOBS.items():
            for n in (most // 4, most):
                seconds, megabytes = pool.submit(_measure, name, n).result()
                square = 8 * n * n / 1e6
                yield f"| {name} | {n:,} | {seconds:.2f} | {megabytes:.0f} | {square:,.0f} |"
