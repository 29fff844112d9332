"""Has a sandbox try, on decoys made for the purpose, what it must refuse to a student."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.engine.execution.kernels import STARTUP_SECONDS, Host

PROBE = Path(__file__).with_name("probe.py")
POLL_SECONDS = 0.002
LONGEST_SOCKET_FOLDER = 80
WAY_OUT = "No student's code has run in it. See docs/isolation.md, under The self-test."


def prove_sandbox(host: Host) -> None:
    """Raise unless the probe, started just as a kernel is, ran to its end and reached nothing."""
    host.workspace.reset({}, {})
    report = host.workspace.scratch / "report"
    deadline = time.monotonic() + STARTUP_SECONDS
    with _decoys() as decoys:
        source = PROBE.read_text(encoding="utf-8")
        command = [sys.executable, "-P", "-c", source, str(report), *decoys]
        host.start(command, host.workspace.environment())
        try:
            while not (report.exists() or (ending := host.ending())):
                if time.monotonic() > deadline:
                    ending = "did not finish"
                    break
                time.sleep(POLL_SECONDS)
        finally:
            host.stop()
    if not report.exists():
        raise CourseError(f"The sandbox could not run its self-test, which {ending}. {WAY_OUT}")
    if allowed := report.read_text(encoding="utf-8"):
        raise CourseError(
            f"The sandbox failed its self-test. Code in it could reach outside to: {allowed}. "
            f"{WAY_OUT}"
        )


@contextmanager
def _decoys() -> Iterator[list[str]]:
    """Give the probe's arguments: a folder, two ports that listen, and an idle process."""
    with ExitStack() as stack:
        parent = "/tmp" if len(tempfile.gettempdir()) > LONGEST_SOCKET_FOLDER else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent))).resolve()
        (folder / "file").write_text("decoy", encoding="utf-8")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        stack.enter_context(socket.create_server(str(folder / "socket"), family=socket.AF_UNIX))
        idle = [sys.executable, "-IS", "-c", "import sys; sys.stdin.read()"]
        bystander = stack.enter_context(subprocess.Popen(idle, stdin=subprocess.PIPE))
        stack.callback(bystander.kill)
        yield [*map(str, (folder, tcp.getsockname()[1], udp.getsockname()[1], bystander.pid))]
