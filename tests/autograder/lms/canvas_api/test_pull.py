import logging
from pathlib import Path

import keyring
import pytest

from autograder.base.errors import CourseError
from autograder.engine.runners import kernel_environment
from autograder.lms.canvas_api import transport
from tests.support.canvas import TEST_STUDENT, TOKEN, Fault
from tests.support.downloads import Inbox, answered, as_if_graded
from tests.support.marked_class import results_of, run

LATE = "2026-10-07T09:00:00Z"


def pull(canvas):
    return run("pull", "ps1", "--canvas", canvas.url).output


def test_the_class_and_its_work_come_with_times_and_own_due_dates(graded, canvas):
    work = answered(graded, mean="mine")
    canvas.submit(1, LATE, p1_ipynb=work, rain_csv="1")
    canvas.submit(2, LATE, p1_ipynb=work)
    canvas.submit(TEST_STUDENT, p1_ipynb=work)
    canvas.work[2].due, canvas.work[3].excused = "2026-10-08T23:59:59Z", True
    assert "Collected 2 students" in pull(canvas)
    stamp = "2026-10-07 09:00:00.000000 UTC"
    files = Inbox(graded.course.root).submitted()
    assert files["bo"] == {"p1.ipynb": work, "rain.csv": "1", "timestamp.txt": stamp}
    as_if_graded(graded)
    run("due", "ps1", "--penalty", 10)
    results = results_of(graded)
    assert [(s.student, s.status, s.score) for s in results.values()][1:] == [
        ("bo", "graded", 6.4),
        ("cy", "graded", 8),
        ("di", "excused", None),
    ]
    assert canvas.changes() == []

    canvas.work[1].status, canvas.work[3].excused = "none", False
    assert "2 unchanged" in run("pull", "ps1").output
    assert (results_of(graded)["bo"].score, results_of(graded)["di"].status) == (8, "missing")


def test_a_blank_resubmission_displaces_nothing_and_typed_text_is_held(graded, canvas):
    canvas.submit(1, p1_ipynb=answered(graded, mean="mine"))
    canvas.submit(1, LATE, p1_ipynb=answered(graded))
    canvas.submit(2)
    assert "bo: A later attempt has no answers" in pull(canvas)
    files = Inbox(graded.course.root).submitted()
    assert "mine" in files["bo"]["p1.ipynb"] and files["cy"]["text.html"] == "typed"
    assert not results_of(graded)["bo"].lateness.is_late


def test_a_zip_and_a_pull_bring_the_same_work(graded, canvas):
    canvas.submit(1, LATE, p1_ipynb=(work := answered(graded, mean="mine")))
    Inbox(graded.course.root).collect({"doebo_LATE_1_9001_p1.ipynb": work})
    assert "1 unchanged" in pull(canvas)
    assert results_of(graded)["doebo_1"].lateness.seconds == 33 * 3600 + 1


def test_the_due_date_follows_canvas_until_the_instructor_sets_another(graded, canvas):
    pull(canvas)
    canvas.assignment["due_at"] = "2026-10-09T12:00:00Z"
    run("due", "ps1", "--timezone", "UTC")
    assert "due Fri 2026-10-09 12:00" in pull(canvas)
    run("due", "ps1", "2026-10-12")
    assert "Canvas has Fri 2026-10-09" in pull(canvas)


def test_where_only_sections_have_due_dates_the_first_is_the_classs(graded, canvas):
    canvas.assignment["due_at"], canvas.work[2].due = None, "2026-10-08T23:59:59Z"
    for user in (1, 2):
        canvas.submit(user, LATE, p1_ipynb="x")
    run("due", "ps1", "--timezone", "UTC")
    assert "due Mon 2026-10-05" in pull(canvas)
    assert [results_of(graded)[s].lateness.is_late for s in ("bo", "cy")] == [True, False]


def test_an_assignment_is_found_by_its_own_name_and_never_guessed(canvas):
    course = canvas.url.partition("/assignments")[0]
    canvas.assignment["name"] = "Homework 1"
    with pytest.raises(CourseError, match=r"(?s)assignments/7  Homework 1.*assignments/8  Quiz 1"):
        run("pull", "ps1", "--canvas", course)
    canvas.assignment["name"] = "PS 1"
    assert canvas.url in run("pull", "ps1", "--canvas", course).output


@pytest.mark.parametrize("effect", [429, 403, 502, "hang"])
def test_a_passing_fault_is_waited_out(graded, canvas, monkeypatch, effect):
    canvas.submit(3, p1_ipynb="x")
    canvas.faults = [Fault("submissions.*page=2", effect, 1 if effect == "hang" else 2)]
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 2)
    assert "1 new" in pull(canvas)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault("users", 429, 99), "asks too much"),
        (Fault("download", 500, 99), "fails"),
        (Fault("submissions", "hang", 99), "does not answer"),
        (Fault("users", 200), "does not answer as Canvas does"),
        (Fault("assignments/7", 404), "no such course"),
        (Fault("download", 200), "size"),
    ],
)
def test_a_lasting_fault_changes_nothing(graded, canvas, monkeypatch, fault, message):
    canvas.submit(1, p1_ipynb="x")
    canvas.faults = [fault]
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.2 if fault.effect == "hang" else 30)
    with pytest.raises(CourseError, match=message) as caught:
        pull(canvas)
    assert list(results_of(graded)) == ["ana"] and "verifier" not in str(caught.value)


def test_a_file_that_canvas_has_lost_costs_only_its_student(graded, canvas):
    canvas.submit(1, p1_ipynb="x")
    canvas.submit(2, p1_ipynb="y")
    canvas.faults = [Fault("files/9001", 404)]
    assert "bo: p1.ipynb was damaged" in pull(canvas)
    assert "1 replaced, 1 unchanged" in pull(canvas)


def test_the_token_goes_to_canvas_and_nowhere_else(graded, canvas, caplog):
    caplog.set_level(logging.DEBUG)
    canvas.submit(1, p1_ipynb=answered(graded, mean="mine"))
    output = pull(canvas)
    as_if_graded(graded)
    output += run("push", "ps1", "--yes").output
    assert {line.split()[0] for line, _ in canvas.store_requests} == {"GET", "POST"}
    assert {token for _, token in canvas.store_requests} == {None}
    files = [path.read_bytes() for path in graded.course.root.rglob("*") if path.is_file()]
    places = [output, caplog.text, str(kernel_environment("autograde")), *map(str, files)]
    assert not any(TOKEN[-10:] in place for place in places)


def test_no_other_command_has_the_token_in_its_environment(graded, canvas):
    Path("nbgrader_config.py").write_text("import os\nprint('CANVAS_API_TOKEN' in os.environ)")
    assert run("due", "ps1").output.startswith("False")
    assert pull(canvas).startswith("True")


def test_a_redirect_to_another_site_gets_no_token(canvas):
    canvas.files[1] = b"<html>"
    canvas.faults = [Fault("assignments/7", f"{canvas.store}/1")]
    with pytest.raises(CourseError, match="as Canvas does"):
        pull(canvas)
    assert canvas.store_requests == [("GET /1", None)]


def test_the_token_may_be_in_the_keyring(canvas, monkeypatch):
    monkeypatch.delenv(transport.TOKEN_VARIABLE)
    stored = {}
    monkeypatch.setattr(keyring, "get_password", lambda *key: stored.get(key))
    with pytest.raises(CourseError, match=r"keyring set 127\.0\.0\.1:\d+ course"):
        pull(canvas)
    key = (canvas.site.removeprefix("http://"), "course")
    for token, message in (("old", "does not accept the token"), ("a\nb", "no token has")):
        stored[key] = token
        with pytest.raises(CourseError, match=message):
            pull(canvas)
    stored[key] = TOKEN
    assert "Pulled 'ps1'" in pull(canvas)


def test_only_an_encrypted_or_local_address_is_private():
    assert transport.is_private("https://canvas.example") and transport.is_private("http://[::1]:8")
    assert not any(map(transport.is_private, ["http://canvas.example", "http://127.0.0.1.example"]))


def test_anonymous_grading_is_respected(canvas):
    canvas.assignment["anonymize_students"] = True
    with pytest.raises(CourseError, match="anonymously"):
        pull(canvas)
