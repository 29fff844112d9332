"""How inner loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile `function` on first use and keep the machine code on disk.

    Kernels release the GIL, so callers spread work with ordinary threads. numba's own thread
    pool is avoided because it does not survive the fork that the grader relies on.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
