"""Runs a command as a user would, and measures it."""

import os
import subprocess
import sysconfig
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
}


@dataclass(frozen=True)
class Row:
    what: str
    ours: str
    peer: str
    result: str
    target: str = ""
    is_met: bool | None = None
    agrees: bool | None = None
    """Whether both sides gave the same answers, where there are any to compare."""

    def __str__(self) -> str:
        target = self.target + {True: ", met", False: ", **missed**", None: ""}[self.is_met]
        answers = {True: "agree", False: "**DIFFER**", None: ""}[self.agrees]
        return f"| {' | '.join([self.what, self.ours, self.peer, self.result, target, answers])} |"


def speed_up(
    what: str, ours: float, peer: str, theirs: float, target: float = 0, agrees: bool | None = None
) -> Row:
    ratio = theirs / ours
    goal, is_met = (f"{target:g}x", ratio >= target) if target else ("", None)
    return Row(
        what, f"{ours:.2f} s", f"{peer}: {theirs:.2f} s", f"{ratio:.1f}x", goal, is_met, agrees
    )


def output_of(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed in {folder}:\n{(done.stdout + done.stderr)[-2000:]}")
    return done.stdout


def seconds(folder: Path, *command: str | Path, repeats: int = 1) -> float:
    """The median wall-clock time of the whole command."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        output_of(folder, *command)
        times.append(time.perf_counter() - started)
    return sorted(times)[repeats // 2]


def peak_megabytes(folder: Path, *command: str) -> float:
    """The most resident memory that the command and all its processes had at once."""
    process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{command} failed in {folder}")
    return peak / 2**20
