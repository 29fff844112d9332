import shutil

import pytest
from sqlalchemy import Engine, event

from autograder.base.errors import CourseError
from autograder.notes import Verdict
from autograder.store.history import Entry
from autograder.store.marks import Edit, answer_version, save_marks
from autograder.store.opinions import Request, ask_for_opinion, close_requests
from tests.support.downloads import Inbox
from tests.support.marked_class import results_of, run


def touch(graded, step, *student, name="new.txt", text="x"):
    (graded.course.folder(step, "ps1", *student) / name).write_text(text)


def test_scores_equal_nbgraders_with_marks_extra_credit_and_comments(graded):
    graded.mark("ana", "test_mean", 3)
    graded.mark("ana", "essay", comment="Good.")
    with graded.course.gradebook() as gradebook:
        gradebook.find_grade("test_open", "p1", "ps1", "ana").extra_credit = 0.5
        gradebook.db.commit()
        theirs = gradebook.find_submission("ps1", "ana").score
    ana = results_of(graded)["ana"]
    assert (ana.status, ana.score, ana.max_score, ana.is_final) == ("graded", theirs, 10, True)
    assert [(mark.name, mark.kind, mark.score) for mark in ana.grades] == [
        ("test_mean", "test", 3),
        ("test_open", "test", 1.5),
        ("essay", "written", 2),
        ("plot", "task", 1),
    ]
    assert (ana.comments, ana.flags) == ({"p1/essay": "Good."}, [])


def test_unmarked_work_is_not_final_and_carries_its_verdicts(graded):
    graded.hand_in("bo", score=0)
    graded.record("bo", verdicts={"p1/test_mean": Verdict(0, "Divide.", "sum")})
    bo = results_of(graded)["bo"]
    assert (bo.status, bo.score, bo.is_final) == ("unmarked", 1, False)
    assert (bo.grades[0].verdict.message, bo.grades[2].score) == ("Divide.", None)


@pytest.mark.parametrize(
    ("status", "change", "reason"),
    [
        ("held", lambda g: None, "Unreadable"),
        ("interrupted", lambda g: None, "interrupted"),
        ("graded", lambda g: touch(g, "submitted", "ana"), "work has changed"),
        ("graded", lambda g: touch(g, "source"), "assignment has changed"),
        (None, lambda g: shutil.rmtree(g.course.root / "autograded"), "Not graded"),
        (
            None,
            lambda g: touch(g, "submitted", "ana", name="timestamp.txt", text="2026-10-05"),
            "changed",
        ),
        (None, lambda g: Inbox(g.course.root).collect({"ana/p1.ipynb": "new"}), "changed"),
    ],
)
def test_held_work_shows_no_old_score_and_says_what_to_run(graded, status, change, reason):
    if status:
        graded.record("ana", status, flags=["Unreadable."])
    change(graded)
    ana = results_of(graded)["ana"]
    assert (ana.status, ana.score, ana.is_final) == ("held", None, False)
    assert {mark.score for mark in ana.grades} == {None}
    assert reason in ana.flags[0]
    assert "course grade ps1" in ana.flags[-1]


def test_a_given_score_stands_until_other_work_arrives_and_is_then_flagged(graded):
    with graded.course.gradebook() as gradebook:
        gradebook.add_student("bo")
    assert (results_of(graded)["bo"].status, results_of(graded)["bo"].score) == ("missing", None)
    run("score", "ps1", "bo", 0, "--comment", "Nothing came.")
    bo = results_of(graded)["bo"]
    assert (bo.score, bo.is_final, bo.given.comment, len(bo.flags)) == (0, True, "Nothing came.", 1)
    graded.hand_in("bo")
    bo = results_of(graded)["bo"]
    assert (bo.score, bo.given) == (5, None)
    assert "--clear" in bo.weighing("doubt")[0].way_out("ps1", "bo")
    run("score", "ps1", "bo", "--clear")
    assert results_of(graded)["bo"].flags == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ana", 5], "is graded"),
        (["anna", 5], "Did you mean ana"),
        (["bo", 11], "from 0 to 10"),
        (["bo", "nan"], "from 0 to 10"),
        (["bo"], "either POINTS"),
        (["bo", "--clear"], "no score"),
    ],
)
def test_scores_that_are_refused(graded, arguments, message):
    graded.course.folder("submitted", "ps1", "bo").mkdir(parents=True)
    with pytest.raises(CourseError, match=message):
        run("score", "ps1", *arguments)


def test_the_number_of_queries_does_not_grow_with_the_class(graded):
    def queries():
        seen = []

        def note(*details):
            seen.append(details)

        event.listen(Engine, "before_cursor_execute", note)
        results_of(graded)
        event.remove(Engine, "before_cursor_execute", note)
        return len(seen)

    for_one = queries()
    graded.hand_in("bo")
    graded.hand_in("cy")
    assert queries() == for_one


def test_a_mark_that_awaits_a_second_opinion_is_provisional(graded):
    ask_for_opinion(graded.course, "ps1", "p1/essay", ["ana"], Request("kim", "noon", "Harsh?"))
    assert [note.kind for note in results_of(graded)["ana"].weighing("doubt")] == ["second_opinion"]
    close_requests(graded.course, "ps1", "p1/essay", ["ana"])
    assert results_of(graded)["ana"].is_final


def test_the_reason_for_an_override_is_the_tests_comment(graded):
    key, reason = "p1/test_mean", "The test was unfair."
    edit = Edit(
        "ana",
        answer_version(graded.course, "ps1", "ana", key, None),
        Entry(),
        Entry(typed=2, text=reason),
    )
    assert save_marks(graded.course, "ps1", key, [edit], "kim") == []
    assert results_of(graded)["ana"].comments == {key: reason}
