"""What the two runners have in common, as seen from the grader."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import psutil

from autograder.engine.execution.job import Event, Failure, PartResult, Step, StepResult
from autograder.engine.execution.usage import (
    CHECK_SECONDS,
    processor_seconds,
    threads_wanting_a_core,
)
from autograder.engine.execution.workspace import Workspace

GRACE_SECONDS = 1.5
"""How long an interrupted cell has to stop before its kernel is ended."""
STARTUP_SECONDS = 120
LEAST_SHARE = 0.02
"""Of the time that passes, this much always counts, so that every cell ends at last."""


class KernelLost(Exception):
    """The kernel is gone. The message says what the cell did, as in "crashed the kernel"."""


class Host(Protocol):
    """Starts a kernel's process, and ends it with all that it started."""

    workspace: Workspace

    def start(self, command: Sequence[str], environment: dict[str, str]) -> None: ...

    def interrupt(self) -> None: ...

    def processes(self) -> list[psutil.Process]:
        """The kernel and all that it has started."""

    def ending(self) -> str:
        """Why the process has ended or must end; empty while all is well."""

    def stop(self) -> None: ...


class Kernel(Protocol):
    def run(self, step: Step, clock: "Clock") -> StepResult: ...

    def finish(self) -> None: ...


@runtime_checkable
class Forkable(Protocol):
    def fork(self) -> bool:
        """Have a throw-away copy run the next step. False if none can be made just now."""

    def rejoin(self) -> bool:
        """Return to the kernel itself. False if the copy has left a process behind."""


@dataclass
class Clock:
    """Interrupts a cell when its time is up, and gives it up if that does not stop it.

    Computing and sleeping both count. Waiting for a core, or for the disk, does not.
    """

    host: Host
    seconds: float
    has_run_out: bool = False
    spent: float = 0.0

    def __post_init__(self) -> None:
        self._allowed = self.seconds
        self._read_at = time.monotonic()
        self._computed: float | None = None

    @property
    def accident(self) -> str:
        return f"ran past {self.seconds:.4g} s" if self.has_run_out else ""

    def check(self) -> float:
        """Return the seconds until the next check is due."""
        if (passed := time.monotonic() - self._read_at) < CHECK_SECONDS:
            return CHECK_SECONDS - passed
        self._read_at += passed
        self.spent += self._share_of(passed)
        if self.spent >= self._allowed:
            if self.has_run_out:
                raise KernelLost(self.accident)
            self.has_run_out = True
            self._allowed = self.spent + GRACE_SECONDS
            self.host.interrupt()
        return CHECK_SECONDS

    def _share_of(self, passed: float) -> float:
        processes = self.host.processes()
        before, self._computed = self._computed, processor_seconds(processes)
        if before is None:  # Most cells end sooner, and are spared the cost of a first reading.
            return 0.0
        computed = self._computed - before
        if threads := threads_wanting_a_core(processes, has_computed=computed > 0):
            return min(passed, max(computed / threads, LEAST_SHARE * passed))
        return min(passed, 2 * CHECK_SECONDS)  # Beyond that, the grader itself was held up.


def cell_request(step: Step) -> dict[str, Any]:
    fields = ("source", "role", "hidden_lines", "protected_names", "private_names")
    return {name: getattr(step, name) for name in (*fields, "part", "opening_lines", "seed")}


def read_report(report: dict[str, Any], accident: str) -> StepResult:
    """Turn the judge's report into a result. It comes from beside untrusted code."""
    try:
        outputs = [dict(output) for output in report.get("outputs", [])]
        if (failure := _read_failure(report.get("failure"))) and report.get("traceback"):
            error = {"ename": failure.name, "evalue": failure.message}
            outputs.append({"output_type": "error", **error, "traceback": report["traceback"]})
        value = None if report.get("value") is None else float(report["value"])
        events = [Event(str(k), str(d)[:300], int(n)) for k, d, n in report.get("notes", [])]
        parts = [
            PartResult(str(name), float(points), float(earned), _read_failure(fields))
            for name, points, earned, fields in report.get("parts", [])
        ]
    except (AttributeError, TypeError, ValueError) as error:
        raise KernelLost("garbled the kernel's answer") from error
    return StepResult(outputs, failure, value, accident, events, parts)


def _read_failure(fields: dict[str, Any] | None) -> Failure | None:
    if not fields:
        return None
    texts = {name: str(fields.get(name, "")) for name in ("name", "message", "line", "hint")}
    return Failure(**texts, is_hidden=bool(fields.get("is_hidden")))
