"""The grader's end of the warm process: a host for each keeper, and the forked kernel on it."""

import json
import pickle
import secrets
import select
import socket
import struct
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from autograder.base.errors import CourseError
from autograder.engine.execution.job import MEGABYTE, Setup, Step, StepResult
from autograder.engine.execution.kernels import (
    GRACE_SECONDS,
    STARTUP_SECONDS,
    Clock,
    KernelLost,
    cell_request,
    read_report,
)
from autograder.engine.execution.workspace import Workspace

START_SERVER = "from autograder.engine.execution.linux.server import main; main()"
LONGEST_WAIT = 3600


class KeeperHost:
    def __init__(self, control: socket.socket, workspace: Workspace) -> None:
        self.control = control
        self.workspace = workspace
        self._ending = "has not started"
        self._is_ready = False
        self._keeper = 0

    def wait_until_ready(self) -> None:
        if not self._is_ready:
            self._receive()
            self._is_ready = True

    def start(
        self, command: Sequence[str], environment: dict[str, str], descriptors: Sequence[int] = ()
    ) -> None:
        request = {"start": {"command": command, "environment": environment}}
        socket.send_fds(self.control, [json.dumps(request).encode()], descriptors)
        self._ending = ""

    def interrupt(self) -> None:
        self.control.send(b'{"interrupt": true}')

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return psutil.Process(self._keeper).children(recursive=True)
        return []

    def ending(self, wait: float = 0) -> str:
        if not self._ending and _readable([self.control], wait):
            self._ending = self._receive()["ended"]
        return self._ending

    def stop(self) -> None:
        if not self.ending():
            self.control.send(b'{"stop": true}')
            self._ending = self._receive()["ended"]

    def close(self) -> None:
        """Tell the keeper to go. This also wakes a thread that is waiting on it."""
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)

    def _receive(self) -> dict[str, Any]:
        message, credentials, *_ = self.control.recvmsg(4096, socket.CMSG_SPACE(12))
        if message:
            # The system names the sender as we know it, even from another namespace.
            self._keeper = struct.unpack_from("i", credentials[0][2])[0]
            return json.loads(message)
        raise CourseError("The process that runs notebooks has stopped. Run the command again.")


def start_warm_process(
    setup: Setup, folder: Path, count: int
) -> tuple[subprocess.Popen[bytes], list[KeeperHost]]:
    pairs = [socket.socketpair(type=socket.SOCK_SEQPACKET) for _ in range(count)]
    for ours, _ in pairs:
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
    descriptors = [theirs.fileno() for _, theirs in pairs]
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", START_SERVER, *map(str, descriptors)],
        cwd=folder,
        env=setup.environment | {"IPYTHONDIR": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=descriptors,
        start_new_session=True,  # Ctrl-C reaches the grader alone, which then winds up.
    )
    assert process.stdin is not None
    with process.stdin:
        pickle.dump(setup, process.stdin)
    for _, theirs in pairs:
        theirs.close()
    hosts = [KeeperHost(ours, Workspace(folder / str(n))) for n, (ours, _) in enumerate(pairs)]
    return process, hosts


class Fork:
    """A kernel forked from the warm process."""

    def __init__(
        self, host: KeeperHost, setup: Setup, environment: dict[str, str], begin: dict[str, Any]
    ) -> None:
        self._host = host
        self._longest_reply = 8 * (setup.limits.output_mb + 1) * MEGABYTE
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(STARTUP_SECONDS)
        with theirs:
            host.start([], environment, [theirs.fileno()])
        self._ask({"begin": begin}, Clock(host, STARTUP_SECONDS))

    def fork(self) -> bool:
        return bool(self._ask({"fork": True}, Clock(self._host, STARTUP_SECONDS)).get("is_copy"))

    def rejoin(self) -> bool:
        return bool(self._ask({"rejoin": True}, Clock(self._host, STARTUP_SECONDS)).get("is_alone"))

    def run(self, step: Step, clock: Clock) -> StepResult:
        request = {"cell": cell_request(step), "is_shown": step.is_shown}
        return read_report(self._ask(request, clock), clock.accident)

    def finish(self) -> None:
        with suppress(KernelLost), self._channel:
            self._ask({}, Clock(self._host, GRACE_SECONDS))

    def _ask(self, request: dict[str, Any], clock: Clock) -> dict[str, Any]:
        # Code that writes to every descriptor it finds does not know the token.
        token = secrets.token_hex(8)
        try:
            self._channel.sendall(json.dumps({**request, "token": token}).encode() + b"\n")
            reply = json.loads(self._read_line(clock))
            if reply["token"] == token:
                return reply
        except (OSError, EOFError):
            ending = self._host.ending(wait=GRACE_SECONDS) or "closed the kernel's connection"
            raise KernelLost(clock.accident or ending) from None
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise KernelLost("wrote to the grader's connection")

    def _read_line(self, clock: Clock) -> bytearray:
        line = bytearray()
        while not line.endswith(b"\n") and len(line) < self._longest_reply:
            ready = _readable([self._channel, self._host.control], clock.check())
            if self._channel.fileno() in ready and (chunk := self._channel.recv(MEGABYTE // 4)):
                line += chunk
            elif ready:
                raise EOFError
        return line


def _readable(sockets: list[socket.socket], seconds: float) -> list[int]:
    poll = select.poll()
    for each in sockets:
        poll.register(each, select.POLLIN)
    return [descriptor for descriptor, _ in poll.poll(min(seconds, LONGEST_WAIT) * 1000)]
