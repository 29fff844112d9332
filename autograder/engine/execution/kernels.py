"""What the two runners have in common, as seen from the grader."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from autograder.engine.execution.job import Failure, Step, StepResult
from autograder.engine.execution.workspace import Workspace
from autograder.notes import Note

GRACE_SECONDS = 1.5
"""How long an interrupted cell has to stop before its kernel is ended."""
STARTUP_SECONDS = 120


class KernelLost(Exception):
    """The kernel is gone. The message says what the cell did, as in "crashed the kernel"."""


class Host(Protocol):
    """Starts a kernel's process, and ends it with all that it started."""

    workspace: Workspace

    def start(self, command: Sequence[str], environment: dict[str, str]) -> None: ...

    def interrupt(self) -> None: ...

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
    """Interrupts a cell when its time is up, and gives it up if that does not stop it."""

    host: Host
    seconds: float
    has_run_out: bool = False

    def __post_init__(self) -> None:
        self._deadline = time.monotonic() + self.seconds

    @property
    def accident(self) -> str:
        return f"ran past {self.seconds:.4g} s" if self.has_run_out else ""

    def check(self) -> float:
        """Return the seconds until the next check is due."""
        if time.monotonic() >= self._deadline:
            if self.has_run_out:
                raise KernelLost(self.accident)
            self.has_run_out = True
            self._deadline = time.monotonic() + GRACE_SECONDS
            self.host.interrupt()
        return max(self._deadline - time.monotonic(), 0)


def cell_request(step: Step) -> dict[str, Any]:
    fields = ("source", "role", "hidden_lines", "protected_names", "private_names")
    return {name: getattr(step, name) for name in (*fields, "part", "opening_lines")}


def read_report(report: dict[str, Any], accident: str) -> StepResult:
    """Turn the judge's report into a result. It comes from beside untrusted code."""
    try:
        outputs = [dict(output) for output in report.get("outputs", [])]
        failure = None
        if fields := report.get("failure"):
            texts = {
                name: str(fields.get(name, "")) for name in ("name", "message", "line", "hint")
            }
            failure = Failure(**texts, is_hidden=bool(fields.get("is_hidden")))
            if trail := report.get("traceback"):
                error = {"ename": failure.name, "evalue": failure.message, "traceback": trail}
                outputs.append({"output_type": "error", **error})
        value = None if report.get("value") is None else float(report["value"])
        notes = [Note(kind, detail=str(detail)[:300]) for kind, detail in report.get("notes", [])]
    except (AttributeError, TypeError, ValueError) as error:
        raise KernelLost("garbled the kernel's answer") from error
    return StepResult(outputs, failure, value, accident, notes)
