import errno
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest

from autograder.base.errors import CourseError
from autograder.store import recording
from autograder.store.standings import load_standings
from tests.support.small_course import FULL, NO_ABOVE, SPREAD, WRONG_ABOVE, SmallCourse


def standing(small):
    return {r.student: (r.status, r.score) for r in load_standings(small.course, "hw")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.needs("linux", "sandbox")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"], ids=["Ctrl-C", "kill"])
def test_a_stopped_run_keeps_whole_submissions_and_resumes(tmp_path, name):
    stop = signal.Signals[name]
    gate = tmp_path / "gate"
    gate.mkdir()
    small = SmallCourse(
        tmp_path / "course", config=f"c.Grader.readable = [{str(gate)!r}]\nc.Execute.timeout = None"
    )
    waits = f"import os, time\nwhile not os.path.isdir({str(gate / 'open')!r}): time.sleep(0.02)"
    small.hand_in("ada")
    small.hand_in("bo", spread=f"{waits}\n{SPREAD}")
    command = [sys.executable, "-m", "autograder", "grade", "hw", "--jobs", "2"]
    grader = subprocess.Popen(
        command,
        cwd=small.root,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    record = small.root / "records/hw/students/ada.json"
    wait_for(lambda: record.exists() and "graded" in record.read_text())
    with pytest.raises(CourseError, match="Another `course` command"):
        small.grade()

    family = psutil.Process(grader.pid).children(recursive=True)
    grader.send_signal(stop)
    assert grader.wait(60) != 0
    wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert standing(small) == {"ada": ("unmarked", FULL), "bo": ("held", None)}
    assert not (small.root / "autograded/bo").exists()

    (gate / "open").mkdir()
    assert list(small.grade().records) == ["bo"]
    assert standing(small)["bo"] == ("unmarked", FULL)


@pytest.mark.parametrize("failing", ["write_files", "write_record"])
def test_a_full_disk_leaves_the_old_grading_whole(tmp_path, monkeypatch, failing):
    small = SmallCourse(tmp_path)
    small.hand_in("ada")
    small.grade()
    before = small.autograded("ada")
    small.hand_in("ada", above=WRONG_ABOVE)

    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(recording, failing, disk_full)
        small.grade()
    assert small.autograded("ada") == before
    with small.course.gradebook() as gradebook:
        assert gradebook.find_submission("hw", "ada").score == FULL
    small.grade()
    assert standing(small) == {"ada": ("unmarked", NO_ABOVE)}


def test_a_failure_on_a_full_scratch_disk_is_held_and_then_retried(tmp_path, monkeypatch):
    small = SmallCourse(tmp_path)
    small.hand_in("ada")
    small.hand_in("bo", above=WRONG_ABOVE)
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: full)
        assert "is full" in small.grade().records["bo"].flags[0]
    assert standing(small) == {"ada": ("unmarked", FULL), "bo": ("held", None)}
    assert list(small.grade().records) == ["bo"]
    assert standing(small)["bo"] == ("unmarked", NO_ABOVE)


def test_a_busy_gradebook_stops_the_run_cleanly(tmp_path):
    url = f"sqlite:///{tmp_path}/gradebook.db?timeout=0.1"
    small = SmallCourse(tmp_path, config=f"c.CourseDirectory.db_url = {url!r}")
    small.hand_in("ada")
    small.grade()
    before = small.autograded("ada")
    small.hand_in("ada", above=WRONG_ABOVE)
    reader = sqlite3.connect(tmp_path / "gradebook.db")
    reader.execute("begin")
    reader.execute("select * from grade").fetchall()
    with pytest.raises(CourseError, match="locked"):
        small.grade()
    reader.close()
    assert small.autograded("ada") == before
    small.grade()
    assert standing(small) == {"ada": ("unmarked", NO_ABOVE)}
