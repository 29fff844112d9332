"""Runs a kernel as an ordinary child process, on any system and with no sandbox."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil
from jupyter_client.launcher import launch_kernel

from autograder.base.errors import CourseError
from autograder.engine.execution.job import Setup
from autograder.engine.execution.usage import CHECK_SECONDS, cause_of_death, overrun
from autograder.engine.execution.workspace import Workspace

MARK = "COURSE_WORKSPACE"


class PlainHost:
    def __init__(self, setup: Setup, workspace: Workspace) -> None:
        self.workspace = workspace
        self._setup = setup
        self._process: subprocess.Popen[bytes] | None = None
        self._next_check = 0.0
        self._is_closed = False

    def wait_until_ready(self) -> None:
        self.workspace.create()

    def start(self, command: Sequence[str], environment: dict[str, str]) -> None:
        mark = {MARK: str(self.workspace.root)}
        self._process = launch_kernel(
            list(command),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=str(self.workspace.notebook_folder),
            env=self._setup.environment | environment | mark,
        )

    def interrupt(self) -> None:
        assert self._process is not None
        if sys.platform == "win32":
            from jupyter_client.win_interrupt import send_interrupt

            send_interrupt(self._process.win32_interrupt_event)
        else:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGINT)

    def ending(self) -> str:
        assert self._process is not None
        if self._is_closed:
            raise CourseError("Grading was stopped.")
        if (exit_code := self._process.poll()) is not None:
            return cause_of_death(exit_code)
        if time.monotonic() < self._next_check:
            return ""
        self._next_check = time.monotonic() + CHECK_SECONDS
        return overrun(self.processes(), self.workspace, self._setup.limits)

    def stop(self) -> None:
        if self._process is None:
            return
        # A detached process has lost its parent but still carries our mark in its environment.
        marked = [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get(MARK) == str(self.workspace.root)
        ]
        for process in {*self.processes(), *marked}:
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()

    def close(self) -> None:
        self._is_closed = True

    def processes(self) -> list[psutil.Process]:
        assert self._process is not None
        with suppress(psutil.Error):
            if self._process.poll() is None:
                kernel = psutil.Process(self._process.pid)
                return [kernel, *kernel.children(recursive=True)]
        return []
