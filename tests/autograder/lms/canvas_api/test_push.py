import pytest
from typer.testing import CliRunner

from autograder.base.errors import CourseError
from autograder.cli import app, lms_canvas
from autograder.lms.canvas_api import transport
from tests.support.canvas import Fault
from tests.support.downloads import answered, as_if_graded
from tests.support.marked_class import results_of, run

LATE = "2026-10-06T09:00:00Z"


def pulled(graded, canvas, *users, time="2026-10-05T12:00:00Z"):
    for user in users:
        canvas.submit(user, time, p1_ipynb=answered(graded, mean=f"work of {user}"))
    run("pull", "ps1", "--canvas", canvas.url)
    as_if_graded(graded)


def push(*options, answer=None):
    return CliRunner().invoke(app, ["push", "ps1", *options], answer, catch_exceptions=False)


@pytest.mark.parametrize("status", [302, 201])
def test_final_scores_and_pages_go_once_and_only_after_a_yes(graded, canvas, status):
    canvas.confirms_with = status
    canvas.submit(1, p1_ipynb="a first try")
    pulled(graded, canvas, 1, 2)
    graded.record("cy", "held", flags=["Unreadable."])
    for answer in ("n\n", ""):
        output = push(answer=answer).output
        assert "bo: no grade -> 8, feedback" in output and "held (1): cy" in output
        assert canvas.changes() == []
    assert "read back for 1 student" in push(answer="y\n").output
    assert canvas.scores() == {"bo": 8, "cy": None, "di": None}
    assert canvas.feedback(1) == [(2, "p1.html", graded.page("bo").read_bytes())]
    canvas.requests.clear()
    assert "nothing to send" in push("--yes").output and canvas.changes() == []


def test_a_grade_that_was_set_in_canvas_stays(graded, canvas):
    pulled(graded, canvas, 1, 2, 3)
    canvas.grade_by_hand(1, 3)
    canvas.work[3].entered = 0  # By Canvas's policy for missing work, with no grader.
    assert "bo (3 there, 8 here)" in push("--yes").output
    canvas.grade_by_hand(2, None)
    for student in ("cy", "di"):
        graded.mark(student, "essay", 3)
    push("--yes")
    assert (canvas.scores(), canvas.feedback(1)) == ({"bo": 3, "cy": None, "di": 9}, [])
    push("--yes", "--overwrite", "bo")
    assert canvas.scores() == {"bo": 8, "cy": None, "di": 9}


def test_a_grade_that_is_set_while_we_wait_for_a_yes_stays(graded, canvas, monkeypatch):
    pulled(graded, canvas, 1, 2)
    monkeypatch.setattr(lms_canvas, "_is_confirmed", lambda _: not canvas.grade_by_hand(1, 3))
    assert push().exit_code == 1
    assert canvas.scores() == {"bo": 3, "cy": 8, "di": None}


def test_newer_work_gets_no_old_grade(graded, canvas):
    pulled(graded, canvas, 1)
    canvas.submit(1, p1_ipynb="again")
    assert "newer work" in push("--yes").output and canvas.changes() == []


@pytest.mark.parametrize(("ours", "score"), [(0, 6), (10, 7.2)])
def test_lateness_is_penalised_once(graded, canvas, ours, score):
    canvas.percent_a_day = 20
    run("due", "ps1", "--penalty", ours)
    pulled(graded, canvas, 1, 2, time=LATE)
    run("extend", "ps1", "cy", "--days", 1)
    for _ in range(2):
        assert push("--yes").exit_code == 0
        assert canvas.scores() == {"bo": score, "cy": 8, "di": None}
        run("pull", "ps1")
    assert len(canvas.feedback(1)) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Fault("PUT .*/2$", 500),
        Fault("PUT .*/2$", 502, is_after=True),
        Fault("PUT .*/2$", "hang", is_after=True),
        Fault("POST .*/2/comments", 503),
    ],
)
def test_a_push_resumes_after_a_failure(graded, canvas, monkeypatch, fault):
    pulled(graded, canvas, 1, 2, 3)
    canvas.faults = [fault]
    with monkeypatch.context() as patch, pytest.raises(CourseError, match="to go on"):
        patch.setattr(transport, "TIMEOUT_SECONDS", 2)
        push("--yes")
    assert push("--yes").exit_code == 0
    assert canvas.scores() == {"bo": 8, "cy": 8, "di": 8}
    assert [len(canvas.feedback(user)) for user in (1, 2, 3)] == [1, 1, 1]


def test_a_grade_whose_answer_was_lost_is_still_ours(graded, canvas):
    pulled(graded, canvas, 1)
    canvas.faults = [Fault("PUT", 502, is_after=True)]
    with pytest.raises(CourseError):
        push("--yes")
    graded.mark("bo", "essay", 3)
    push("--yes")
    assert canvas.scores()["bo"] == 9


def test_a_refusal_or_a_grade_that_does_not_stick_is_reported(graded, canvas):
    pulled(graded, canvas, 1, 2, 3)
    unchanged = f"{canvas.site}/api/v1/courses/1/assignments/7/submissions/2"
    canvas.faults = [Fault("PUT .*/1$", 400), Fault("PUT .*/2$", unchanged), Fault("PUT", 429, 2)]
    outcome = push("--yes")
    assert outcome.exit_code == 1 and canvas.scores()["di"] == 8
    assert "bo: Canvas refuses" in outcome.output
    assert "cy: Canvas shows no grade, not 8" in outcome.output


def test_a_group_is_graded_once_and_each_member_gets_a_page(graded, canvas):
    canvas.form_groups(Red=[1, 2], Blue=[3])
    pulled(graded, canvas, 2)
    assert list(graded.course.submissions("ps1")) == ["ana", "bo"]
    assert sum("download" in line for line, _ in canvas.requests) == 1
    canvas.grade_by_hand(2, 3)
    assert "whole group" in push("--yes").output and canvas.changes() == []
    assert push("--yes", "--overwrite", "cy").exit_code == 0
    assert canvas.scores() == {"bo": 8, "cy": 8, "di": None}
    assert canvas.feedback(2) == [(1, "p1.html", graded.page("cy").read_bytes())]


def test_an_excusal_goes_to_canvas_and_can_be_taken_back(graded, canvas):
    canvas.form_groups(Red=[1, 2])
    pulled(graded, canvas, 1)
    run("excuse", "ps1", "bo")
    assert push("--yes").exit_code == 0
    assert canvas.work[1].excused and canvas.scores()["cy"] == 8
    run("excuse", "ps1", "bo", "--clear")
    run("pull", "ps1")
    assert results_of(graded)["bo"].score == 8
    push("--yes")
    assert canvas.scores()["bo"] == 8


def test_canvas_must_take_points_and_have_our_maximum(graded, canvas):
    with pytest.raises(CourseError, match="has not been pulled"):
        push()
    pulled(graded, canvas, 1)
    canvas.assignment |= {"grading_type": "pass_fail", "points_possible": 100}
    with pytest.raises(CourseError, match="takes no number"):
        push("--yes")
    canvas.assignment["grading_type"] = "points"
    with pytest.raises(CourseError, match="--scale"):
        push("--yes")
    push("--yes", "--scale")
    assert canvas.scores()["bo"] == 80
