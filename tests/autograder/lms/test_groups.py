"""Work that is shared by a group, or that came in without a name."""

import csv
import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.base.errors import CourseError
from autograder.store.standing import distinct_work
from tests.support.downloads import Inbox, answered, as_if_graded
from tests.support.marked_class import results_of, run

TEAMS = (
    "id,name,lms id,Team\nal,Al Ash,1,Red\nbo,Bo Bay,2,red\ncy,Cy Cole,3,Blue\ndi,Di Dunn,4,Blue\n"
)
WORKSHEET = (
    "Identifier,Full name,Email address,Group,Grade,Maximum grade\n"
    "Participant 41,Al Ash,al@x.edu,Red,,10.00\nParticipant 42,Bo Bay,bo@x.edu,Red,,10.00\n"
    "Participant 43,Cy Cole,cy@x.edu,Blue,,10.00\nParticipant 44,Di Dunn,di@x.edu,Blue,,10.00\n"
)
RED = "Red_43_assignsubmission_file/p1.ipynb"


@pytest.fixture
def inbox(graded):
    return Inbox(graded.course.root)


def scores(graded):
    return {student: s.score for student, s in results_of(graded).items() if student != "ana"}


def filled(worksheet):
    Path("lms.csv").write_text(worksheet)
    rows = csv.DictReader(run("export", "ps1", "--fill", "lms.csv").stdout.splitlines())
    return [row["Grade"] for row in rows]


@pytest.mark.parametrize(
    "name",
    [
        "bo/p1.ipynb",
        "red_2_9001_p1.ipynb",
        "HW_Red_attempt_2026-10-05-23-10-09_p1.ipynb",
        "7-8 - Red - Bo Bay - Oct 5, 2026 905 AM/p1.ipynb",
    ],
)
def test_a_groups_work_is_graded_once_for_each_member(graded, inbox, name):
    found = inbox.collect({name: answered(graded, mean="ours")}, TEAMS)
    assert found.missing == ["cy", "di"] and len(found.outcomes) == 1
    as_if_graded(graded)
    assert scores(graded) == {"al": 8, "bo": 8, "cy": None, "di": None}
    assert sum(work.is_scored for work in distinct_work(results_of(graded).values())) == 2
    run("feedback", "ps1")
    assert all("work of your group, Red" in graded.page(s).read_text("utf-8") for s in ("al", "bo"))


def test_a_later_upload_by_another_member_replaces_the_groups_work(graded, inbox):
    inbox.collect({"bo/p1.ipynb": answered(graded, mean="first")}, TEAMS)
    assert inbox.collect({"al/p1.ipynb": answered(graded, mean="second")}).outcomes == {
        "bo": "replaced"
    }


def test_members_who_hand_in_different_work_raise_one_doubt(graded, inbox):
    versions = {"al": "one", "bo": "other", "cy": "same", "di": "same"}
    inbox.collect(
        {f"{s}/p1.ipynb": answered(graded, mean=text) for s, text in versions.items()}, TEAMS
    )
    as_if_graded(graded)
    assert [s.status for s in results_of(graded).values() if s.group] == ["provisional"] * 2 + [
        "graded"
    ] * 2
    run("review", "ps1", "--accept", "bo")
    assert results_of(graded)["al"].is_final and len(inbox.kept()) == 1


def test_work_that_is_put_in_another_members_folder_is_not_overlooked(graded, inbox):
    inbox.collect({"bo/p1.ipynb": "x"}, TEAMS)
    as_if_graded(graded)
    graded.hand_in("al")
    assert [results_of(graded)[s].status for s in ("al", "bo")] == ["provisional"] * 2


def test_the_work_stays_with_its_group_when_the_member_who_sent_it_leaves(inbox):
    inbox.collect({"bo/p1.ipynb": "Red's"}, TEAMS)
    found = inbox.collect({"cy/p1.ipynb": "Blue's"}, TEAMS.replace("2,red", "2,Blue"))
    work = {g.name: inbox.submitted()[g.holder]["p1.ipynb"] for g in found.groups}
    assert (work, found.notes) == ({"Red": "Red's", "Blue": "Blue's"}, [])


def test_a_students_id_is_not_taken_for_a_groups_name(inbox):
    found = inbox.collect({"2/p1.ipynb": "x"}, "id,group\n1,2\n2,1\n3,1\n")
    assert found.missing == ["1"]


def test_a_tutorial_group_is_no_team(graded, inbox):
    files = {f"{s}/p1.ipynb": answered(graded, mean=s) for s in ("al", "bo", "cy", "di")}
    found = inbox.collect(files, TEAMS)
    assert (len(found.outcomes), found.notes[0][1].kind) == (4, "groups_ignored")
    assert inbox.collect({"al/p1.ipynb": files["al/p1.ipynb"]}, TEAMS).groups == []
    assert len(inbox.collect(files, TEAMS, groups=True).groups) == 2
    assert list(inbox.submitted()) == ["al", "ana", "cy"]
    inbox.collect(files, groups=False)
    assert all(f'"{s}"' in inbox.submitted()[s]["p1.ipynb"] for s in ("al", "bo", "cy", "di"))


def test_a_large_group_is_no_team(graded, inbox):
    roster = "id,group\n" + "".join(f"s{number},Monday\n" for number in range(20))
    assert len(inbox.collect({"s1/p1.ipynb": "x"}, roster).missing) == 19


def test_a_score_an_extension_and_an_excusal_in_a_group(graded, inbox):
    inbox.collect(
        {"bo/p1.ipynb": "x", "bo/timestamp.txt": "2026-10-06 12:00 UTC", "cy/p1.ipynb": "y"}, TEAMS
    )
    as_if_graded(graded, "bo")
    run("due", "ps1", "2026-10-05", "--timezone", "UTC", "--penalty", 50)
    run("score", "ps1", "di", 3)
    assert scores(graded) == {"al": 4, "bo": 4, "cy": 3, "di": 3}
    run("extend", "ps1", "al", "--days", 1)
    run("excuse", "ps1", "bo")
    assert scores(graded) == {"al": 8, "bo": None, "cy": 3, "di": 3}


def test_a_moodle_groups_id_is_no_participants_number(graded, inbox):
    inbox.collect({RED: "x"}, WORKSHEET)
    as_if_graded(graded)
    assert filled(WORKSHEET) == ["8", "8", "", ""]
    assert "before this zip" in run("feedback", "ps1").output.splitlines()[-1]
    assert ZipFile("feedback/ps1.zip").namelist() == [
        "Al Ash_41_assignsubmission_file/p1.html",
        "ana/p1.html",
        "Bo Bay_42_assignsubmission_file/p1.html",
    ]


def test_groups_that_are_named_after_marking_keep_their_marks(graded, inbox):
    inbox.collect({RED: "x"})
    as_if_graded(graded)
    with pytest.raises(CourseError, match="--roster"):
        filled(WORKSHEET)
    inbox.collect({RED: "x"}, WORKSHEET)
    assert scores(graded) == {"al": 8, "bo": 8, "cy": None, "di": None}


@pytest.mark.parametrize(
    ("masked", "named"),
    [
        ("anon_aB3_9001_p1.ipynb", "baybo_2_9001_p1.ipynb"),
        (
            "Participant_42_assignsubmission_file/p1.ipynb",
            "Bo Bay_42_assignsubmission_file/p1.ipynb",
        ),
        (
            "Teilnehmerin_42_assignsubmission_file/p1.ipynb",
            "Bo Bay_42_assignsubmission_file/p1.ipynb",
        ),
    ],
)
def test_anonymous_marks_go_to_the_student_once_names_are_known(graded, inbox, masked, named):
    inbox.collect({masked: "x"}, "id,name,lms id\nbo,Bo Bay,2\n")
    as_if_graded(graded)
    for name in (named, masked, named):
        assert list(inbox.collect({name: "x"}).outcomes.values()) == ["unchanged"]
        assert scores(graded) == {"bo": 8}
    term = json.loads(run("export", "--format", "json").stdout)
    assert [row["student"] for row in term] == ["ana", "bo"]


def test_the_test_student_is_no_student(inbox):
    gradebook = (
        'Student,ID,SIS Login ID,Section\n"Bay, Bo",2,bo,A\n'
        f'"Estudiante, de prueba",9,{"a1" * 20},A\n'
    )
    names = [
        "baybo_2_9001_p1.ipynb",
        "estudiantedeprueba_9_9002_p1.ipynb",
        "studenttest_8_9003_p1.ipynb",
    ]
    found = inbox.collect(dict.fromkeys(names, "x"), gradebook)
    assert (list(found.outcomes), found.missing, found.strays) == (["bo"], [], names[1:])


def test_a_later_namesake_takes_over_nobodys_marks(graded, inbox):
    inbox.collect({"sam1/p1.ipynb": "x"}, "name,email\nSam Lee,sam1@x.edu\n")
    as_if_graded(graded)
    inbox.collect({"sam2/p1.ipynb": "y"}, "name,email\nSam Lee,sam2@x.edu\n")
    assert scores(graded) == {"sam1": 8, "sam2": None}
    assert results_of(graded)["sam1"].email == "sam1@x.edu"


def test_where_usernames_match_another_username_is_another_person(inbox):
    inbox.collect({"slee1/p1.ipynb": "x"}, "id,name\nslee1,Sam Lee\nbo,Bo Bay\n")
    inbox.collect({"slee2/p1.ipynb": "y"}, "username,name\nslee2,Sam Lee\nbo,Bo Bay\n")
    assert [inbox.submitted()[s]["p1.ipynb"] for s in ("slee1", "slee2")] == ["x", "y"]
