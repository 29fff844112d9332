"""Makes a throw-away copy of a kernel, for lines that the kernel itself must never see."""

import fcntl
import os
import random
import signal
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

FINISHED = 113
"""How a copy exits when it has answered. Any other ending is an accident."""
OpenFile = tuple[int, int]
"""A descriptor and its inode."""


def open_files() -> dict[OpenFile, os.stat_result]:
    found = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208
        with suppress(OSError):
            status = os.fstat(descriptor)
            found[descriptor, status.st_ino] = status
    return found


def has_children() -> bool:
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return False


def fork(own_files: Collection[OpenFile]) -> int | None:
    """Return 0 in the copy, and its id in the kernel once it has ended.

    Return None if a copy would lack something (a thread, a pool's workers) or share something that
    it can write to (a file, a pipe, memory).
    """
    if has_children() or len(os.listdir("/proc/self/task")) > 1:  # noqa: PTH208
        return None
    offsets = {}
    for (descriptor, inode), status in open_files().items():
        if (descriptor, inode) not in own_files and not stat.S_ISCHR(status.st_mode):
            is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
            if is_writable or not stat.S_ISREG(status.st_mode):
                return None
            offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    if b" rw-s " in Path("/proc/self/maps").read_bytes():
        return None

    state = random.getstate()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    copy = None
    with suppress(OSError):
        if copy := os.fork():
            _share_fate(copy)
    signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    random.setstate(state)  # A fork reseeds it.
    for descriptor, offset in offsets.items():
        with suppress(OSError):  # A library may close its files on a fork.
            os.lseek(descriptor, offset, os.SEEK_SET)
    return copy


def _share_fate(copy: int) -> None:
    code = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
    if code != FINISHED:
        os._exit(code)
