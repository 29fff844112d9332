"""An IPython shell that collects a cell's outputs as a Jupyter kernel would send them."""

import base64
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.engine.execution.job import Limits, Output
from autograder.engine.execution.outputs import Outputs

STREAMS = {1: "stdout", 2: "stderr"}
STARTS_TASKS = re.compile(r"\b(create_task|ensure_future|gather|get_running_loop)\(")
RUNS_A_LOOP = re.compile(r"\b(run|run_until_complete|run_forever)\(")


def starts_tasks(source: str) -> bool:
    """Jupyter runs every cell in an event loop. Here only a cell that needs one pays for it."""
    return bool(STARTS_TASKS.search(source)) and not RUNS_A_LOOP.search(source)


class Capture:
    """Gathers outputs, with what child processes and C code write to descriptors 1 and 2."""

    def __init__(self, limits: Limits) -> None:
        self.outputs = Outputs(limits)
        self.pid = os.getpid()
        self._limits = limits
        self._spools: dict[int, int] = {}

    def take_over_descriptors(self) -> None:
        self.pid = os.getpid()
        for descriptor in STREAMS:
            with tempfile.TemporaryFile("a+b") as spool:
                self._spools[descriptor] = os.dup(spool.fileno())
                os.dup2(spool.fileno(), descriptor)

    def drain(self) -> None:
        for descriptor, spool in self._spools.items():
            if written := os.pread(spool, self._limits.output_characters + 1, 0):
                os.ftruncate(spool, 0)
                os.lseek(spool, 0, os.SEEK_SET)
                self.outputs.write(STREAMS[descriptor], written.decode(errors="replace"))

    def take(self) -> list[Output]:
        self.drain()
        return self.outputs.take()

    def show(self, kind: str, data: dict[str, Any], metadata: dict[str, Any] | None) -> None:
        self.drain()
        data = {
            mime: base64.b64encode(content).decode() if isinstance(content, bytes) else content
            for mime, content in data.items()
        }
        self.outputs.add({"output_type": kind, "data": data, "metadata": metadata or {}})


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, capture: Capture, descriptor: int) -> None:
        self._capture = capture
        self._descriptor = descriptor

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if os.getpid() == self._capture.pid:
            self._capture.outputs.write(STREAMS[self._descriptor], text)
        else:
            os.write(self._descriptor, text.encode(errors="replace"))
        return len(text)

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open: the cells that follow still print."""


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook has no prompt in its outputs."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.capture.show("execute_result", format_dict, md_dict)  # type: ignore[union-attr]


class Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        if not options.get("update"):
            self.shell.capture.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.capture.outputs.clear(wait=wait)


class NotebookShell(InteractiveShell):
    capture: Capture

    @classmethod
    def start(cls, limits: Limits) -> "NotebookShell":
        config = Config()
        config.HistoryManager.enabled = False  # Its saving thread would not survive a fork.
        config.InteractiveShell.update(xmode="Plain", colors="nocolor", separate_in="")
        shell = cls.instance(
            config=config, displayhook_class=ResultHook, display_pub_class=Publisher
        )
        shell.capture = Capture(limits)
        sys.stdout, sys.stderr = Stream(shell.capture, 1), Stream(shell.capture, 2)
        return shell

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        self.capture.drain()
        self.capture.outputs.add(
            {
                "output_type": "error",
                "ename": etype.__name__,
                "evalue": str(evalue),
                "traceback": stb,
            }
        )

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        return starts_tasks(raw_cell) or super().should_run_async(raw_cell, **options)

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        bash = shutil.which("bash")
        self.user_ns["_exit_code"] = subprocess.call(command, shell=True, executable=bash)
        self.capture.drain()

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen, and so no event loop to join."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")
