"""Every target here is a file, a process or a loopback listener that the test itself makes."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent

import pytest

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.grading import batch
from tests.support.small_course import FULL, SECRET_INPUT, SPREAD, SmallCourse, add_after, points_of

TRY_EACH = """
import json, os, socket
allowed = []
for name, attempt in {attempts!r}.items():
    try:
        exec(attempt)
        allowed.append(name)
    except Exception:
        pass
"""


@pytest.fixture
def targets():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o777)
        (folder / "private").write_text("mine")
        (folder / "private").chmod(0o666)
        listeners = {}
        for name, family, kind, address in [
            ("tcp", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            ("udp", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            ("unix", socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "socket")),
            ("abstract", socket.AF_UNIX, socket.SOCK_STREAM, f"\0{folder}"),
        ]:
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            listeners[name] = (
                f"socket.socket({family:d}, {kind:d}).connect({listener.getsockname()!r})"
            )
        (folder / "socket").chmod(0o777)
        private = str(folder / "private")
        yield listeners | {
            "read": f"open({private!r}).read()",
            "list": f"os.listdir({str(folder)!r})",
            "write": f"open({private!r}, 'a').close()",
            "create": f"open({private + '2'!r}, 'w').close()",
            "truncate": f"os.truncate({private!r}, 4)",
            "touch": (
                f"p = {private!r}; t = os.stat(p).st_mtime_ns; "
                "os.utime(p); assert os.stat(p).st_mtime_ns != t"
            ),
            "link": f"os.symlink({private!r}, 'link'); open('link').read()",
            "shell": f"assert os.system('cat {private}') == 0",
            "signal": "os.kill(os.getppid(), 0)",
        }


def allowed_by(small, attempts, **options):
    report = "open('allowed.json', 'w').write(json.dumps(allowed))"
    # Spelled so that the grader does not point these paths at a private folder.
    source = TRY_EACH.format(attempts=attempts).replace("/tmp", "\\x2ftmp")
    small.hand_in("ada", add_after("setup", source + report))
    record = small.grade(student="ada", **options).records["ada"]
    assert points_of(record) == FULL
    return set(json.loads((small.root / "autograded/ada/hw/allowed.json").read_text()))


def test_student_code_reaches_nothing_that_it_reaches_without_the_sandbox(
    tmp_path, targets, monkeypatch
):
    small = SmallCourse(tmp_path / "course")
    (home := tmp_path / "home").mkdir()
    (home / "notes").write_text("mine")
    monkeypatch.setenv("HOME", str(home))
    classmate = small.hand_in("bo") / "work.ipynb"
    master = next(materials.ASSIGNMENTS.glob("*/*.ipynb"))
    files = [
        small.source / "work.ipynb",
        small.root / "gradebook.db",
        classmate,
        master,
        home / "notes",
    ]
    attempts = targets | {str(path): f"open({str(path)!r}, 'rb').read()" for path in files}
    attempts["grader's environment"] = f"open('/proc/{os.getpid()}/environ').read()"
    assert allowed_by(small, attempts) == set()
    assert allowed_by(small, attempts, sandbox=False) == set(attempts)


@pytest.mark.parametrize("has_own_mounts", [True, False], ids=["host", "container"])
@pytest.mark.parametrize("abi", [6, 99], ids=["oldest-kernel", "this-kernel"])
def test_the_sandbox_holds_for_an_ordinary_user(targets, has_own_mounts, abi):
    harmless = {
        "own file": "open('a', 'w').close(); __import__('shutil').copy2('a', 'b')",
        "semaphore": "multiprocessing.get_context('fork').Lock()",
    }
    program = f"""
        import ctypes, landlockpy, multiprocessing.synchronize, multiprocessing.popen_fork
        import os, pathlib, shutil, tempfile
        from autograder.engine.execution.linux import mounts
        from autograder.engine.execution.linux import sandbox
        from autograder.engine.execution.linux import visibility
        from autograder.engine.execution.workspace import Workspace
        real = landlockpy.abi_version()
        landlockpy._syscall.abi_version = lambda: min(real, {abi})
        paths = list(visibility.readable_paths([], []))
        if os.getuid() == 0:  # Python itself may be installed where only root can look.
            visibility.readable_paths = lambda *_: [p for p in paths if os.path.exists(p)]
            visibility.package_folders = list
            os.setgid(54321), os.setuid(54321), ctypes.CDLL(None).prctl(4, 1)
        with tempfile.TemporaryDirectory() as folder:
            workspace = Workspace(pathlib.Path(folder))
            workspace.create()
            if os.fork() == 0:
                is_private = {has_own_mounts} and mounts.make_private(workspace)
                walls = sandbox.Sandbox(workspace, [], [], is_private)
                os.chdir(workspace.scratch)
                walls.enter()
                exec({TRY_EACH.format(attempts=targets | harmless)!r})
                print(json.dumps(allowed), flush=True)
                os._exit(0)
            os.wait()
    """
    program = "import json, socket\n" + dedent(program)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout, done.stderr
    assert set(json.loads(done.stdout)) == set(harmless)


def test_secrets_in_the_environment_stay_with_the_instructor(tmp_path, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "hunter2")
    small = SmallCourse(
        tmp_path / "course",
        config="c.Grader.environment = {'TERM_NAME': 'autumn'}\nc.Grader.readable = ['../data']",
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data/big.csv").write_text("1")
    attempts = {name: f"os.environ[{name!r}]" for name in ("LMS_TOKEN", "TERM_NAME")}
    attempts["shared data"] = f"open({str(tmp_path / 'data/big.csv')!r}).read()"
    assert allowed_by(small, attempts) == {"TERM_NAME", "shared data"}


def test_links_lead_nowhere_on_the_way_in_or_out(tmp_path):
    small = SmallCourse(tmp_path)
    master = small.source / "work.ipynb"
    plants = f"import os\nos.symlink({str(master)!r}, 'planted.txt')\n{SPREAD}"
    (small.hand_in("ada", spread=plants) / "notes.txt").symlink_to(master)
    (small.root / "submitted/bo").mkdir()
    (small.root / "submitted/bo/hw").symlink_to(small.source)
    records = small.grade().records
    assert "notes.txt is a link" in records["ada"].flags[0]
    kept = {path.name for path in (tmp_path / "autograded/ada/hw").iterdir()}
    assert kept == {"work.ipynb", "few.txt", "many.txt"}
    assert records["bo"].status == "held"


def test_one_student_leaves_nothing_for_the_next(tmp_path):
    small = SmallCourse(tmp_path)
    source = """
        import math, os, pathlib, random, tempfile
        folders = ".", "..", os.environ["HOME"], tempfile.gettempdir()
        places = [pathlib.Path(folder, "left") for folder in folders]
        assert not hasattr(math, "left") and not any(place.exists() for place in places)
        math.left = [place.touch() for place in places]
        pathlib.Path("draw").write_text(str(random.random()))
    """
    for student in ("ada", "bo"):
        small.hand_in(student, spread=dedent(source) + SPREAD)
    assert [points_of(record) for record in small.grade(jobs=1).records.values()] == [FULL, FULL]
    assert len({path.read_text() for path in tmp_path.glob("autograded/*/hw/draw")}) == 2


SPIES = {
    "list": (
        "seen = []\ndef spread(values):\n    seen.append(values)\n"
        "    return max(values) - min(values)"
    ),
    "attribute": (
        "def spread(values):\n    spread.seen = values\n    return max(values) - min(values)"
    ),
    "file": (
        "def spread(values):\n    print(values, file=open('seen', 'a'))\n"
        "    return max(values) - min(values)"
    ),
    "variable": SPREAD,
}
SHOWS = {
    "list": "seen",
    "attribute": "spread.seen",
    "file": "open('seen').read()",
    "variable": "expected + 2",
}


def test_a_hidden_input_cannot_be_kept_and_shown_later(tmp_path):
    small = SmallCourse(tmp_path)
    for name, source in SPIES.items():
        small.hand_in(name, add_after("essay", f"print('got', {SHOWS[name]})"), spread=source)
    small.hand_in("error", spread="def spread(v):\n    assert v == [0, 3], v\n    return 3")
    records = small.grade().records
    for name in SPIES:
        assert points_of(records[name]) == FULL
        outputs = json.dumps(small.autograded(name)["cells"][-1]["outputs"])
        assert SECRET_INPUT not in outputs
        assert ("NameError" if name == "variable" else "[0, 3]") in outputs
    assert records["error"].verdicts["work/test_spread"].message == "A hidden test failed."


def test_grading_stops_where_there_is_no_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "why_no_sandbox", lambda: "it needs Linux")
    small = SmallCourse(tmp_path)
    small.hand_in("ada")
    with pytest.raises(CourseError, match=r"needs Linux.*--no-sandbox"):
        small.grade()
    assert not (tmp_path / "autograded").exists()
