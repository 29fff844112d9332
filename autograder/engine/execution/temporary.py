"""Gives a notebook that writes to `/tmp` by name its own temporary folder instead.

The sandbox refuses the real one, which others share. Paths are rewritten only once that has
happened, because a test may use such a path as mere text.
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from autograder.engine.execution.job import Setup, Step, StepResult

TMP = re.compile(r"""(?<![\w./~-])/tmp(?:/[\w.-]*|(?![\w.-]))""")
REFUSAL = re.compile("Permission denied|Read-only file system|unable to open database|outside its")


def moved_if_refused(
    steps: Sequence[Step], results: Sequence[StepResult], setup: Setup, own_folder: str
) -> list[Step]:
    """The steps to run again, or the same ones if the shared folder was not the trouble."""
    is_named = setup.is_sandboxed and any(TMP.search(step.source) for step in steps)
    if not is_named or not REFUSAL.search(repr(results)):
        return list(steps)
    real = (*setup.secret, *setup.readable, sys.prefix, own_folder)

    def moved(match: re.Match[str]) -> str:
        rest = match[0].removeprefix("/tmp")
        is_real = rest.strip("/") and any(f"{path}/".startswith(f"{match[0]}/") for path in real)
        return match[0] if is_real else own_folder + rest

    return [replace(step, source=TMP.sub(moved, step.source)) for step in steps]
