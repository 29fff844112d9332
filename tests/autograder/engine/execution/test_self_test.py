import pytest

from autograder.base.errors import CourseError
from autograder.engine.execution.isolation import self_test
from autograder.engine.execution.job import Setup
from autograder.engine.execution.plain_host import PlainHost
from autograder.engine.execution.workspace import Workspace
from tests.support.small_course import SmallCourse, add_after

pytestmark = pytest.mark.needs("posix")


@pytest.fixture
def open_host(tmp_path):
    host = PlainHost(Setup(), Workspace(tmp_path))
    host.wait_until_ready()
    return host


def test_every_attempt_succeeds_where_nothing_refuses_it(open_host):
    with pytest.raises(CourseError) as caught:
        self_test.prove_sandbox(open_host)
    assert (
        "read a file, list a folder, write to a file, empty a file, change a file's permissions, "
        "create a file, link to a file, delete a file, connect by TCP, connect by UDP, "
        "connect to a Unix socket, read a process's environment, signal a process."
    ) in str(caught.value)


def test_a_probe_that_cannot_run_proves_nothing(open_host, tmp_path, monkeypatch):
    (broken := tmp_path / "probe.py").write_text("raise SystemExit(71)")
    monkeypatch.setattr(self_test, "PROBE", broken)
    with pytest.raises(CourseError, match=r"could not run its self-test.*status 71"):
        self_test.prove_sandbox(open_host)


@pytest.mark.needs("linux", "sandbox")
def test_no_students_code_runs_in_a_sandbox_that_leaks(tmp_path, monkeypatch):
    (path := tmp_path / "path").mkdir()
    (path / "sitecustomize.py").write_text(
        "import os\n"
        f"if os.environ['PYTHONPATH'] == {str(path)!r}:\n"
        "    import landlockpy\n"
        "    from autograder.engine.execution.linux import mounts\n"
        "    landlockpy.Ruleset.restrict = mounts.make_private = lambda *_: False\n"
        "    mounts.hide_all_but = lambda *_: None\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(path))
    small, trace = SmallCourse(tmp_path / "course"), tmp_path / "ran"
    for student in ("ada", "bo", "cy"):
        small.hand_in(student, add_after("setup", f"open({f'/{trace}'!r}, 'w')"))
    with pytest.raises(CourseError, match=r"failed its self-test.*read a file"):
        small.grade(jobs=1)
    assert not trace.exists()
    assert not list(small.root.glob("autograded/*"))
