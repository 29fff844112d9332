"""Runs a cell that has hidden lines, so that the kernel which goes on sees only released text.

The kernel runs the visible opening, and a throw-away copy of it runs the rest.
"""

from collections.abc import Callable
from dataclasses import replace

from autograder.engine.execution.job import Step, StepResult
from autograder.engine.execution.kernels import Forkable, Kernel, KernelLost
from autograder.engine.execution.workspace import Workspace


class LostInRepeat(KernelLost):
    """The kernel died in visible lines that the copy had already run. That costs nothing."""


def run_hiding(
    step: Step, kernel: Kernel, workspace: Workspace, run: Callable[[Step], StepResult]
) -> StepResult:
    # With no cell to come and no file made so far, any trace would show as a changed file.
    is_needless = step.is_last and workspace.is_as_reset()
    if step.released is None or not isinstance(kernel, Forkable) or is_needless:
        return replace(run(step), is_exposed=True)
    opened = run(replace(step, source=step.opening, hidden_lines=(), part="opening"))
    if opened.failure or opened.accident:
        return opened

    workspace.settle()
    is_copied, files = kernel.fork(), workspace.fingerprint()
    rest = run(replace(step, part="rest"))
    is_sealed = is_copied and kernel.rejoin() and workspace.fingerprint() == files
    outputs, events = opened.outputs + rest.outputs, opened.events + rest.events
    result = replace(rest, outputs=outputs, events=events, is_exposed=not is_sealed)

    # What a visible line said in the copy could quote a hidden input, so the kernel says it again.
    if is_copied and (step.is_needed_later or (rest.has_visible_failure and is_sealed)):
        try:
            repeat = run(replace(step, source=step.released, hidden_lines=(), part="rest"))
        except KernelLost as lost:
            raise LostInRepeat from lost
        return replace(result, as_released=replace(repeat, parts=rest.parts), was_repeated=True)
    # A part counts as visible only if no hidden line ran before it.
    return replace(result, as_released=StepResult(parts=rest.parts))
