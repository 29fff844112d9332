"""A forked kernel's life: take a cell, run it, answer, until told to stop."""

import builtins
import getpass
import json
import os
import signal
import tempfile
from collections.abc import Coroutine
from contextlib import nullcontext
from os import _exit, getpid
from typing import Any, BinaryIO, NoReturn

from IPython.core.error import StdinNotImplementedError

from autograder.engine.execution.judge import Judge
from autograder.engine.execution.linux import figures, forking, system
from autograder.engine.execution.linux.shell import NotebookShell, starts_tasks

globals()["__builtins__"] = dict(vars(builtins))


def refuse_input(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError("Nobody is there to type while a notebook is graded.")


class ForkedKernel:
    def __init__(self, shell: NotebookShell, judge: Judge) -> None:
        self._shell = shell
        self._judge = judge
        self._is_running = False

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._become_fresh()
        forker, is_copy = forking.Forker(), False
        for line in requests:
            request = json.loads(line)
            if "fork" not in request:
                reply = self.answer(request)
            elif copy := forker.fork():
                continue  # The copy has answered this request and the next.
            else:
                reply = {"is_copy": (is_copy := copy == 0)}
                self._shell.capture.pid = getpid()
            if getpid() != self._shell.capture.pid:  # The cell's own fork has run off its end.
                _exit(0)
            replies.write(json.dumps({**reply, "token": request["token"]}).encode() + b"\n")
            replies.flush()
            if is_copy and "cell" in request:
                _exit(forking.FINISHED)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if "begin" in request:
            self._judge.begin(**request["begin"])
            return {}
        if "rejoin" in request:  # The copy has shown the figures and the output that were pending.
            with figures.undrawn():
                self._shell.events.trigger("post_execute")
            self._shell.capture.take()
            return {"is_alone": not forking.has_children()}
        if "cell" not in request:
            self._judge.flush_files()
            return {}
        cell = request["cell"]
        run = self._run_students if cell["role"] == "student" else self._run_own
        figures.stop_redrawing(self._shell.events.callbacks["post_execute"])
        try:
            self._is_running = True
            with nullcontext() if request.get("is_shown", True) else figures.undrawn():
                report = run(cell)
            self._is_running = False
        except KeyboardInterrupt:
            self._is_running = False
            report = {"failure": {"name": "KeyboardInterrupt"}}
        return {**report, "outputs": self._shell.capture.take()}

    def _run_students(self, cell: dict[str, Any]) -> dict[str, Any]:
        self._judge.before_students_cell(cell.get("seed", ""))
        result = self._shell.run_cell(cell["source"], store_history=True)
        report = self._judge.after_students_cell()
        if (error := result.error_before_exec or result.error_in_exec) is not None:
            is_memory = isinstance(error, MemoryError)
            report["failure"] = {"name": "MemoryError" if is_memory else type(error).__name__}
        return report

    def _run_own(self, cell: dict[str, Any]) -> dict[str, Any]:
        self._shell.events.trigger("pre_execute")
        running = self._judge.run_instructors_cell(**cell)
        report = self._shell.loop_runner(running) if _awaits(cell) else _finish(running)
        if cell.get("part") != "opening" or "failure" in report:
            self._shell.events.trigger("post_execute")
        return report

    def _interrupt(self, *_: object) -> None:
        if self._is_running:
            raise KeyboardInterrupt

    def _become_fresh(self) -> None:
        """Shed what a new interpreter would not share with the warm process."""
        signal.signal(signal.SIGINT, self._interrupt)
        system.adopt_orphans()
        tempfile.tempdir = None
        builtins.input = getpass.getpass = refuse_input
        self._shell.capture.take_over_descriptors()
        self._shell.user_ns["_dh"][:] = [os.getcwd()]  # noqa: PTH109


def _awaits(cell: dict[str, Any]) -> bool:
    return "await" in cell["source"] or "async " in cell["source"] or starts_tasks(cell["source"])


def _finish(running: Coroutine[Any, Any, dict[str, Any]]) -> dict[str, Any]:
    """Run a coroutine that never waits, without the cost of an event loop."""
    try:
        running.send(None)
    except StopIteration as finished:
        return finished.value
    raise RuntimeError("The cell waited without an event loop.")
