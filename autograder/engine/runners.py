"""Chooses how a notebook is run, and in what environment."""

import os
import site
import sys
import sysconfig
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.notebook.masters import Master

# Everything else, tokens and keys included, stays with the instructor.
PASSED_ON = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ"),
    *("LD_LIBRARY_PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "NUMBA_CACHE_DIR"),
    *("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)
# The cores are shared out between submissions, and thread pools do not survive a fork.
THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
OWN_KERNELS = ("", "python", "python3")


def kernel_environment(purpose: str) -> dict[str, str]:
    environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    environment["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    return environment | {
        **{f"{library}_NUM_THREADS": "1" for library in THREAD_COUNTS},
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": purpose,
        "PYTHONBREAKPOINT": "0",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
    }


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_kernel(master: Master, configured: str = "", *, may_fork: bool = True) -> str | None:
    """Return the Jupyter kernel to use, or None if a fork of this very Python will do.

    The name is empty for a notebook that has no code and asks for a kernel that is not here.
    """
    name = configured or master.metadata.get("kernelspec", {}).get("name", "")
    if name not in OWN_KERNELS:
        try:
            kernel_folders(name)
        except CourseError:
            if any(cell.source.strip() for cell in master.code):
                raise
            return ""
        return name
    return None if may_fork and sys.platform == "linux" else "python3"


def kernel_folders(name: str) -> list[str]:
    """The folders that the named kernel runs from."""
    from shutil import which

    from jupyter_client.kernelspec import NoSuchKernel, get_kernel_spec

    try:
        specification = get_kernel_spec(name)
    except NoSuchKernel:
        raise CourseError(
            f"The assignment asks for the kernel {name!r}, which is not installed. Install it, or "
            'set c.Execute.kernel_name = "python3" in nbgrader_config.py.'
        ) from None
    program = Path(which(specification.argv[0]) or specification.argv[0])
    prefixes = {
        str(path.parent.parent) for path in (program, program.resolve()) if path.is_absolute()
    }
    return [specification.resource_dir, *sorted(prefixes)]
