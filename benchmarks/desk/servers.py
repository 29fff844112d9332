"""Starts the desk and Formgrader as their users do."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from threading import Thread

from benchmarks.commands.running import ENVIRONMENT
from benchmarks.desk.marked_class import ASSIGNMENT


def desk(folder: Path, *markers: str) -> AbstractContextManager[list[str]]:
    options = [f"--marker={name}" for name in markers]
    command = ["course", "mark", ASSIGNMENT, "--no-browser", "--port=0", *options]
    return _serving(folder, command, len(markers))


def formgrader(folder: Path) -> AbstractContextManager[list[str]]:
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=18888"]
    extension = "--ServerApp.jpserver_extensions=nbgrader.server_extensions.formgrader=True"
    exchange = f"--Exchange.root={folder / 'exchange'}"
    return _serving(folder, ["jupyter", "server", *options, extension, exchange], 1)


@contextmanager
def _serving(folder: Path, command: list[str], count: int) -> Iterator[list[str]]:
    """Give the first `count` links that the command prints."""
    own = {f"JUPYTER_{kind}_DIR": str(folder / ".jupyter") for kind in ("CONFIG", "RUNTIME")}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT | own, **output) as process:
        try:
            found = (re.search(r"http://127\S+token=\w+", line) for line in process.stdout)
            links = [match[0] for match in islice(filter(None, found), count)]
            if len(links) < count:
                raise RuntimeError(f"{command} printed no link in {folder}")
            Thread(target=process.stdout.read, daemon=True).start()  # A full pipe would stop it.
            yield links
        finally:
            process.kill()
