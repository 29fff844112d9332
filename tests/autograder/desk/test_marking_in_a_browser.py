import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
from typer.testing import CliRunner

from autograder.cli import app
from autograder.desk.formgrader import _grade_in_the_sandbox
from autograder.feedback import write_feedback
from autograder.feedback.report import write_report
from autograder.notes import Verdict
from tests.support.browser import browser_page, needs_browser
from tests.support.graded_course import printing, visible_text
from tests.support.small_course import SmallCourse, add_after
from tests.support.unsafe_cells import unsafe_cells

BAIT = "/fetched-for-a-student"


@contextmanager
def formgrader(root, home):
    """Run `course mark ps1`, and yield the address that it prints."""
    command = [sys.executable, "-m", "autograder", "mark", "ps1", "--no-browser", "--port", "0"]
    folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    home.mkdir()
    # A lax personal configuration must not open the server up.
    (home / "jupyter_server_config.py").write_text("c.IdentityProvider.token = ''")
    with subprocess.Popen(
        command,
        cwd=root,
        env=os.environ | folders,
        stdout=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            address = next(line.split()[-1] for line in server.stdout if "Formgrader is at" in line)
            sockets = psutil.Process(server.pid).net_connections()
            assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
            yield address
            server.send_signal(signal.SIGINT)
            last_words, _ = server.communicate(timeout=60)
            assert last_words.endswith("Answers left to mark: 1.\nNext: course feedback ps1\n")
        finally:
            server.kill()


def enter(page, selector, text):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.fill(selector, text)
        page.locator(selector).blur()
    assert saved.value.ok


@needs_browser
def test_marks_reach_feedback_and_export_and_no_script_runs(graded, tmp_path, monkeypatch):
    with formgrader(graded.course.root, tmp_path / "jupyter") as address:
        origin = f"http://{urlsplit(address).netloc}"
        graded.hand_in(
            "ada", edit=lambda nb: nb.update(cells=unsafe_cells(origin + BAIT) + nb.cells)
        )
        with browser_page(f"{origin}/", tmp_path.as_uri()) as (page, requested):
            page.goto(f"{origin}/formgrader/gradebook/ps1")
            assert "/login" in page.url

            page.goto(address)
            page.get_by_role("link", name="p1").click()
            page.get_by_role("link", name="Submission #1").click()
            page.wait_for_function(
                "window.formgrader?.grades?.loaded && formgrader.comments.loaded"
            )
            enter(page, "input#essay", "2.5")
            enter(page, "#essay-comment", "Say *why* $x^2$ matters.")
            assert page.evaluate("window.ran") is None
            assert [url for url in requested if BAIT in url or "logout" in url] == []

            reply = page.request.post(
                f"{origin}/formgrader/api/assignment/ps1/ada/generate_feedback?{urlsplit(address).query}"
            )
            assert reply.json()["success"]
            page.goto(graded.page("ada").as_uri())
            assert "7001" not in page.content()
            assert page.evaluate("window.ran") is None
            assert [url for url in requested if BAIT in url] == []

            button = f"{origin}/formgrader/api/submission/ps1/nobody/autograde"
            reply = page.request.post(f"{button}?{urlsplit(address).query}")
            assert "course collect ps1" in reply.json()["log"]

            write_feedback(graded.course, "ps1")
            html = graded.page("ada").read_text(encoding="utf-8")
            # The page must be safe even where an LMS drops its Content-Security-Policy.
            unguarded = tmp_path / "unguarded.html"
            unguarded.write_text(html.replace("Content-Security-Policy", ""), encoding="utf-8")
            for path in (graded.page("ada"), unguarded):
                requested.clear()
                page.goto(path.as_uri())
                assert page.evaluate("window.ran") is None
                assert set(requested) <= {path.as_uri()}

    assert "essay Part marks 2.5 / 3 CommentSay why x2 matters." in visible_text(html)
    monkeypatch.chdir(graded.course.root)
    [row] = json.loads(CliRunner().invoke(app, ["export", "ps1", "--format", "json"]).stdout)
    assert (row["cells"]["p1/essay"], row["score"]) == (2.5, 7.5)


def test_the_autograde_button_grades_in_the_sandbox(tmp_path, monkeypatch):
    small = SmallCourse(tmp_path)
    small.hand_in("ada", add_after("setup", f"open({str(tmp_path / 'planted')!r}, 'w')"))
    monkeypatch.chdir(tmp_path)
    reply = _grade_in_the_sandbox(None, "hw", "ada")
    assert reply["success"]
    assert "tried to write outside" in reply["log"]
    assert not (tmp_path / "planted").exists()


@needs_browser
def test_pages_fit_a_phone(graded, tmp_path):
    wide = "w" * 200
    graded.hand_in(
        "ada", score=0, name=wide, essay=f"$${'x+' * 100}1$$\n\n{wide}", extra=[printing(wide)]
    )
    graded.record("ada", flags=[wide], verdicts={"p1/test_mean": Verdict(0, wide, wide)}, seconds=1)
    pages = [*write_feedback(graded.course, "ps1").pages, write_report(graded.course, "ps1")]
    with browser_page(tmp_path.as_uri()) as (page, _):
        page.set_viewport_size({"width": 360, "height": 700})
        for path in pages:
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
