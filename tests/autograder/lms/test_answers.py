"""What is in the notebooks decides which download and which attempt count."""

import json
import shutil

import pytest

from autograder.base.errors import CourseError
from tests.support.downloads import Inbox, answered, as_if_graded
from tests.support.marked_class import results_of
from tests.support.small_course import cell

FORMS = {
    "canvas": "baybo_2_900{n}_{file}",
    "blackboard": "HW_bo_attempt_2026-10-05-10-0{n}-00_{file}",
    "brightspace": "1-2 - Bo Bay - Oct 5, 2026 90{n} AM/{file}",
    "moodle": "Bo Bay_2_assignsubmission_file/{file}",
}
ROSTER = "id,name,lms id\nbo,Bo Bay,2\n"


@pytest.fixture
def inbox(graded):
    return Inbox(graded.course.root)


def other(answer="### BEGIN SOLUTION"):
    cells = [cell(answer, "mean", solution=True), cell("assert median([1]) == 1", "test", points=1)]
    return json.dumps({"cells": cells})


def send(inbox, form, *attempts, is_one_download=True):
    """Each attempt is a file's name and its text. Return the kinds of the notes."""
    files = [
        {FORMS[form].format(n=n, file=file): text} for n, (file, text) in enumerate(attempts, 1)
    ]
    downloads = [{k: v for each in files for k, v in each.items()}] if is_one_download else files
    for download in downloads * 2:
        found = inbox.collect(download, ROSTER)
    return [note.kind for _, note in found.notes]


def test_the_wrong_download_is_refused_before_it_changes_anything(graded, inbox):
    (source := graded.course.folder("source", "ps2")).mkdir()
    (source / "p1.ipynb").write_text(other())
    inbox.collect({"baybo_2_9001_p1.ipynb": answered(graded, mean="mine")})
    before = inbox.submitted()
    wrong = {"baybo_2_9501_p1.ipynb": other("mine"), "colecy_3_9502_p1.ipynb": other("hers")}
    with pytest.raises(CourseError, match="work for ps2, not for ps1"):
        inbox.collect(wrong | {"stray.txt": ""})
    assert (inbox.submitted(), inbox.kept("unclaimed")) == (before, [])
    assert "colecy_3" not in results_of(graded)
    assert inbox.collect(wrong, force=True).outcomes == {
        "baybo_2": "without answers",
        "colecy_3": "new",
    }


def test_one_students_wrong_notebook_stops_nobody(graded, inbox):
    foreign = other("mine").replace("mean", "q9")
    assert (
        len(inbox.collect({"bo/p1.ipynb": answered(graded), "cy/p1.ipynb": foreign}).outcomes) == 2
    )
    with pytest.raises(CourseError, match="another assignment"):
        inbox.collect({"di/p1.ipynb": foreign, "ed/p1.ipynb": foreign})


@pytest.mark.parametrize(
    ("form", "is_one_download"),
    [
        ("canvas", True),
        ("canvas", False),
        ("blackboard", True),
        ("brightspace", False),
        ("moodle", False),
    ],
)
def test_a_blank_last_attempt_displaces_nothing(graded, inbox, form, is_one_download):
    attempts = [("p1.ipynb", answered(graded, mean="mine")), ("p1.ipynb", answered(graded))]
    assert send(inbox, form, *attempts, is_one_download=is_one_download) == ["later_attempt_blank"]
    assert "mine" in inbox.submitted()["bo"]["p1.ipynb"]


@pytest.mark.parametrize("is_one_download", [True, False])
def test_a_second_notebook_joins_the_first(graded, inbox, is_one_download):
    (graded.course.folder("source", "ps1") / "p2.ipynb").write_text(other().replace("mean", "q2"))
    attempts = [("rain.csv", "1"), ("p1.ipynb", answered(graded, mean="mine"))]
    attempts.append(("p2.ipynb", other("mine too").replace("mean", "q2")))
    notes = send(inbox, "brightspace", *attempts, is_one_download=is_one_download)
    assert set(notes) == {"from_earlier_attempt"}
    assert sorted(inbox.submitted()["bo"]) == ["p1.ipynb", "p2.ipynb", "rain.csv", "timestamp.txt"]


@pytest.mark.parametrize(
    ("file", "answers", "kind"),
    [("p1.pdf", None, "later_files"), ("p1.ipynb", {"essay": "Only this."}, "fewer_answers")],
)
def test_what_is_passed_over_is_a_doubt_if_points_were_lost(graded, inbox, file, answers, kind):
    last = answered(graded, **answers) if answers else "print"
    assert send(inbox, "blackboard", ("p1.ipynb", answered(graded, mean="mine")), (file, last)) == [
        kind
    ]
    as_if_graded(graded)
    assert results_of(graded)["bo"].is_final
    with graded.course.gradebook() as gradebook:
        gradebook.find_grade("test_mean", "p1", "ps1", "bo").auto_score = 0
        gradebook.db.commit()
    assert [note.kind for note in results_of(graded)["bo"].weighing("doubt")] == [kind]


def test_a_blank_copy_is_known_without_the_released_notebook(graded, inbox):
    attempts = [("p1.ipynb", answered(graded, mean="mine")), ("p1-1.ipynb", answered(graded))]
    shutil.rmtree(graded.course.folder("release", "ps1"))
    assert send(inbox, "canvas", *attempts) == ["later_attempt_blank"]


def test_a_data_file_is_there_with_and_without_canvass_number(inbox):
    send(inbox, "canvas", ("p1-1.ipynb", "x"), ("rain-1.csv", "old"), ("rain-2.csv", "new"))
    expected = {"p1.ipynb": "x", "rain-1.csv": "old", "rain-2.csv": "new", "rain.csv": "new"}
    assert inbox.submitted()["bo"] == expected
