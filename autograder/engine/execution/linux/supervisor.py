"""Decides, in the keeper, the calls that an older Landlock cannot: signals, and connections.

Refusing them all would break process pools. So the filter pauses each one, and the keeper lets it
through only if it stays inside the sandbox.
"""

import ctypes
import errno
import os
import select
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil
from seccompy import syscall_name
from seccompy.notify import AddFdFlag, Listener, Notification, RespFlag

SIGNALLING = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
"""The first argument of each is its target."""
LONGEST_ADDRESS = 110


class Supervisor:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._keepers_end, self._kernels_end = socket.socketpair()
        self._listener: Listener | None = None

    def hand_over(self, listener: Listener | None) -> None:
        """In a new kernel, pass its paused calls to the keeper, and keep no way to answer them."""
        with self._keepers_end, self._kernels_end:
            if listener:
                with listener:
                    socket.send_fds(self._kernels_end, [b"."], [listener.fileno()])

    def wait(self, descriptors: list[int], seconds: float) -> list[int]:
        """Answer paused calls until some of `descriptors` can be read, and return those."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            poll = select.poll()
            for each in (*descriptors, self._keepers_end, self._listener):
                if each is not None:
                    poll.register(each, select.POLLIN)
            events = dict(poll.poll(left * 1000))
            if ready := [each for each in descriptors if each in events]:
                return ready
            if self._keepers_end.fileno() in events:
                self._listener = Listener(socket.recv_fds(self._keepers_end, 1, 1)[1][0])
            elif self._listener and (event := events.get(self._listener.fileno())):
                if event & select.POLLIN:
                    with suppress(OSError):  # The caller was interrupted, or has died.
                        self._answer(self._listener)
                else:
                    self._listener = None
        return []

    def _answer(self, listener: Listener) -> None:
        call = listener.recv()
        try:
            if syscall_name(call.nr) in SIGNALLING:
                _require_inside(ctypes.c_int(call.args[0]).value)
                listener.respond(call.id, flags=RespFlag.CONTINUE)
            else:
                self._connect(listener, call)
                listener.respond(call.id)
        except (OSError, ValueError, OverflowError) as error:
            listener.respond(call.id, error=getattr(error, "errno", None) or errno.EINVAL)

    def _connect(self, listener: Listener, call: Notification) -> None:
        """Connect for the caller, which could change the address once that had been checked."""
        caller = Path("/proc", str(call.pid))
        descriptor, address, size = call.args[:3]
        flags = int((caller / f"fdinfo/{descriptor}").read_text().split()[3], 8)
        with (caller / "mem").open("rb", buffering=0) as memory:
            name = os.pread(memory.fileno(), min(size, LONGEST_ADDRESS), address)[2:]
        target = os.open(caller / "cwd" / os.fsdecode(name.partition(b"\0")[0]), os.O_PATH)
        try:
            opened = Path(f"/proc/self/fd/{target}")
            if not opened.readlink().is_relative_to(self._scratch):
                raise OSError(errno.EACCES, "It is outside the scratch folder")
            with socket.socket(socket.AF_UNIX) as connection:
                connection.setblocking(False)  # The keeper must never wait on a student's server.
                connection.connect(str(opened))
                connection.setblocking(not flags & os.O_NONBLOCK)
                listener.addfd(
                    call.id,
                    connection.fileno(),
                    flags=AddFdFlag.SETFD,
                    newfd=descriptor,
                    newfd_flags=flags & os.O_CLOEXEC,
                )
        finally:
            os.close(target)


def _require_inside(target: int) -> None:
    """Raise unless `kill`'s target is the keeper's descendant, or a group of them."""
    if target == -1:  # Every process.
        raise OSError(errno.EPERM, "It is outside the sandbox")
    if target < 0:
        # A group lies within one session, and the kernel has left the keeper's.
        for process in psutil.Process().children(recursive=True):
            with suppress(ProcessLookupError):
                if os.getpgid(process.pid) == -target:
                    return
        raise OSError(errno.ESRCH, "There is no such group in the sandbox")
    ancestor = target
    while target and (ancestor := _parent_of(ancestor)) != os.getpid():
        if ancestor == 0:
            raise OSError(errno.EPERM, "It is outside the sandbox")


def _parent_of(pid: int) -> int:
    try:
        return psutil.Process(pid).ppid()
    except psutil.Error:
        raise OSError(errno.ESRCH, "There is no such process") from None
