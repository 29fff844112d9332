"""Scores a test from what it did, and says why in words that give no hidden test away."""

import math
import re

from autograder.engine.execution.job import NOT_ANSWERED, Failure, PartResult, StepResult
from autograder.notebook.masters import MasterCell
from autograder.notes import Part, Verdict

HIDDEN_FAILED = "A hidden test failed."
FAILED = "A check failed."
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
LONGEST_LABEL = 160


def score_test(test: MasterCell, result: StepResult, shown: StepResult) -> Verdict:
    """`shown` is the same cell in a run whose messages the student may see."""
    if result.accident:
        return Verdict(
            0.0, f"The test was stopped: it {result.accident}.", result.accident.capitalize()
        )
    if result.failure:
        return Verdict(0.0, *_explain(result.failure, shown.failure))
    parts = tuple(_part(part, shown.parts) for part in result.parts)
    if result.value is None or result.value >= test.points:
        return Verdict(test.points, parts=parts)
    score = 0.0 if math.isnan(result.value) else max(result.value, 0.0)
    if lost := [(part.name, part.failure) for part in result.parts if part.failure]:
        message = "\n".join(f"{name}: {failure.hint or FAILED}" for name, failure in lost)
        return Verdict(score, message, _label(lost[0][1]), parts)
    return Verdict(score, f"The test gave {score:g} of {test.points:g} points.", "Partial credit")


def _part(part: PartResult, shown: list[PartResult]) -> Part:
    message = ""
    if part.failure:
        safe = next((other.failure for other in shown if other.name == part.name), None)
        is_visible = safe and not safe.is_hidden and not part.failure.is_hidden
        message = _explain(part.failure, safe)[0] if is_visible else part.failure.hint or FAILED
    return Part(part.name, part.points, part.earned, message)


def _explain(failure: Failure, shown: Failure | None) -> tuple[str, str]:
    """Return the student's message and the instructor's label."""
    if failure.is_unanswered:
        return NOT_ANSWERED, "Not answered"
    label = _label(failure)
    if not failure.is_hidden and shown and not shown.is_hidden:
        if shown.hint or shown.name == "AssertionError":
            return shown.message.strip() or f"This check failed: {shown.line}", label
        return f"{shown.name}: {shown.message}".removesuffix(": "), label
    if failure.is_hidden and failure.hint:
        return f"{HIDDEN_FAILED} {failure.hint}", label
    if failure.name != "AssertionError":
        return f"{HIDDEN_FAILED} Your code raised {failure.name}.", label
    return HIDDEN_FAILED, label


def _label(failure: Failure) -> str:
    if failure.hint or failure.name == "AssertionError":
        label = failure.hint or failure.line
    else:  # Students who failed alike with other numbers share a label.
        label = NUMBER.sub("#", f"{failure.name}: {failure.message}")
    return label.strip().partition("\n")[0][:LONGEST_LABEL] or failure.name
