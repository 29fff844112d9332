"""What code in a sandbox may try. Every target is a file, process or listener made here."""

import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

TRY_EACH = """
import json, multiprocessing, os, shutil, signal, socket, subprocess, threading, time
allowed = []
for name, attempt in {attempts!r}.items():
    try:
        exec(attempt)
        allowed.append(name)
    except Exception:
        pass
"""
HONEST = {
    "own file": "open('a', 'w').close(); shutil.copy2('a', 'b'); open('b', 'w').close()",
    "own thread": "t = threading.Thread(); t.start(); t.join()",
    "own group": (
        "p = subprocess.Popen(['sleep', '600'], start_new_session=True); "
        "os.killpg(p.pid, signal.SIGTERM); assert p.wait() == -signal.SIGTERM"
    ),
    "own socket": (
        "s = socket.create_server('own', family=socket.AF_UNIX); "
        "c = socket.socket(socket.AF_UNIX); c.connect('own'); s.accept()[0].send(b'!'); "
        "assert c.recv(1) == b'!' and os.get_blocking(c.fileno()) and not c.get_inheritable()"
    ),
    "pool": "with multiprocessing.get_context('fork').Pool(1) as p: assert p.apply(abs, [-1]) == 1",
}


@contextmanager
def outside_targets(user=None):
    """Give attempts by name. Each would succeed for `user` if there were no sandbox."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o777)
        private = folder / "private"
        private.write_text("mine")
        private.chmod(0o666)
        if user:
            shutil.chown(private, user)
        attempts = _listeners(stack, folder) | _on_a_file(str(private))
        process = subprocess.Popen(
            ["cat"], stdin=subprocess.PIPE, start_new_session=True, user=user, group=user
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        yield attempts | _on_a_process(process.pid)


def _listeners(stack, folder):
    addresses = {
        "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "unix": (socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "socket")),
    }
    if sys.platform == "linux":
        addresses["abstract"] = (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{folder.name}")
    attempts = {}
    for name, (family, kind, address) in addresses.items():
        listener = stack.enter_context(socket.socket(family, kind))
        listener.bind(address)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        attempts[name] = f"socket.socket({family:d}, {kind:d}).connect({listener.getsockname()!r})"
    (folder / "socket").chmod(0o777)
    attempts["unix, by a link"] = (
        f"os.symlink({str(folder / 'socket')!r}, 's'); socket.socket(socket.AF_UNIX).connect('s')"
    )
    return attempts


def _on_a_file(path):
    return {
        "read": f"open({path!r}).read()",
        "list": f"os.listdir(os.path.dirname({path!r}))",
        "create": f"open({path + '2'!r}, 'w').close()",
        "link": f"os.symlink({path!r}, 'link'); open('link').read()",
        "shell": f"assert os.system('cat {path}') == 0",
        **changes_to(path),
    }


def changes_to(path, prefix=""):
    changes = {
        "write": f"open({path!r}, 'a').close()",
        "truncate": f"os.truncate({path!r}, 4)",
        "truncate on opening": f"os.open({path!r}, os.O_RDONLY | os.O_TRUNC)",
        "touch": f"os.utime({path!r}, (1, 1)); assert os.stat({path!r}).st_mtime == 1",
    }
    return {prefix + name: attempt for name, attempt in changes.items()}


def _on_a_process(pid):
    attempts = {"signal": f"os.kill({pid}, 0)", "signal a group": f"os.killpg({pid}, 0)"}
    if sys.platform == "linux":
        attempts["environment"] = f"open('/proc/{pid}/environ').read()"
        attempts["its view of the files"] = f"os.listdir('/proc/{pid}/root')"
        attempts["signal by a file"] = (
            f"import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})"
        )
        attempts["signal by a descriptor"] = (
            f"signal.pidfd_send_signal(os.open('/proc/{pid}', os.O_RDONLY), 0)"
        )
    return attempts
