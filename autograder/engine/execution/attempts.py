"""Runs one notebook's cells, and starts again in a new kernel when a cell takes its own down."""

import math
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from autograder.engine.execution.hiding import LostInRepeat, run_hiding
from autograder.engine.execution.job import MEGABYTE, Limits, Step, StepResult
from autograder.engine.execution.kernels import Clock, Host, Kernel, KernelLost
from autograder.engine.execution.outputs import CUT_SHORT
from autograder.engine.execution.usage import out_of_memory
from autograder.notebook import syntax
from autograder.notes import Held

MUST_FAIL = "assert abs(3 - 5) == 1"
"""It fails in any language. A kernel that passes it cannot be believed about any test."""


class Attempts:
    def __init__(
        self, host: Host, limits: Limits, new_kernel: Callable[[], AbstractContextManager[Kernel]]
    ) -> None:
        self._host = host
        self._limits = limits
        self._new_kernel = new_kernel
        self._seconds_left = limits.notebook_seconds
        self._forks_output = 0

    def run(self, steps: list[Step]) -> list[StepResult]:
        tests = [index for index, step in enumerate(steps) if step.role == "test"]
        if not tests:
            return self._run_all(list(steps))
        after = tests[-1] + 1
        control = Step(MUST_FAIL, "test", steps[tests[-1]].timeout)
        results = self._run_all([*steps[:after], control, *steps[after:]])
        if not ((controlled := results.pop(after)).failure or controlled.accident):
            raise Held(kind="control_passed")
        return results

    def _run_all(self, steps: list[Step]) -> list[StepResult]:
        accidents: dict[int, StepResult] = {}
        while True:
            with self._new_kernel() as kernel:
                results: list[StepResult] = []
                try:
                    for index, step in enumerate(steps):
                        results.append(result := self._run_cell(kernel, step))
                        if result.accident and step.role == "test":
                            accidents.setdefault(index, result)
                            steps[index] = replace(step, source="")  # A replay need not wait.
                    return [accidents.get(index, result) for index, result in enumerate(results)]
                except LostInRepeat:
                    steps[index] = replace(step, released="")
                except KernelLost as lost:
                    accidents.setdefault(index, StepResult(accident=str(lost)))
                    steps[index] = _salvage(step)
                self._host.stop()

    def _run_cell(self, kernel: Kernel, step: Step) -> StepResult:
        run = partial(self._run_step, kernel)
        if not (step.hidden_lines and step.source):
            return run(step)
        result = run_hiding(step, kernel, self._host.workspace, run)
        self._forks_output += len(repr(result.outputs))  # The kernel cannot count it.
        is_within = self._forks_output <= self._limits.output_mb * MEGABYTE
        return result if is_within else replace(result, outputs=[CUT_SHORT])

    def _run_step(self, kernel: Kernel, step: Step) -> StepResult:
        if not step.source.strip():
            return StepResult()
        clock = Clock(self._host, min(step.timeout or math.inf, self._seconds_left))
        try:
            result = kernel.run(step, clock)
        finally:
            self._seconds_left -= clock.spent
            if self._seconds_left <= 0:
                raise Held(f"{self._limits.notebook_seconds:g}", "out_of_time")
        has_failed, root = result.failure and step.source != MUST_FAIL, self._host.workspace.root
        if has_failed and shutil.disk_usage(root).free < MEGABYTE:
            raise OSError(f"{root.parents[1]} is full, and an answer may have failed for that")
        if result.failure and result.failure.name == "MemoryError":
            # What it took is still held, and would starve the cells that follow.
            raise KernelLost(out_of_memory(self._limits))
        return result


def _salvage(step: Step) -> Step:
    """What to run in place of a fatal cell: its definitions and, if those were fatal, nothing."""
    visible = step.released if step.hidden_lines else step.source
    definitions = syntax.definitions_only(visible or "") if step.role != "test" else ""
    return replace(step, source="" if definitions == step.source else definitions, hidden_lines=())
