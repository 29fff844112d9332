"""Makes a throw-away copy of a kernel, for lines that the kernel itself must never see."""

import fcntl
import os
import random
import re
import signal
import stat
from contextlib import suppress
from pathlib import Path

FINISHED = 113
"""How a copy exits when it has answered. Any other ending is an accident."""
ALL_SIGNALS = signal.valid_signals()
STATUS = re.compile(rb"^(Threads|VmSize|VmData|VmStk):\s*(\d+)", re.MULTILINE)


class Forker:
    """Make it before any cell runs, when all that is open or mapped is the kernel's own."""

    def __init__(self) -> None:
        self._own_files = _open_files().keys()
        self._checked_size = _threads_and_mapped_size()[1]

    def fork(self) -> int | None:
        """Return 0 in the copy, and its id in the kernel once it has ended.

        Return None if a copy would lack something (a thread, a pool's workers) or share something
        that it can write to (a file, a pipe, memory).
        """
        if not self._is_alone() or (offsets := self._read_offsets()) is None:
            return None
        state = random.getstate()
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ALL_SIGNALS)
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

    def _is_alone(self) -> bool:
        threads, size = _threads_and_mapped_size()
        if threads > 1 or has_children():
            return False
        if size != self._checked_size and b" rw-s " in Path("/proc/self/maps").read_bytes():
            return False
        self._checked_size = size  # The list of maps is slow to read.
        return True

    def _read_offsets(self) -> dict[int, int] | None:
        """How far each open file has been read. None if anything else is open."""
        offsets = {}
        for (descriptor, inode), mode in _open_files().items():
            if (descriptor, inode) not in self._own_files and not stat.S_ISCHR(mode):
                is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
                if is_writable or not stat.S_ISREG(mode):
                    return None
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
        return offsets


def has_children() -> bool:
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return False


def _open_files() -> dict[tuple[int, int], int]:
    """The mode of each, by descriptor and inode."""
    found = {}
    for descriptor in map(int, os.listdir(b"/proc/self/fd")):  # noqa: PTH208
        with suppress(OSError):
            status = os.fstat(descriptor)
            found[descriptor, status.st_ino] = status.st_mode
    return found


def _threads_and_mapped_size() -> tuple[int, int]:
    """The size is of all memory but the process's own data, so sharing any changes it."""
    with Path("/proc/self/status").open("rb", buffering=0) as file:
        status = {name: int(number) for name, number in STATUS.findall(file.read())}
    return status[b"Threads"], status[b"VmSize"] - status[b"VmData"] - status[b"VmStk"]


def _share_fate(copy: int) -> None:
    code = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
    if code != FINISHED:
        os._exit(code)
