"""macOS's sandbox, against a stand-in. On a Mac, test_isolation.py meets the real one."""

import json
import sys
from types import SimpleNamespace

import pytest

from autograder.base.errors import CourseError
from autograder.engine.execution import executor
from autograder.engine.execution.isolation import seatbelt
from tests.support.attempts import TRY_EACH, outside_targets
from tests.support.small_course import FULL, SmallCourse, add_after, points_of

pytestmark = pytest.mark.needs("landlock 6")


@pytest.fixture
def small(tmp_path, monkeypatch, pytestconfig):
    stand_in = tmp_path / "sandbox-exec"
    script = pytestconfig.rootpath / "tests/support/sandbox_exec.py"
    stand_in.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P "{script}" "$@"\n')
    stand_in.chmod(0o755)
    monkeypatch.setattr(seatbelt, "SANDBOX_EXEC", stand_in)
    monkeypatch.setattr(executor, "sys", SimpleNamespace(**vars(sys) | {"platform": "darwin"}))
    config = "c.Grader.runner = 'jupyter'\nc.Grader.readable = ['..']"
    return SmallCourse(tmp_path / 'a "quoted" (name' / "course", config=config)


def test_a_notebook_is_graded_and_reaches_only_what_it_was_given(small):
    (data := small.root.parent / "data.csv").write_text("1")
    files = {"data": data, "master": small.source / "work.ipynb"}
    with outside_targets() as attempts:
        attempts |= {name: f"open({str(path)!r}).read()" for name, path in files.items()}
        source = TRY_EACH.format(attempts=attempts).replace("/tmp", "//tmp")
        small.hand_in("ada", add_after("setup", f"{source}json.dump(allowed, open('out', 'w'))"))
        assert points_of(small.grade().records["ada"]) == FULL
    assert json.loads((small.root / "autograded/ada/hw/out").read_text()) == ["data"]


def test_a_profile_too_tight_for_a_kernel_counts_as_no_sandbox(small, monkeypatch):
    """`course release` and `course demo` then go on without one."""
    monkeypatch.setattr(seatbelt, "PROFILE", seatbelt.PROFILE.replace("network-bind ", ""))
    assert "a trial of macOS's sandbox" in executor.why_no_sandbox()


@pytest.mark.parametrize(
    ("addition", "complaint"),
    [
        ("(allow file-read*)", "reach outside to: read a file, list a folder\\."),
        ("(allow signal)", "reach outside to: signal a process\\."),
        ("(allow file-raed*)", "could not run its self-test"),
    ],
)
def test_a_faulty_profile_stops_grading(small, monkeypatch, addition, complaint):
    monkeypatch.setattr(seatbelt, "PROFILE", seatbelt.PROFILE + addition)
    small.hand_in("ada")
    with pytest.raises(CourseError, match=complaint):
        small.grade()
