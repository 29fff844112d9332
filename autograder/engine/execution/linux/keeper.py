"""A keeper starts one kernel at a time, holds it to the limits and leaves nothing of it running."""

import json
import os
import resource
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from autograder.engine.execution.isolation.visibility import link_checkouts
from autograder.engine.execution.job import MEGABYTE, Setup
from autograder.engine.execution.linux import system
from autograder.engine.execution.linux.kernel import ForkedKernel
from autograder.engine.execution.linux.sandbox import Sandbox
from autograder.engine.execution.linux.supervisor import Supervisor
from autograder.engine.execution.usage import CHECK_SECONDS, cause_of_death, overrun
from autograder.engine.execution.workspace import Workspace, remove

LONGEST_MESSAGE = 2**16


class Keeper:
    def __init__(self, setup: Setup, kernel: ForkedKernel, folder: Path) -> None:
        self._setup = setup
        self._kernel = kernel
        self._folder = folder
        self._sandbox: Sandbox | None = None
        if setup.is_sandboxed:
            link_checkouts(folder / "packages")

    def serve(self, control: socket.socket, number: int) -> NoReturn:
        """Answer each `start` with one message, sent when all its processes have ended."""
        try:
            self._prepare(Workspace(self._folder / str(number)))
            control.send(b"{}")
            while True:
                message, descriptors, *_ = socket.recv_fds(control, LONGEST_MESSAGE, 1)
                if not message:
                    break
                if start := json.loads(message).get("start"):
                    ending = self._keep(control, start, descriptors)
                    control.send(json.dumps({"ended": ending}).encode())
        except ConnectionError:
            pass  # The grader is gone, and the kernel has been ended.
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(0)

    def remove_folder(self) -> None:
        remove(self._folder)

    def _prepare(self, workspace: Workspace) -> None:
        self._workspace = workspace
        workspace.create()
        if self._setup.is_sandboxed:
            readable = (*self._setup.readable, str(self._folder / "packages"))
            self._sandbox = Sandbox(workspace, readable, (*self._setup.secret, str(self._folder)))
        self._supervisor = Supervisor(workspace.scratch)
        system.adopt_orphans()

    def _keep(self, control: socket.socket, start: dict[str, Any], descriptors: list[int]) -> str:
        pid = os.fork()
        if pid == 0:
            control.close()
            self._become_kernel(start, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        death = system.open_pidfd(pid)
        try:
            while True:
                ready = self._supervisor.wait([control.fileno(), death], CHECK_SECONDS)
                if death in ready:
                    return cause_of_death(_exit_code(pid))
                if ready:
                    if control.recv(LONGEST_MESSAGE) != b'{"interrupt": true}':
                        return "was stopped"
                    with suppress(ProcessLookupError):
                        os.killpg(pid, signal.SIGINT)
                elif excess := overrun(_descendants(), self._workspace, self._setup.limits):
                    return excess
        finally:
            os.close(death)
            _end_descendants(pid)

    def _become_kernel(self, start: dict[str, Any], descriptors: list[int]) -> NoReturn:
        try:
            os.setsid()
            system.die_with_parent()
            os.chdir(self._workspace.notebook_folder)
            os.environ.update(start["environment"])
            nothing = os.open(os.devnull, os.O_RDWR)
            for descriptor in (0, 1, 2):
                os.dup2(nothing, descriptor)
            self._set_limits(is_forked=not start["command"])
            self._supervisor.hand_over(self._sandbox.enter() if self._sandbox else None)
            if start["command"]:
                os.execvp(start["command"][0], start["command"])
            os.set_inheritable(descriptors[0], False)
            channel = socket.socket(fileno=descriptors[0])
            self._kernel.serve(channel.makefile("rb"), channel.makefile("wb"))
        finally:
            os._exit(1)

    def _set_limits(self, *, is_forked: bool) -> None:
        limits = self._setup.limits
        inherited = psutil.Process().memory_info().data if is_forked else 0
        for kind, wanted in (
            (resource.RLIMIT_DATA, inherited + limits.memory_mb * MEGABYTE),
            (resource.RLIMIT_FSIZE, limits.disk_mb * MEGABYTE),
            (resource.RLIMIT_CORE, 0),
        ):
            ceiling = resource.getrlimit(kind)[1]
            allowed = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (allowed, allowed))


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _end_descendants(kernel: int) -> None:
    """Orphans become our children, so having no child means that nothing is left."""
    # The kernel has not been reaped yet, so its id still names it and its group.
    with suppress(ProcessLookupError):
        os.killpg(kernel, signal.SIGKILL)
    os.kill(kernel, signal.SIGKILL)
    os.waitpid(kernel, 0)
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in _descendants():
                    with suppress(psutil.NoSuchProcess, ProcessLookupError):
                        # Ending a whole group at once outruns a process that keeps forking.
                        if (group := os.getpgid(process.pid)) != os.getpgrp():
                            os.killpg(group, signal.SIGKILL)
                        process.kill()


def _exit_code(pid: int) -> int:
    status = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert status is not None
    return status.si_status if status.si_code == os.CLD_EXITED else -status.si_status
