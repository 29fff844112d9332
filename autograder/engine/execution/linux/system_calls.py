"""The system-call filter, which refuses what Landlock and the mounts leave open."""

import errno
import os
import socket
from functools import cached_property

from seccompy import Action, ArgCmp, CmpOp, Filter, FilterFlag, arch, bpf, syscall_nr

from autograder.engine.execution.linux.mounts import CLONE_NEWUSER
from autograder.engine.execution.linux.supervisor import SIGNALLING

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
ABSENT_ON_ARM = ("open", "chmod", "chown", "lchown", "utime", "utimes", "futimesat")
NEWEST_REVIEWED = "file_setattr"
X32_BIT = 0x40000000
# F_SETOWN and F_SETOWN_EX; FIOSETOWN and SIOCSPGRP. Each names who is signalled about a file.
SETTING_AN_OWNER = {"fcntl": (8, 15), "ioctl": (0x8901, 0x8902)}


class SystemCalls(Filter):
    """The rules of every sandbox. Each `guard_` method adds those for one gap in Landlock."""

    def __init__(self, *, is_supervised: bool) -> None:
        flags = FilterFlag.NEW_LISTENER if is_supervised else FilterFlag.NONE
        super().__init__(Action.ALLOW, flags=flags)
        # ZeroMQ, in an ordinary kernel, aborts on any other refusal when it lists the interfaces.
        self.answer("socket", errno.EOPNOTSUPP, ArgCmp(0, CmpOp.EQ, socket.AF_NETLINK))
        self.answer("socket", errno.EACCES, ArgCmp(0, CmpOp.NE, socket.AF_UNIX))
        for name in FORBIDDEN:
            self.answer(name, errno.EPERM)
        self.answer("clone", errno.EPERM, _bits(0, CLONE_NEWUSER, mask=CLONE_NEWUSER))
        self.answer("clone3", errno.ENOSYS)  # Its flags cannot be seen, and libc then uses clone.
        self.answer("prlimit64", errno.EPERM, ArgCmp(0, CmpOp.NE, 0))
        for name in SCHEDULING:  # Libraries name their own threads by id, and expect success.
            self.answer(name, 0, ArgCmp(0, CmpOp.NE, 0))
        for argument in (0, 1):
            self.answer("setpriority", errno.EPERM, ArgCmp(argument, CmpOp.NE, 0))
        for name, commands in SETTING_AN_OWNER.items():
            for command in commands:
                self.answer(name, errno.EPERM, _bits(1, command))

    def answer(self, name: str, error: int, *conditions: ArgCmp) -> None:
        """A name that the library does not know raises, so no rule is lost unnoticed."""
        if not (arch() == "aarch64" and name in ABSENT_ON_ARM):
            self.errno(name, error, args=conditions)

    def guard_unix_sockets(self) -> None:
        if self.flags & FilterFlag.NEW_LISTENER:
            self.notify("connect")
        else:
            self.answer("connect", errno.EACCES)
        for name in ("socket", "socketpair"):  # These kinds can send without connecting.
            for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
                self.answer(name, errno.EACCES, _bits(1, kind, mask=0xF))

    def guard_signals(self) -> None:
        for name in SIGNALLING:
            self.notify(name)
        self.answer("pidfd_send_signal", errno.ENOSYS)

    def guard_metadata(self) -> None:
        for name in METADATA:  # They report success, or copying a file would fail.
            self.answer(name, 0)

    def guard_truncation(self) -> None:
        """Leave only the ways to shorten a file that begin by opening it for writing."""
        self.answer("truncate", errno.EACCES)
        self.answer("openat2", errno.ENOSYS)
        for name, argument in (("open", 1), ("openat", 2)):
            for mode in (os.O_RDONLY, 3):  # 3 opens a file for neither reading nor writing.
                flags = _bits(argument, os.O_TRUNC | mode, mask=os.O_TRUNC | 3)
                self.answer(name, errno.EACCES, flags)

    @cached_property
    def program(self) -> bytes:
        """The rules, after a check that the call's number is one that they were written for.

        The library refuses other architectures, but x32 shares x86-64's and numbers its calls
        differently. A call newer than the rules could be another way to do what they refuse.
        """
        check = [
            bpf.Load(0),
            bpf.Jump(bpf.BPF_JGT, syscall_nr(NEWEST_REVIEWED), None, "rules"),
            bpf.Jump(bpf.BPF_JSET, X32_BIT, None, "newer"),
            bpf.Ret(Action.KILL_PROCESS),
            bpf.Ret(Action.ERRNO | errno.ENOSYS),
            bpf.Load(0),
        ]
        return bpf.assemble(check, {"newer": 4, "rules": 5}) + super().program


def _bits(argument: int, value: int, mask: int = 0xFFFFFFFF) -> ArgCmp:
    """Linux ignores the upper half of an `int` argument, so a rule must ignore it too."""
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)
