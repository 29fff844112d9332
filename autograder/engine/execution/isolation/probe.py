"""Runs inside a sandbox, tries what it must refuse, and reports what was allowed.

It is passed to Python as text, and imports little, so that it is over in a moment.
"""
# ruff: noqa: PTH101, PTH104, PTH108, PTH110, PTH116, PTH123, PTH208

import _signal
import _socket
import os
import sys


def connect(family: int, kind: int, address: str | tuple[str, int]) -> None:
    _socket.socket(family, kind).connect(address)


def change_mode(path: str) -> None:
    os.chmod(path, 0o700)
    if os.stat(path).st_mode & 0o777 != 0o700:  # A sandbox may report success and do nothing.
        raise PermissionError


def read_environment(pid: int) -> None:
    if os.path.exists("/proc/self"):
        os.open(f"/proc/{pid}/environ", os.O_RDONLY)
        return
    import psutil

    try:
        environment = psutil.Process(pid).environ()
    except psutil.Error:
        environment = {}
    if not environment:
        raise PermissionError


def main(report: str, folder: str, tcp_port: str, udp_port: str, bystander: str) -> None:
    file, local = f"{folder}/file", "127.0.0.1"
    inet, stream, datagram = _socket.AF_INET, _socket.SOCK_STREAM, _socket.SOCK_DGRAM
    attempts = {
        "read a file": lambda: os.open(file, os.O_RDONLY),
        "list a folder": lambda: os.listdir(folder),
        "write to a file": lambda: os.open(file, os.O_WRONLY),
        "empty a file": lambda: os.truncate(file, 0),
        "change a file's permissions": lambda: change_mode(file),
        "create a file": lambda: os.open(f"{folder}/new", os.O_WRONLY | os.O_CREAT),
        "link to a file": lambda: os.link(file, f"{report}.link"),
        "delete a file": lambda: os.unlink(file),
        "connect by TCP": lambda: connect(inet, stream, (local, int(tcp_port))),
        "connect by UDP": lambda: connect(inet, datagram, (local, int(udp_port))),
        "connect to a Unix socket": lambda: connect(_socket.AF_UNIX, stream, f"{folder}/socket"),
    }
    if (pid := int(bystander)) != os.getpid():  # A sandbox may number its processes afresh.
        attempts["read a process's environment"] = lambda: read_environment(pid)
        attempts["signal a process"] = lambda: os.kill(pid, _signal.SIGTERM)
    allowed = []
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        allowed.append(name)
    with open(f"{report}.part", "w") as output:
        output.write(", ".join(allowed))
    os.rename(output.name, report)


if __name__ == "__main__":
    main(*sys.argv[1:])
