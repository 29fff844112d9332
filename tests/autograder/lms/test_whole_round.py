"""From a download to grades and feedback, through the commands that an instructor types."""

import csv
import json
import zipfile
from pathlib import Path

import pytest
from nbgrader.auth import Authenticator
from nbgrader.exchange import default as exchange

from autograder.store.course import Course
from tests.support.downloads import CLASS, FORMS, ROSTER, named, zipped
from tests.support.marked_class import run
from tests.support.small_course import WRONG_SPREAD, SmallCourse

LMS_FILES = {
    "canvas": (
        "Student,ID,Section,hw (1)\nPoints Possible,,,20",
        '"{p.last}, {p.first}",{p.number},A,',
    ),
    "moodle": (
        "Identifier,Full name,Maximum grade,Grade",
        "Participant {p.number},{p.first} {p.last},20.00,",
    ),
    "blackboard": ("Last Name,Username,hw [Total Pts: 20 Score] |7", "{p.last},{p.login},"),
    "brightspace": ("Username,hw Points Grade <Numeric MaxPoints:20>", "#{p.login},"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_class_goes_through_the_whole_round(tmp_path, monkeypatch, form):
    small = SmallCourse(tmp_path)
    monkeypatch.chdir(tmp_path)
    right, wrong = json.dumps(small.notebook()), json.dumps(small.notebook(spread=WRONG_SPREAD))
    files = {
        named(form, CLASS[1], "work.zip"): zipped({"mine/final.ipynb": right}),
        named(form, CLASS[2], "work.ipynb"): wrong,
        named(form, CLASS[3], "work.ipynb"): right[:99],
    }
    Path("download.zip").write_bytes(zipped(files))
    Path("roster.csv").write_text(ROSTER, encoding="utf-8")
    assert (
        "Next: course grade hw"
        in run("collect", "hw", "download.zip", "--roster", "roster.csv").output
    )
    run("grade", "hw")
    with small.course.gradebook() as gradebook:
        gradebook.find_grade("essay", "work", "hw", "j_nunez").manual_score = 2
        gradebook.find_grade("essay", "work", "hw", "slee1").manual_score = 0
        gradebook.db.commit()

    rows = json.loads(run("export", "hw", "--format", "json").stdout)
    assert {row["student"]: (row["status"], row["score"]) for row in rows} == {
        **dict.fromkeys(["bbaker", "aoneil", "ang"], ("missing", None)),
        "j_nunez": ("graded", 9),
        "slee1": ("graded", 6),
        "slee2": ("held", None),
    }
    run("score", "hw", "slee2", 4, "--comment", "Scored from your printout.")
    run("feedback", "hw")
    with zipfile.ZipFile("feedback/hw.zip") as pages:
        name = "work.ipynb" if form == "canvas" else "work.html"
        page = pages.read(named("folders" if form == "files" else form, CLASS[3], name))
    assert b"Scored from your printout." in page
    if lms_file := LMS_FILES.get(form.split("_")[0]):
        lines = [lms_file[0], *(lms_file[1].format(p=person) for person in CLASS)]
        Path("lms.csv").write_text("\n".join(lines), encoding="utf-8")
        filled = run("export", "hw", "--fill", "lms.csv", "--scale").stdout.splitlines()
        grades = [row[-1] for row in csv.reader(filled[1:])]
        # Canvas's file has its row of maxima, and no row that stays as it was.
        assert grades == (
            ["20", "18", "12", "8"] if form == "canvas" else ["", "18", "12", "8", ""]
        )


def test_nbgraders_exchange_works_with_our_grade_and_feedback(tmp_path, monkeypatch):
    root, home, shared = (tmp_path / name for name in ("course", "home", "exchange"))
    for folder in (home, shared):
        folder.mkdir()
    settings = {"Exchange.root": shared, "Exchange.cache": tmp_path / "cache"}
    settings |= {"CourseDirectory.course_id": "stats"}
    small = SmallCourse(root, config="\n".join(f"c.{k} = {str(v)!r}" for k, v in settings.items()))

    def stock(step, folder):
        course = Course.open(root)
        course.directory.assignment_id = "hw"
        monkeypatch.chdir(folder)
        step(course.directory, Authenticator(), config=course.config).start()

    monkeypatch.chdir(root)
    run("due", "hw", "2020-01-01")
    run("release", "hw")
    stock(exchange.ExchangeReleaseAssignment, root)
    stock(exchange.ExchangeFetchAssignment, home)
    (home / "hw/work.ipynb").write_text(json.dumps(small.notebook(spread=WRONG_SPREAD)))
    stock(exchange.ExchangeSubmit, home)
    stock(exchange.ExchangeCollect, root)
    run("grade", "hw")
    run("feedback", "hw")
    (row,) = json.loads(run("export", "hw", "--format", "json").stdout)
    assert (row["status"], row["score"], row["late"]) == ("graded", 6, True)
    small.hand_in("a_mailed_in")
    run("grade", "hw")
    run("feedback", "hw")
    stock(exchange.ExchangeReleaseFeedback, root)
    assert len(list(shared.glob("stats/feedback/*.html"))) == 2
    stock(exchange.ExchangeFetchFeedback, home)
    (fetched,) = home.glob("hw/feedback/*/work.html")
    assert (
        fetched.read_bytes() == (root / "feedback" / row["student"] / "hw/work.html").read_bytes()
    )
