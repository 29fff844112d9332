"""Spreading kernels over the cores with threads that last for one call."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORK_PER_THREAD = 1_000_000  # about a millisecond; less does not repay starting a thread
_in_worker = ContextVar("in_worker", default=False)


def thread_count(work: float = float("inf")) -> int:
    """Count the threads worth starting for `work` simple operations, within the user's limits."""
    if work < 2 * _WORK_PER_THREAD or _in_worker.get():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    allowed = int(limit) if limit.isdecimal() and int(limit) > 0 else float("inf")
    return int(min(cores or 1, allowed, work / _WORK_PER_THREAD))


class _OneBlasThread:
    """Keeps matrix products from starting threads inside ours, until the last caller has left."""

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], work: float = float("inf")
) -> list[Result]:
    """Return `[function(item) for item in items]`, on several threads if the work repays it.

    `work` is a rough count of the simple operations in the whole job. A nested call runs serially.
    """
    threads = min(thread_count(work), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads, initializer=_in_worker.set, initargs=(True,)) as pool:
        return list(pool.map(function, items))


def spread_ranges(
    function: Callable[[int, int], Result], n: int, work: float, pieces_per_thread: int = 1
) -> list[Result]:
    """Call `function(start, stop)` on consecutive ranges that together cover `range(n)`."""
    threads = thread_count(work)
    if threads == 1 or n < 2:
        return [function(0, n)]
    pieces = min(n, threads * pieces_per_thread)
    edges = [n * piece // pieces for piece in range(pieces + 1)]
    return spread(lambda bounds: function(*bounds), list(pairwise(edges)), work)
