"""Runs jobs, several at once, and replays a notebook when a cell takes its kernel down."""

import math
import queue
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from autograder.base.files import Files, overlay
from autograder.engine.execution.hiding import LostInRepeat, run_hiding
from autograder.engine.execution.isolation.self_test import prove_sandbox
from autograder.engine.execution.job import (
    MEGABYTE,
    Job,
    JobResult,
    Program,
    Setup,
    Step,
    StepResult,
)
from autograder.engine.execution.kernels import Clock, Kernel, KernelLost
from autograder.engine.execution.temporary import moved_if_refused
from autograder.engine.execution.usage import out_of_memory
from autograder.engine.execution.workspace import remove
from autograder.notebook import syntax
from autograder.notes import Held


def why_no_sandbox() -> str:
    """Say why student code cannot be isolated on this machine; empty if it can."""
    if sys.platform == "linux":
        from autograder.engine.execution.linux.sandbox import why_unavailable
    elif sys.platform == "darwin":
        from autograder.engine.execution.isolation.seatbelt import why_unavailable
    else:
        return "it needs Linux or macOS (on Windows, grade in WSL)"
    return why_unavailable()


class Executor:
    """`run` may be called from as many threads as there are `workers`."""

    def __init__(self, setup: Setup, workers: int, *, can_fork: bool = True) -> None:
        self._setup = setup
        self._folder = Path(tempfile.mkdtemp(prefix="course-")).resolve()
        self._process = None
        self._hosts: list[Any]
        if sys.platform == "linux" and (can_fork or setup.is_sandboxed):
            from autograder.engine.execution.linux.client import start_warm_process

            self._process, self._hosts = start_warm_process(setup, self._folder, workers)
        else:
            from autograder.engine.execution.isolation.seatbelt import SeatbeltHost
            from autograder.engine.execution.plain_host import PlainHost
            from autograder.engine.execution.workspace import Workspace

            kind = SeatbeltHost if setup.is_sandboxed else PlainHost
            self._hosts = [kind(setup, Workspace(self._folder / str(n))) for n in range(workers)]
        self._unready = set(self._hosts)
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for host in self._hosts:
            self._idle.put(host)

    def __enter__(self) -> "Executor":
        return self

    def __exit__(self, *_: object) -> None:
        self.abandon()
        if self._process:
            if len(self._unready) == len(self._hosts):
                self._process.kill()  # It is still warming up, for nothing.
            self._process.wait()
        if self._folder.exists():
            remove(self._folder)

    def abandon(self) -> None:
        """End the running notebooks; their `run` calls raise."""
        for host in self._hosts:
            host.close()

    def run(self, job: Job) -> JobResult:
        host = self._idle.get()
        try:
            host.wait_until_ready()
            if host in self._unready and self._setup.is_sandboxed:
                prove_sandbox(host)
            self._unready.discard(host)
            started = time.monotonic()
            files, results, touched = job.files, [], set()
            for program in job.programs:
                results.append(self._run_notebook(host, program, files, job))
                touched |= host.workspace.touched() & job.files.keys()
                files = host.workspace.harvest(self._setup.limits.disk_mb * MEGABYTE)
                if program is not job.programs[-1]:  # One notebook's accident spares the next.
                    supplied = {name: job.files[name] for name in (*job.supplied, *job.kept)}
                    files = overlay(overlay(job.files, files), supplied)
            return JobResult(results, files, frozenset(touched), time.monotonic() - started)
        finally:
            self._idle.put(host)

    @cached_property
    def _font_lists(self) -> Files:
        """Without these, a notebook that imports matplotlib would spend seconds listing fonts."""
        home = Path.home()
        cache = ".matplotlib" if sys.platform == "darwin" else ".cache/matplotlib"
        paths = home.glob(f"{cache}/fontlist-*.json")
        return {path.relative_to(home).as_posix(): path.read_bytes() for path in paths}

    def _run_notebook(
        self, host: Any, program: Program, files: Files, job: Job
    ) -> list[StepResult]:
        steps = list(program.steps)
        accidents: dict[int, StepResult] = {}
        deadline = time.monotonic() + self._setup.limits.notebook_seconds
        while True:
            results: list[StepResult] = []
            host.workspace.reset(files, self._font_lists if self._setup.is_sandboxed else {})
            with self._kernel(host, program, job) as kernel:
                run = partial(self._run_step, host, kernel, deadline)
                try:
                    for index, step in enumerate(steps):
                        has_hidden = step.hidden_lines and step.source
                        results.append(
                            run_hiding(step, kernel, host.workspace, run)
                            if has_hidden
                            else run(step)
                        )
                        if results[-1].accident and step.role == "test":
                            accidents.setdefault(index, results[-1])
                            steps[index] = replace(step, source="")  # A replay need not wait.
                except KernelLost as lost:
                    host.stop()
                    index = len(results)
                    if isinstance(lost, LostInRepeat):
                        steps[index] = replace(steps[index], released="")
                    else:
                        accidents.setdefault(index, StepResult(accident=str(lost)))
                        steps[index] = _salvage(steps[index])
                    continue
            own_tmp = host.workspace.environment()["TMPDIR"]
            if (moved := moved_if_refused(steps, results, self._setup, own_tmp)) == steps:
                return [accidents.get(index, result) for index, result in enumerate(results)]
            steps = moved

    def _run_step(self, host: Any, kernel: Kernel, deadline: float, step: Step) -> StepResult:
        if not step.source.strip():
            return StepResult()
        limits = self._setup.limits
        remaining = deadline - time.monotonic()
        result = None
        if remaining > 0:
            result = kernel.run(step, Clock(host, min(step.timeout or math.inf, remaining)))
        if result is None or time.monotonic() > deadline:
            raise Held(f"{limits.notebook_seconds:g}", "out_of_time")
        if result.failure and shutil.disk_usage(self._folder).free < MEGABYTE:
            raise OSError(f"{self._folder.parent} is full, and an answer may have failed for that")
        if result.failure and result.failure.name == "MemoryError":
            # What it took is still held, and would starve the cells that follow.
            raise KernelLost(out_of_memory(limits))
        return result

    @contextmanager
    def _kernel(self, host: Any, program: Program, job: Job) -> Iterator[Kernel]:
        notebook = f"{program.name}.ipynb"
        environment = host.workspace.environment()
        environment["JPY_SESSION_NAME"] = str(host.workspace.notebook_folder / notebook)
        if not self._setup.is_sandboxed:  # Libraries find their caches, and nothing is hidden.
            del environment["HOME"]
        begin = {
            "scratch": str(host.workspace.scratch),
            "notebook": notebook,
            "supplied": job.supplied,
            "kept": job.kept,
            "readable": [*self._setup.readable, str(self._folder)],
            "may_change_folder": program.may_change_folder,
        }
        with ExitStack() as cleanup:
            cleanup.callback(host.stop)
            kernel: Kernel
            try:
                if program.kernel is None:
                    from autograder.engine.execution.linux.client import Fork

                    kernel = Fork(host, self._setup, environment, begin)
                else:
                    from autograder.engine.execution.jupyter import JupyterKernel

                    kernel = JupyterKernel(host, self._setup, program.kernel, environment, begin)
            except KernelLost as lost:
                raise Held(str(lost), "no_kernel") from None
            cleanup.callback(kernel.finish)
            yield kernel


def _salvage(step: Step) -> Step:
    """What to run in place of a fatal cell: its definitions and, if those were fatal, nothing."""
    visible = step.released if step.hidden_lines else step.source
    definitions = syntax.definitions_only(visible or "") if step.role != "test" else ""
    return replace(step, source="" if definitions == step.source else definitions, hidden_lines=())
