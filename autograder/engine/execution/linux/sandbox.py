"""Confines a kernel with Landlock and seccomp, which need no privileges and work in containers."""

import errno
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, Ruleset, Scope
from seccompy import Action, ArgCmp, CmpOp, Filter

from autograder.engine.execution.linux import system, visibility
from autograder.engine.execution.workspace import Workspace

ABI_WITH_SIGNALS = 6
ABI_WITH_UNIX_SOCKETS = 9

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
DEVICE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.IOCTL_DEV
EVERYTHING = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV)
# Process pools need named semaphores. Without listing, no one else's can be found.
SEMAPHORES = (DEVICE & ~AccessFS.IOCTL_DEV) | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE

FORBIDDEN = (
    *("io_uring_setup", "open_by_handle_at", "unshare", "setns", "bpf", "perf_event_open"),
    *("add_key", "request_key", "keyctl", "shmget", "msgget", "semget", "mq_open", "ioprio_set"),
    *("shmat", "shmctl", "msgsnd", "msgrcv", "msgctl", "semop", "semtimedop", "semctl", "syslog"),
)
SCHEDULING = ("sched_setscheduler", "sched_setparam", "sched_setattr", "sched_setaffinity")
METADATA = (
    *("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat", "file_setattr"),
    *("setxattr", "lsetxattr", "fsetxattr", "setxattrat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
)


def why_unavailable() -> str:
    if not landlockpy.supported():
        return "this Linux kernel has no Landlock, or its container forbids it"
    if landlockpy.abi_version() < ABI_WITH_SIGNALS:
        return "it needs Linux 6.12 or later"
    return ""


class Sandbox:
    """Built once by a keeper, and entered by each kernel that the keeper forks."""

    def __init__(
        self,
        workspace: Workspace,
        readable: Sequence[str],
        secret: Sequence[str],
        has_own_mounts: bool,
    ) -> None:
        self._rules = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
        for path in visibility.readable_paths(readable, secret):
            self._allow(path, READ_FILE | AccessFS.READ_DIR if path.is_dir() else READ_FILE)
        for path in visibility.package_folders():
            if path.is_dir():
                self._allow(path, AccessFS.READ_DIR)
        for device in ("null", "zero", "full"):
            self._allow(Path("/dev", device), DEVICE)
        self._allow(Path("/dev/shm"), EVERYTHING if has_own_mounts else SEMAPHORES)
        self._rules.allow_path(workspace.scratch, EVERYTHING)
        self._filter = _system_call_filter(self._rules.abi_version, has_own_mounts)

    def enter(self) -> None:
        system.drop_capabilities()
        self._rules.restrict()
        self._rules.close()
        self._filter.load()

    def _allow(self, path: Path, access: AccessFS) -> None:
        with suppress(FileNotFoundError, PermissionError):
            self._rules.allow_path(path, access)


def _system_call_filter(abi: int, has_own_mounts: bool) -> Filter:
    calls = Filter(default=Action.ALLOW)

    def answer(name: str, error: int, *conditions: ArgCmp) -> None:
        with suppress(ValueError):  # Not every architecture has every call.
            calls.errno(name, error, args=conditions or None)

    # ZeroMQ, in an ordinary kernel, aborts on any other refusal when it lists the interfaces.
    answer("socket", errno.EOPNOTSUPP, ArgCmp(0, CmpOp.EQ, socket.AF_NETLINK))
    answer("socket", errno.EACCES, ArgCmp(0, CmpOp.NE, socket.AF_UNIX))
    for name in FORBIDDEN:
        answer(name, errno.EPERM)
    answer("prlimit64", errno.EPERM, ArgCmp(0, CmpOp.NE, 0))
    for name in SCHEDULING:  # Libraries name their own threads by id, and expect success.
        answer(name, 0, ArgCmp(0, CmpOp.NE, 0))
    for argument in (0, 1):
        answer("setpriority", errno.EPERM, ArgCmp(argument, CmpOp.NE, 0))
    if abi < ABI_WITH_UNIX_SOCKETS:
        answer("connect", errno.EACCES)
        for name in ("socket", "socketpair"):
            for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
                answer(name, errno.EACCES, ArgCmp(1, CmpOp.MASKED_EQ, kind, mask=0xF))
    if not has_own_mounts:
        # Landlock does not cover these. They report success, or copying a file would fail.
        for name in METADATA:
            answer(name, 0)
    assert calls.program  # Compiled here, once, rather than in each fork.
    return calls
