import shutil
import subprocess

import pytest
import requests
from bs4 import BeautifulSoup

from autograder.base.errors import CourseError
from autograder.desk.dealing import handle_of
from autograder.desk.server import Place, Server
from autograder.store.groups import Group, write_groups
from autograder.store.history import Entry, now
from autograder.store.opinions import Request, ask_for_opinion
from autograder.store.standing import tally
from autograder.store.standings import load_standings
from tests.support.desk import NOTE, Visitor, running_desk
from tests.support.graded_course import visible_text
from tests.support.marked_class import results_of


def fields_of(reply, button):
    form = (
        BeautifulSoup(reply.text, "html.parser").find("button", string=button).find_parent("form")
    )
    return {box["name"]: box.get("value", "") for box in form("input")}


def test_each_marker_needs_their_own_token_and_the_desks_own_name_and_page(desk):
    ana, stranger = Visitor(desk), requests.Session()
    stranger.trust_env = False
    assert "token" not in ana.home.url
    once = desk.link("ben", "hw", works_once=True)
    assert stranger.get(once, allow_redirects=False).status_code == 302
    stranger.cookies.clear()
    refused = [
        stranger.get(desk.url),
        stranger.get(once),
        stranger.get(ana.home.url),
        stranger.get(desk.link("ana", "hw").replace("/ana/", "/ben/")),
        stranger.get(desk.link("dropped", "hw")),
        stranger.get(desk.link("ana", "hw"), headers={"Host": "elsewhere.test"}),
        ana.form("student", {"desk": "", "points": "1"}, id="gus"),
        ana.form("student", {"desk": Visitor(desk, "ben").token, "points": "1"}, id="gus"),
    ]
    assert [reply.status_code for reply in refused] == [403] * len(refused)


def test_it_listens_beyond_this_machine_only_with_tls_and_finds_a_free_port(work, desk):
    with pytest.raises(CourseError, match="only with TLS"):
        Server(work.course, ["ana"], Place("elsewhere.test"))
    with running_desk(work.course, port=int(desk.url.rpartition(":")[2])) as second:
        assert second.url.startswith("http://127.0.0.1:") and second.url != desk.url
        assert second.door.token("ana") == desk.door.token("ana")


@pytest.mark.skipif(not shutil.which("openssl"), reason="There is no openssl on PATH.")
def test_it_serves_tls(work, tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=desk"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    with running_desk(work.course, certificate=tmp_path / "cert", key=tmp_path / "key") as desk:
        ana = Visitor(desk, verify=str(tmp_path / "cert"))
    assert ana.home.url.startswith("https://") and [c.secure for c in ana.cookies] == [True]


def test_home_has_the_exports_figures_and_finds_a_student(work, desk):
    ana = Visitor(desk)
    assert tally(load_standings(work.course, "hw")) == "6 unmarked, 1 held"
    assert "24 answers left to mark. 6 unmarked 1 held" in visible_text(ana.home.text)
    assert "Ada Ñandú ada unmarked 2 / 10" in visible_text(
        ana.page("students", find="nandu, A").text
    )
    assert "1 student found" in ana.page("students", find="FLO").text
    assert ana.page("student", id="nobody").status_code == 404


def test_held_work_is_shown_and_given_a_score_once(work, desk):
    ana = Visitor(desk)
    page = ana.page("student", id="gus")
    assert 'It begins: {"cells": [' in visible_text(page.text)
    fields = fields_of(page, "Give the score")
    for points, status in (("30", 422), ("many", 422), ("2,5", 200), ("4", 422)):
        assert ana.form("student", fields | {"points": points}, id="gus").status_code == status
    assert work.standing("gus").score == 2.5


def test_a_groups_work_is_marked_once_and_found_through_any_member(work, desk):
    with work.course.gradebook() as gradebook:
        gradebook.add_student("zoe")
    write_groups(work.course, "hw", [Group("Red", ["ada", "zoe"], "ada")])
    ana = Visitor(desk)
    assert "24 answers left to mark. 7 unmarked" in visible_text(ana.home.text)
    page = ana.page("student", id="zoe").text
    assert handle_of("ada") in page and "Note of ada." in page


def test_a_second_opinion_on_a_mark_is_settled_by_confirming_it_or_letting_it_stand(work, desk):
    for student in ("ada", "bo"):
        work.opened(student, NOTE)(Entry(typed=1))
        ask_for_opinion(work.course, "hw", NOTE, [student], Request("ben", now(), "Sure?"))
    ana = Visitor(desk)
    ana.form("home", fields_of(ana.home, "Let it stand"))
    assert "Open 1 answer" in ana.page("home").text
    ana.page("question", cell=NOTE)
    work.opened("bo", NOTE)(Entry(typed=1))
    waiting = ana.call("open", NOTE, {"hand": {"tab": "1"}}).json()["progress"]["waiting"]
    assert waiting == ["cy", "di", "ed", "flo"]
    assert tally(load_standings(work.course, "hw")) == "6 unmarked, 1 held"


def test_a_doubt_is_accepted_and_reopened(work, desk):
    with work.course.gradebook() as gradebook:
        gradebook.find_grade("note", "work", "hw", "bo").manual_score = 30
        gradebook.db.commit()
    ana = Visitor(desk)
    home = ana.form("home", fields_of(ana.home, "Let it stand"))
    assert work.standing("bo").status == "unmarked"
    ana.form("home", fields_of(home, "Reopen") | {"reopen": "yes"})
    assert work.standing("bo").status == "provisional"


@pytest.mark.needs("posix")
def test_only_files_that_were_handed_in_are_served_and_only_to_be_saved(work, desk):
    (work.root / "submitted/gus/hw/page.html").write_text("<b>Mine</b>")
    (work.root / "submitted/gus/hw/link").symlink_to(work.root / "nbgrader_config.py")
    ana = Visitor(desk)
    reply = ana.page("file", id="gus", name="page.html")
    assert reply.text == "<b>Mine</b>" and "attachment" in reply.headers["Content-Disposition"]
    for student, name in (
        ("gus", "link"),
        ("gus", "../../ada/hw/work.ipynb"),
        ("../source", "few.txt"),
    ):
        assert ana.page("file", id=student, name=name).status_code == 404


def test_work_that_stock_nbgrader_graded_is_marked(graded, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    graded.hand_in("bo", essay="First.")
    with running_desk(graded.course) as desk:
        ana = Visitor(desk, assignment="ps1")
        for essay, conflicts in (("Second.", 1), (None, 0)):
            card = ana.call("open", "p1/essay", {"hand": {"tab": "1"}}).json()["card"]
            if essay:
                graded.hand_in("bo", essay=essay)
            ((student, version),) = card["versions"]
            edit = {"student": student, "version": version, "seen": {}, "wanted": {"typed": 2}}
            reply = ana.call("save", "p1/essay", {"edits": [edit]})
            assert len(reply.json()["conflicts"]) == conflicts
    assert "Second." in card["html"] and results_of(graded)["bo"].score == 7


def test_a_malformed_request_gets_its_cause(desk):
    ana = Visitor(desk)
    assert "Expected `array`" in ana.call("save", NOTE, {"edits": 1}).json()["error"]
    assert "no question" in ana.call("open", "work/none", {"hand": {"tab": "1"}}).json()["error"]
