"""Runs jobs, several at once, each in a workspace and a kernel of its own."""

import queue
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from autograder.base.errors import CourseError
from autograder.base.files import Files, overlay
from autograder.engine.execution.attempts import Attempts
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
from autograder.engine.execution.kernels import Kernel, KernelLost
from autograder.engine.execution.workspace import remove
from autograder.engine.runners import kernel_environment
from autograder.notes import Held


def why_no_sandbox() -> str:
    """Say why student code cannot be isolated on this machine; empty if it can."""
    if sys.platform == "linux":
        from autograder.engine.execution.linux.sandbox import why_unavailable

        return why_unavailable()
    if sys.platform != "darwin":
        return "it needs Linux or macOS (on Windows, grade in WSL)"
    # Apple does not document what a profile must allow, so only a trial can tell.
    trial = Job([Program("trial", [Step("pass", "student")], "python3")], {})
    try:
        with Executor(Setup(environment=kernel_environment("autograde")), 1) as executor:
            executor.run(trial)
    except (CourseError, Held, OSError) as error:
        return f"a trial of macOS's sandbox ended with {str(error)!r}"
    return ""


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
        if not any(step.source.strip() for program in job.programs for step in program.steps):
            blanks = [[StepResult() for _ in program.steps] for program in job.programs]
            return JobResult(blanks, job.files, frozenset(), 0.0)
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
        if not any(step.source.strip() for step in program.steps):
            host.workspace.reset(files, {})
            return [StepResult() for _ in program.steps]
        new_kernel = partial(self._kernel, host, program, files, job)
        return Attempts(host, self._setup.limits, new_kernel).run(program.steps)

    @cached_property
    def _places(self) -> dict[str, Any]:
        """What the judge needs to tell one path from another."""
        setup, home = self._setup, Path.home()
        readable = [*setup.readable, str(self._folder)]
        real = [Path(path).parts for path in (*readable, *setup.secret, sys.prefix, *sys.path)]
        shared_tmp = {parts[2] for parts in real if parts[:2] == ("/", "tmp") and parts[2:]}
        return {
            "readable": readable,
            "course": [p for p in setup.secret if Path(p) not in (home, home / ".local/share")],
            "shared_tmp": sorted(shared_tmp) if setup.is_sandboxed else None,
        }

    @contextmanager
    def _kernel(self, host: Any, program: Program, files: Files, job: Job) -> Iterator[Kernel]:
        host.workspace.reset(files, self._font_lists if self._setup.is_sandboxed else {})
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
            **self._places,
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
