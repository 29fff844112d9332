"""Measures a running notebook against the limits."""

import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from autograder.engine.execution.job import MEGABYTE, Limits
from autograder.engine.execution.workspace import Workspace
from autograder.engine.runners import cores

CHECK_SECONDS = 0.2
BUSY_PERCENT = 90


def overrun(processes: Sequence[psutil.Process], workspace: Workspace, limits: Limits) -> str:
    """Say which limit is exceeded, if any."""
    if len(processes) > limits.processes:
        return f"started more than {limits.processes} processes"
    # Resident size is quick to read but counts shared pages in every process that maps them.
    allowed = limits.memory_mb * MEGABYTE
    if (
        _total(processes, lambda process: process.memory_info().rss) > allowed
        and _total(processes, _own_memory) > allowed
    ):
        return out_of_memory(limits)
    if workspace.bytes_used() > limits.disk_mb * MEGABYTE:
        return f"wrote more than {limits.disk_mb} MB of files"
    return ""


def processor_seconds(processes: Sequence[psutil.Process]) -> float:
    return _total(processes, lambda process: sum(process.cpu_times()[:4]))


def threads_wanting_a_core(processes: Sequence[psutil.Process], *, has_computed: bool) -> float:
    """How many cores the processes would use on an idle machine. Zero means that they sleep."""
    if sys.platform != "linux":  # Only Linux says what each thread is doing.
        return has_computed and psutil.cpu_percent() > BUSY_PERCENT

    def awake(process: psutil.Process) -> int:
        states = (psutil.Process(thread.id).status() for thread in process.threads())
        return sum(state in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for state in states)

    return min(_total(processes, awake), cores())


def out_of_memory(limits: Limits) -> str:
    return f"ran out of memory (the limit is {limits.memory_mb} MB)"


def cause_of_death(exit_code: int) -> str:
    if exit_code >= 0:
        return f"ended the kernel (exit status {exit_code})"
    return f"crashed the kernel ({signal.strsignal(-exit_code)})"


def _own_memory(process: psutil.Process) -> int:
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.uss)


def _total(
    processes: Sequence[psutil.Process], measure: Callable[[psutil.Process], float]
) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total
