"""Measures a running notebook against the limits."""

import signal
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from autograder.engine.execution.job import MEGABYTE, Limits
from autograder.engine.execution.workspace import Workspace

CHECK_SECONDS = 0.2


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


def out_of_memory(limits: Limits) -> str:
    return f"ran out of memory (the limit is {limits.memory_mb} MB)"


def cause_of_death(exit_code: int) -> str:
    if exit_code >= 0:
        return f"ended the kernel (exit status {exit_code})"
    return f"crashed the kernel ({signal.strsignal(-exit_code)})"


def _own_memory(process: psutil.Process) -> int:
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.uss)


def _total(processes: Sequence[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total
