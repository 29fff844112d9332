"""How inner loops are compiled."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile `function` on first use and keep the machine code on disk.

    Kernels release the GIL, so callers spread work with ordinary threads. numba's own thread
    pool is avoided because it does not survive the fork that the grader relies on.
    """
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    if stats := getattr(compiled, "stats", None):  # NUMBA_DISABLE_JIT leaves a plain function.
        forget_outdated(Path(stats.cache_path), Path(inspect.getfile(function)).parent)
    return cast(Function, compiled)


@cache
def forget_outdated(cache_folder: Path, source_folder: Path) -> None:
    """numba notices a change to a kernel's own file, but not to a kernel that it calls."""
    newest = max(path.stat().st_mtime for path in source_folder.glob("*.py"))
    for index in cache_folder.glob("*.nbi"):
        with suppress(OSError):
            if index.stat().st_mtime < newest:
                index.unlink()
