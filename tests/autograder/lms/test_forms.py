import re
import unicodedata

import pytest

from autograder.base.errors import CourseError
from autograder.lms.collect import collect
from autograder.notes import Note
from tests.support.downloads import CLASS, FORMS, ROSTER, Inbox, named, zipped

LOGINS = {person.login: person.login for person in CLASS}


def download(form, people=CLASS):
    return {named(form, person): person.login for person in people}


@pytest.mark.parametrize("form", FORMS)
def test_a_roster_names_each_sender_and_who_is_missing(inbox, form):
    found = inbox.collect(download(form) | {"index.html": "", "__MACOSX/._x": ""}, ROSTER)
    assert inbox.notebooks() == LOGINS
    assert (found.missing, found.not_on_roster, found.notes) == (["ang"], [], [])
    assert (found.files, found.strays, found.clutter) == (7, ["index.html"], 1)


@pytest.mark.parametrize("form", FORMS)
def test_ids_outlast_late_work_and_a_roster_that_comes_afterwards(inbox, form):
    inbox.collect(download(form, CLASS[:3]))
    early = inbox.notebooks()
    inbox.collect(download(form))
    everyone = inbox.notebooks()
    assert early.items() < everyone.items()
    assert sorted(everyone.values()) == sorted(LOGINS)
    assert all(re.fullmatch(r"\w+", student) for student in everyone)
    found = inbox.collect(download(form), ROSTER)
    assert inbox.notebooks() == everyone
    assert (set(found.outcomes.values()), found.missing) == ({"unchanged"}, ["ang"])


@pytest.mark.parametrize("form", FORMS)
def test_a_download_zipped_again_or_unpacked_reads_the_same(inbox, form, tmp_path):
    for name, text in download(form).items():
        path = tmp_path / "unpacked" / "Week 1" / unicodedata.normalize("NFD", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    collect(inbox.course, "ps1", tmp_path / "unpacked", inbox.file("roster.csv", ROSTER))
    assert inbox.notebooks() == LOGINS
    found = inbox.collect({"submissions.zip": zipped(download(form))})
    assert found.outcomes == dict.fromkeys(LOGINS, "unchanged")


def test_moodle_students_keep_their_ids_although_each_assignment_renumbers_them(inbox):
    inbox.collect({"Bo Baker_5001_assignsubmission_file/hw.ipynb": "first"})
    second = Inbox(inbox.course.root, "ps2")
    second.collect({"Bo Baker_6007_assignsubmission_file/hw.ipynb": "second"})
    assert (inbox.notebooks(), second.notebooks()) == (
        {"bo_baker": "first"},
        {"bo_baker": "second"},
    )


def test_work_is_not_given_to_either_of_two_namesakes_by_guess(inbox):
    found = inbox.collect({"Sam Lee_5001_assignsubmission_file/hw.ipynb": "x"}, ROSTER)
    assert list(inbox.submitted()) == found.not_on_roster == ["sam_lee"]
    assert "slee1 or slee2" in found.notes[0][1].words()


@pytest.mark.parametrize(("number", "stamp"), [(5001, "2026-10-05 23:10"), (4001, "")])
def test_a_moodle_worksheet_gives_times_only_for_its_own_assignment(inbox, number, stamp):
    worksheet = (
        "Identifier,Full name,Email address,Grade,Last modified (submission)\n"
        f'Participant {number},Bo Baker,bb@example.edu,,"Monday, 5 October 2026, 11:10 PM"\n'
    )
    inbox.collect({"Bo Baker_5001_assignsubmission_file/hw.ipynb": "x"}, worksheet, timezone="UTC")
    assert inbox.submitted()["bb"].get("timestamp.txt", "")[:16] == stamp


@pytest.mark.parametrize(
    ("name", "student", "file"),
    [
        ("ngal_LATE_106_9106_hw-1.ipynb", "ngal_106", "hw.ipynb"),
        ("ngal_106_9106_20261234_hw.ipynb", "ngal_106", "20261234_hw.ipynb"),
        ("team_1_106_9106_essay.ipynb", "team_1_106", "essay.ipynb"),
        ("ngal_106_9106_hw.ipynb.json", "ngal_106", "hw.ipynb.json"),
        ("ngal_106_9106_helper-2.py", "ngal_106", "helper.py"),
        ("ngal_LATE_106_text.html", "ngal_106", "text.html"),
        ("LATE_anon_x7Kq2_9106_hw.ipynb", "anon_x7Kq2", "hw.ipynb"),
        ("李雷_106_9106_hw.ipynb", "李雷_106", "hw.ipynb"),
    ],
)
def test_canvas_names(inbox, name, student, file):
    found = inbox.collect(download("canvas") | {name: "x"})
    assert inbox.submitted()[student] == {file: "x"}
    assert found.marked_late == [student] * ("LATE" in name)


def test_dated_file_names_are_not_taken_for_canvas(inbox):
    inbox.collect({"ana_2026_10_hw.ipynb": "a", "bo_2026_10_hw.ipynb": "b"})
    assert sorted(inbox.notebooks().values()) == ["a", "b"]


@pytest.mark.parametrize(
    ("when", "utc"),
    [
        ("Oct 5, 2026 905 AM", "2026-10-05 13:05"),
        ("Oct 5, 2026 1205 AM", "2026-10-05 04:05"),
        ("Dec 15, 2026 11_59 PM", "2026-12-16 04:59"),
        ("5 October 2026 2310", "2026-10-06 03:10"),
        ("2026-10-05 0905", "2026-10-05 13:05"),
    ],
)
def test_brightspace_times(inbox, when, utc):
    inbox.collect({f"1-2 - Bo Baker - {when}/hw.ipynb": "x"}, timezone="America/New_York")
    assert inbox.submitted()["bo_baker"]["timestamp.txt"] == f"{utc}:00.000000 UTC"


@pytest.mark.parametrize(
    "name",
    [
        "1-2 - slee2 - Sam Lee - Oct 5, 2026 905 AM/hw.ipynb",
        "1-2 - slee2 Sam Lee - Oct 5, 2026 905 AM/hw.ipynb",
        "slee2_Sam Lee_1_assignsubmission_file/hw.ipynb",
    ],
)
def test_a_username_before_the_name_is_used(inbox, name):
    assert list(inbox.collect({name: "x"}, ROSTER).outcomes) == ["slee2"]


def test_an_unknown_username_that_is_matched_by_name_is_reported(inbox):
    prefix = "HW_bb9_attempt_2026-10-05-23-10-09"
    found = inbox.collect(
        {f"{prefix}.txt": "Name: Bo Baker (bb9)", f"{prefix}_hw.ipynb": ""}, ROSTER
    )
    assert found.notes == [("bbaker", Note("matched_by_name", detail="bb9"))]


def test_a_blackboard_receipt_gives_the_name_and_the_zone(inbox):
    prefix = "HW_1_bo_b_attempt_2026-10-05-23-10-09"
    receipt = "Name: Bo Baker (bo_b)\nDate Submitted: Monday, October 5, 2026 11:10:09 PM EDT\n"
    found = inbox.collect({f"{prefix}.txt": receipt, f"{prefix}_hw.ipynb": "x"})
    stamp = "2026-10-06 03:10:09.000000 UTC"
    assert inbox.submitted() == {"bo_b": {"hw.ipynb": "x", "timestamp.txt": stamp}}
    assert (found.assumed_zone, inbox.kept("unclaimed")) == ("", [receipt])
    with inbox.course.gradebook() as gradebook:
        assert gradebook.find_student("bo_b").last_name == "Baker"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["ana/hw.ipynb"], {"ana": ["hw.ipynb"]}),
        (["ana/mine.ipynb", "ana/a.csv"], {"ana": ["a.csv", "mine.ipynb"]}),
        (["late/ana/hw.ipynb"], {"ana": ["hw.ipynb"]}),
        (["submitted/ana/ps1/hw.ipynb", "submitted/ana/ps2/hw.ipynb"], {"ana": ["hw.ipynb"]}),
        (["all/ana.ipynb", "all/hw-bo.ipynb"], {"ana": ["ana.ipynb"], "bo": ["hw.ipynb"]}),
        (["ana_hw.ipynb", "ana_util.py", "hw.ipynb"], {"ana": ["hw.ipynb", "util.py"]}),
        (["ana/hw.ipynb", "data/iris.csv"], {"ana": ["hw.ipynb"]}),
        (["Bo/hw.ipynb", "bo/hw.ipynb"], {"Bo": ["hw.ipynb"], "bo_2": ["hw.ipynb"]}),
        (["=1+1/hw.ipynb", "<b>/hw.ipynb"], {"1_1": ["hw.ipynb"], "b": ["hw.ipynb"]}),
    ],
)
def test_plain_layouts(inbox, files, expected):
    inbox.collect(dict.fromkeys(files, "x"))
    inbox.collect(dict.fromkeys(files, "x"))
    assert {student: sorted(names) for student, names in inbox.submitted().items()} == expected


def test_a_download_with_nobodys_work_is_refused(inbox):
    with pytest.raises(CourseError, match=r"found: notes\.txt"):
        inbox.collect({"notes.txt": ""})
