import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from autograder.desk.dealing import handle_of
from autograder.desk.handler import HEADERS
from autograder.feedback import write_feedback
from autograder.store.history import Entry
from tests.support.browser import browser_page, needs_browser
from tests.support.desk import ESSAY, NOTE, RUBRIC, TEST, questions, running_desk
from tests.support.graded_course import visible_text
from tests.support.unsafe_cells import unsafe_cells, unsafe_markup

pytestmark = needs_browser
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with browser_page("http://127.0.0.1:") as (page, requested):
        yield page.context, requested


@pytest.fixture
def visit(browser):
    """Opens a tab on a question, through a marker's link."""
    tabs, errors = [], []

    def visit(link, key, student=None):
        tabs.append(tab := browser[0].new_page())
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("dialog", lambda dialog: dialog.accept())
        query = {"cell": key} | ({"answer": handle_of(student)} if student else {})
        tab.goto(f"{link.replace('/home?', '/question?')}&{urlencode(query)}")
        tab.wait_for_selector(".answer, #end:not([hidden])")
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert errors == []


def enter(tab, keys):
    """Type, with a line end for Enter, and wait until the next answer or the end is shown."""
    shown = tab.query_selector(".answer")
    tab.keyboard.type(keys)
    shown.wait_for_element_state("hidden")
    tab.wait_for_selector(".answer, #end:not([hidden])")


def saved(tab):
    expect(tab.locator("#saving")).to_have_text("Saved")


def test_a_question_is_marked_by_keyboard_without_a_page_load(work, desk, visit):
    tab = visit(desk.link("ana", "hw"), ESSAY)
    tab.evaluate("window.isFirstLoad = true")
    expect(tab.locator(".reference")).to_contain_text("Extremes decide it.")
    expect(tab.locator("#card")).to_contain_text("The spread is")
    expect(tab.locator(".names")).to_be_hidden()
    tab.keyboard.type("n\n")
    expect(tab.locator(".names")).to_be_visible()
    expect(tab.locator("#complaint")).to_contain_text("Tick an item")

    enter(tab, "3\n")
    tab.keyboard.type("u")
    expect(tab.locator("#card")).to_contain_text("History: 2 changes")
    expect(tab.locator("#left")).to_have_text("0 of 6 marked")
    sorting = iter(["23cFrom $5 and $10 up.\n", "2cand $1\n\n"])
    for _ in range(5):
        assert tab.inner_text("#total") == "–"
        text = tab.inner_text(".answer")
        enter(tab, "a\n" if "outlier" in text else "0\n" if "idea" in text else next(sorting))
    expect(tab.locator("#end")).to_contain_text("Every answer is marked")
    assert tab.evaluate("window.isFirstLoad")
    scores = work.scores(ESSAY)
    assert {scores.pop("bo"), scores.pop("di")} == {0.5, 1}
    assert scores == {"ada": 3, "cy": 3, "ed": 0, "flo": 0}
    write_feedback(work.course, "hw")
    for student in ("bo", "di"):
        page = visible_text((work.root / f"feedback/{student}/hw/work.html").read_text("utf-8"))
        assert "Missed 2 points: Names outliers. — Look at the ends. ✓ Earned 1 point" in page
        assert "From $5 and $10 up." in page


def test_with_no_rubric_digits_give_points_and_a_second_opinion_goes_to_another(work, desk, visit):
    tab = visit(desk.link("ana", "hw"), NOTE, "ada")
    tab.keyboard.type("30\n")
    expect(tab.locator("#complaint")).to_contain_text("from 0 to 3")
    enter(tab, "2,5\n")
    asked = tab.inner_text(".answer")
    enter(tab, "1oToo harsh?\n")
    for _ in range(4):
        enter(tab, "s")
    expect(tab.locator("#end")).to_contain_text("4 skipped or not saved, 1 waiting for a second")
    assert [score for score in work.scores(NOTE).values() if score is not None] == [2.5]

    other = visit(desk.link("ben", "hw"), NOTE)
    while other.inner_text(".answer") != asked:
        enter(other, "3\n")
    expect(other.locator("#card")).to_contain_text("Too harsh? (They had in mind 1 point.)")
    enter(other, "2\n")
    saved(other)
    assert work.mark(asked.split()[-1].strip("."), NOTE).by == "ben"
    assert "Too harsh" not in (work.root / "records/hw/second-opinions.json").read_text()


def test_a_rubric_change_says_how_many_and_then_updates_them(work, desk, visit):
    for student, ticks in (("ada", slice(0, 2)), ("cy", slice(0, 1)), ("bo", slice(1, 2))):
        save = work.opened(student, ESSAY)
        save(Entry(tuple(save.ids[ticks])))
    tab = visit(desk.link("ana", "hw"), ESSAY, "di")
    tab.keyboard.type("r")
    expect(tab.locator("#editor")).to_be_visible()
    tab.locator("#editor [name=points]").first.fill("1,5")
    tab.locator("#editor [name=points]").last.fill("0.5")
    tab.keyboard.press("Tab")
    tab.keyboard.type("Is brief.\n")
    expect(tab.locator("#effects")).to_contain_text("“Names outliers.” changes. 2 answers have it.")
    assert work.scores(ESSAY)["ada"] == 3
    tab.keyboard.press("Enter")
    expect(tab.locator("#rubric")).to_contain_text("Is brief.")
    assert [work.scores(ESSAY)[student] for student in ("ada", "cy", "bo")] == [2.5, 1.5, 1]

    work.write_master(questions(RUBRIC.replace("(2) Names", "(1) Finds")))
    work.grade(sandbox=False)
    tab = visit(desk.link("ana", "hw"), ESSAY, "cy")
    expect(tab.locator("#card")).to_contain_text("marked before the rubric had “Is brief.”")
    tab.get_by_text("Review it").click()
    tab.get_by_text("Show what would change").click()
    tab.get_by_text("Make the change").click()
    expect(tab.locator("#total")).to_have_text("1")
    assert "Earned 1 point:** Finds outliers." in work.mark("cy", ESSAY).comment


def test_a_conflict_is_shown_and_never_overwritten(work, desk, visit):
    idle, ana, ben = (visit(desk.link(name, "hw"), NOTE, "ada") for name in ("ana", "ana", "ben"))
    expect(ben.locator("#card")).to_contain_text("ana has this answer open too")
    enter(ben, "1.5\n")
    saved(ben)
    enter(idle, "s")
    enter(ana, "2\n")
    ana.reload()
    for tab in (ana, idle):
        expect(tab.locator("#troubles")).to_contain_text("ben changed it meanwhile to 1.5 points")
    assert work.scores(NOTE)["ada"] == 1.5
    ana.wait_for_selector(".answer")
    ana.get_by_text("Use mine").click()
    expect(ana.locator("#card")).to_contain_text("2 changes, the last by ana")
    assert work.scores(NOTE)["ada"] == 2


def test_a_test_is_overridden_for_one_student_or_all_who_failed_alike(work, desk, visit):
    tab = visit(desk.link("ana", "hw"), TEST, "bo")
    tab.keyboard.type("1\n")
    expect(tab.locator("#complaint")).to_contain_text("Give a reason")
    tab.keyboard.type("The prompt was unclear.")
    tab.get_by_role("button", name="Include 1 with the same result").click()
    expect(tab.locator("#card")).to_contain_text("2 failed alike")
    tab.get_by_role("button", name="Save and go on").click()
    saved(tab)
    alone = visit(desk.link("ana", "hw"), TEST, "di")
    enter(alone, "2\n")
    saved(alone)
    assert [work.scores(TEST)[student] for student in ("bo", "di")] == [1, 2]
    write_feedback(work.course, "hw")
    assert "The prompt was unclear." in (work.root / "feedback/di/hw/work.html").read_text("utf-8")


def test_a_save_outlives_a_lost_connection_and_a_reload(work, desk, visit):
    tab = visit(desk.link("ana", "hw"), NOTE, "ada")
    tab.route("**/save?*", lambda route: route.abort())
    enter(tab, "2\n")
    tab.reload()
    expect(tab.locator("#troubles")).to_contain_text("1 change not saved yet")
    assert work.scores(NOTE)["ada"] is None
    tab.unroute("**/save?*")
    saved(tab)
    assert work.scores(NOTE)["ada"] == 2


@contextmanager
def course_mark(work, port):
    command = [sys.executable, "-m", "autograder", "mark", "hw", "--no-browser", f"--port={port}"]
    with subprocess.Popen(
        command,
        cwd=work.root,
        stdout=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process, next(line.split()[-1] for line in process.stdout if " is at " in line)
        finally:
            process.kill()


@pytest.mark.needs("posix")
def test_a_save_outlives_a_killed_server(work, visit):
    with course_mark(work, 0) as (process, link):
        sockets = psutil.Process(process.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
        tab = visit(link, NOTE, "ada")
    tab.keyboard.type("2\n")
    expect(tab.locator("#troubles")).to_contain_text("The desk cannot be reached")
    with course_mark(work, urlsplit(link).port) as (process, _):
        saved(tab)
        tab.wait_for_selector(".answer")
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().endswith("left to mark: 23.\nNext: course feedback hw\n")


@pytest.mark.parametrize("stripped", ["", "/user/me/proxy"])
def test_it_works_under_a_proxys_prefix(work, visit, stripped):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            assert self.path.startswith("/user/me/proxy/")
            port = re.search(r"\d+", self.path)[0]
            path = self.path.removeprefix(f"{stripped}/{port}") if stripped else self.path
            inner = HTTPConnection("127.0.0.1", int(port))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            inner.request(
                self.command, path, body or None, dict(self.headers) | {"Host": "hub.test"}
            )
            with inner.getresponse() as reply:
                self.send_response_only(reply.status)
                for header in reply.getheaders():
                    self.send_header(*header)
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(reply.read())
            inner.close()

        do_POST = do_GET

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy,
        running_desk(work.course, url="https://hub.test/user/me/proxy/{port}/") as desk,
    ):
        Thread(target=proxy.serve_forever, daemon=True).start()
        here = f"http://127.0.0.1:{proxy.server_port}"
        tab = visit(desk.link("ana", "hw").replace("https://hub.test", here), NOTE, "ada")
        enter(tab, "2\n")
        saved(tab)
        proxy.shutdown()
    assert work.scores(NOTE)["ada"] == 2


def test_no_text_runs_script_even_without_the_policy(work, desk, visit, browser, monkeypatch):
    monkeypatch.delitem(HEADERS, "Content-Security-Policy")
    bait = f"{desk.url}/fetched-for-a-student"
    markup = "\n\n".join(unsafe_markup(bait))
    path = work.root / "autograded/ada/hw/work.ipynb"
    notebook = json.loads(path.read_bytes())
    notebook["cells"][6:6] = unsafe_cells(bait)
    path.write_text(json.dumps(notebook))
    work.opened("ada", ESSAY)(Entry(typed=1, text=markup))
    with work.course.gradebook() as gradebook:
        gradebook.update_or_create_student("ada", first_name=markup)
    tab = visit(desk.link("ana", "hw"), ESSAY, "ada")
    tab.keyboard.type("w")
    expect(tab.locator("#cells .marked")).to_be_visible()
    assert tab.evaluate("window.ran") is None
    for page in ("student?id=ada", "students?", f"answers?cell={ESSAY}"):
        tab.goto(f"{desk.url}/ana/{page}&assignment=hw")
        assert "window.ran" in tab.content() and tab.evaluate("window.ran") is None
    assert [url for url in browser[1] if "fetched-for" in url] == []
