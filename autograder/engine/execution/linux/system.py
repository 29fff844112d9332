"""The few Linux calls that Python's standard library lacks."""

import ctypes
import os
import signal
from collections.abc import Callable

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
SYS_PIDFD_OPEN = 434  # On every architecture.
CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_OVERRIDE = 1 << 1


def call(name: str, *arguments: object) -> int:
    widened = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    if (result := getattr(_libc, name)(*widened)) == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result


def works_in_a_child(action: Callable[[], object]) -> bool:
    """Try something that cannot be undone."""
    if (child := os.fork()) == 0:
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def open_pidfd(pid: int) -> int:
    """conda's Python is built without `os.pidfd_open`."""
    return call("syscall", SYS_PIDFD_OPEN, pid, 0)


def adopt_orphans() -> None:
    call("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    call("prctl", PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def drop_capabilities() -> None:
    """Give up root's powers, but for reading an environment that another user installed."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()
    call("capget", header, sets)
    kept = sets[1] & CAP_DAC_OVERRIDE if os.getuid() == 0 else 0
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
