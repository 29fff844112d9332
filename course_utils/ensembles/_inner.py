"""How the parts of kernels are compiled."""

from typing import Any, cast

import numba

from course_utils._compile import Function


def inner_kernel(function: Function) -> Function:
    """Compile `function` for kernels alone. Python must not call it: it has no entry point.

    Leaving the entry points out shortens the first fit on a new installation. The machine code is
    kept on disk as part of each kernel that calls it.
    """
    no_entry: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **no_entry)(function))
