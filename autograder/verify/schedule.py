"""Runs notebooks side by side, each in a kernel of its own."""

import importlib
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from joblib import cpu_count
from nbformat import NotebookNode

from autograder.verify.findings import Findings

THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
Notebooks = Mapping[Path, NotebookNode]


@dataclass(frozen=True)
class VerifyOptions:
    report: Callable[[Findings], None]
    """Hears of each notebook as it finishes."""
    jobs: int | None
    cell_seconds: int


def run_longest_first(
    work: Callable[[Path], Findings], notebooks: Notebooks, options: VerifyOptions
) -> None:
    """A long notebook started last would leave the other cores idle."""
    order = sorted(
        notebooks,
        key=lambda path: (usual_seconds(notebooks[path]), path.stat().st_size),
        reverse=True,
    )
    # Each kernel would otherwise build a missing font cache, and may say so in a cell's output.
    importlib.import_module("matplotlib.font_manager")
    with _kernel_environment():
        pool = ThreadPoolExecutor(options.jobs or cpu_count())
        try:
            for done in as_completed([pool.submit(work, path) for path in order]):
                options.report(done.result())
        finally:
            pool.shutdown(cancel_futures=True)


def usual_seconds(notebook: NotebookNode) -> float:
    return notebook.metadata.get("verify", {}).get("seconds", 0)


def note_seconds(notebook: NotebookNode, seconds: float) -> None:
    """Keep a rough running time, and leave it alone while it is about right, to spare diffs."""
    if not 0.6 * seconds - 1 < usual_seconds(notebook) < 1.6 * seconds + 1:
        notebook.metadata["verify"] = {"seconds": round(seconds)}


@contextmanager
def _kernel_environment() -> Iterator[None]:
    """Kernels inherit this: one thread unless asked otherwise, and no personal start-up code."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile, patch.dict(os.environ):
        if not any(name in os.environ for name in THREAD_SETTINGS):
            os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
        os.environ["IPYTHONDIR"] = profile
        for name in ("MPLBACKEND", "PYTHONSTARTUP"):
            os.environ.pop(name, None)
        yield
