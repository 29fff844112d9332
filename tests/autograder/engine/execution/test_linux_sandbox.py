"""The sandbox on each kind of Linux, for an ordinary user, with a real keeper but no notebook."""

import errno
import inspect
import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.attempts import HONEST, TRY_EACH, changes_to, outside_targets
from tests.support.other_linux import SYSTEMS, pretend

pytestmark = pytest.mark.needs("linux")
NOBODY = 54321

KEEP_ONE_KERNEL = """
import ctypes, encodings.unicode_escape, fcntl, json, os, pathlib, socket, sys, tempfile, types
import multiprocessing.pool, multiprocessing.popen_fork, multiprocessing.queues
import multiprocessing.synchronize
from autograder.engine.execution.job import Setup
from autograder.engine.execution.linux.client import KeeperHost
from autograder.engine.execution.linux.keeper import Keeper
from autograder.engine.execution.workspace import Workspace

if user:  # Python may be installed where only root can look, so all is imported by now.
    os.setgroups([]), os.setgid(user), os.setuid(user), ctypes.CDLL(None).prctl(4, 1)
pretend(*system)

def serve(requests, replies):
    exec(source, names := {})
    replies.write(json.dumps(names["allowed"]).encode() + b"\\n")
    replies.flush()

with tempfile.TemporaryDirectory() as folder:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
    setup, kernel = Setup(readable=(readable,)), types.SimpleNamespace(serve=serve)
    keeper = Keeper(setup, kernel, pathlib.Path(folder))
    if os.fork() == 0:
        ours.close()
        keeper.serve(theirs, 0)
    theirs.close()
    host = KeeperHost(ours, Workspace(pathlib.Path(folder, "0")))
    host.wait_until_ready()
    host.workspace.reset({}, {})
    channel, kernels_end = socket.socketpair()
    with kernels_end:
        host.start([], host.workspace.environment(), [kernels_end.fileno()])
    print(channel.makefile().readline())
    host.close()
    os.wait()
"""


def run_python(program):
    return subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)


@pytest.mark.parametrize("system", SYSTEMS)
def test_only_honest_work_is_allowed(system):
    user = NOBODY if os.getuid() == 0 else None
    with outside_targets(user) as attempts, tempfile.TemporaryDirectory(" x") as readable:
        Path(readable).chmod(0o777)
        (data := Path(readable, "data")).write_text("1, 2, 3")
        os.chown(data, user or -1, -1)
        honest = HONEST | {"read data": f"assert open({str(data)!r}).read() == '1, 2, 3'"}
        source = TRY_EACH.format(attempts=attempts | changes_to(str(data), "data: ") | honest)
        given = {"user": user, "system": system, "source": source, "readable": readable}
        done = run_python(
            f"{inspect.getsource(pretend)}\nglobals().update({given}){KEEP_ONE_KERNEL}"
        )
    assert done.stdout.strip(), done.stderr
    assert set(json.loads(done.stdout)) == set(honest)


def test_there_is_no_sandbox_without_landlock_or_namespaces():
    ask = "from autograder.engine.execution.executor import why_no_sandbox as w; print(w())"
    done = run_python(f"{inspect.getsource(pretend)}\npretend(0, False)\n{ask}")
    assert "neither Landlock nor user namespaces" in done.stdout


def filtered_call(number):
    return run_python(
        "import ctypes, resource\n"
        "from autograder.engine.execution.linux.system_calls import SystemCalls\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "SystemCalls(is_supervised=False).load()\n"
        f"ctypes.CDLL(None, use_errno=True).syscall({number}, 0, 0, 0, 0)\n"
        "print(ctypes.get_errno())"
    )


def test_a_call_in_another_convention_ends_the_process():
    x32_getpid = 0x40000000 | 39
    assert filtered_call(x32_getpid).returncode == -signal.SIGSYS


def test_a_call_newer_than_the_rules_does_not_exist():
    listns = 470
    assert int(filtered_call(listns).stdout) == errno.ENOSYS


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_every_rule_names_a_real_call_and_none_is_dropped(monkeypatch, machine):
    from seccompy.syscalls import AARCH64_SYSCALLS

    from autograder.engine.execution.linux.system_calls import ABSENT_ON_ARM, SystemCalls

    monkeypatch.setattr(platform, "machine", lambda: machine)
    calls = SystemCalls(is_supervised=True)
    for name in [name for name in dir(calls) if name.startswith("guard_")]:
        getattr(calls, name)()
    assert calls.program
    assert AARCH64_SYSCALLS.keys().isdisjoint(ABSENT_ON_ARM)
    with pytest.raises(ValueError, match="fchmodat3"):
        calls.answer("fchmodat3", errno.EPERM)
