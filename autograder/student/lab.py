"""Starts JupyterLab as a student should find it."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

SETTINGS = Path(__file__).with_name("jupyter")
"""Turns off nbgrader's tabs and menu, which are the instructor's, wherever it is installed."""


def open_lab(folder: Path, first: Path | None, options: Sequence[str]) -> int:
    """Run JupyterLab in `folder`, with the notebook `first` open, and return its exit code."""
    command = [sys.executable, "-m", "jupyterlab", *options]
    if first:
        address = quote(first.relative_to(folder).as_posix())
        command.append(f"--LabApp.default_url=/lab/tree/{address}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    _put_first("PATH", sysconfig.get_path("scripts"))  # For `course check` in its terminals.
    _put_first("JUPYTER_CONFIG_PATH", str(SETTINGS))
    os.chdir(folder)
    _compile_in_background()
    if os.name == "posix":
        # Started from a launcher, Jupyter would open login shells, which reset the PATH.
        shell = os.environ.get("SHELL") or "sh"
        os.execv(
            sys.executable, [*command, f"--ServerApp.terminado_settings=shell_command={shell}"]
        )
    return subprocess.call(command)


def _compile_in_background() -> None:
    """Compile the course's algorithms while the student reads, giving way to all else."""
    command = [sys.executable, "-P", "-m", "course_utils._precompile"]
    nothing = subprocess.DEVNULL
    process = psutil.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)
    with suppress(psutil.Error):
        process.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))


def _put_first(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))
