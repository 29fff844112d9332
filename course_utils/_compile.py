"""How inner loops are compiled.

Compiling is what a student waits for on a new machine, and a lean kernel compiles faster than a
plain one. `_linking` has the functions that only kernels call.
"""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., object])

_ALWAYS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LONGEST_WAIT = 20  # seconds, for another process that is compiling the same kernel


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on first use and keep the machine code on disk.

    Kernels release the GIL, so callers spread work with ordinary threads. numba's own thread
    pool is avoided because it does not survive the fork that the grader relies on.
    """
    compiled = numba.njit(cache=True, nogil=True, **_ALWAYS, **options)(function)
    if stats := getattr(compiled, "stats", None):  # NUMBA_DISABLE_JIT leaves a plain function.
        folder = Path(stats.cache_path)
        forget_outdated(folder, Path(inspect.getfile(function)).parent)
        lock = folder / f"{function.__module__}.{function.__name__}.lock"
        compiled.compile = _compiling_alone(lock)(compiled.compile)
    return cast(Function, compiled)


def lean_kernel(function: Function, **options: Any) -> Function:
    """Compile a kernel that neither makes nor returns an array, and so counts no references."""
    return kernel(function, _nrt=False, **options)


@contextmanager
def _compiling_alone(lock: Path) -> Iterator[None]:
    """Wait for any process that is compiling this kernel, whose work can then be loaded.

    Two that saved at once could also mix up their entries in numba's index. The garbage collector
    rests meanwhile, because it would search the compiler's many objects again and again.
    """
    with global_compiler_lock, ExitStack() as stack:  # numba's lock first, or threads deadlock
        with suppress(OSError, NotImplementedError):  # a read-only folder, or too long a wait
            stack.enter_context(FileLock(lock, timeout=_LONGEST_WAIT))
        if gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        yield


@cache
def forget_outdated(cache_folder: Path, source_folder: Path) -> None:
    """numba notices a change to a kernel's own file, but not to a kernel that it calls."""
    newest = max(path.stat().st_mtime for path in source_folder.glob("*.py"))
    for index in cache_folder.glob("*.nbi"):
        with suppress(OSError):
            if index.stat().st_mtime < newest:
                index.unlink()
