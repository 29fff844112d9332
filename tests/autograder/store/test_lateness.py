import csv
from datetime import datetime, timedelta

import pytest
from nbgrader.plugins import CsvExportPlugin

from autograder.base.errors import CourseError
from autograder.store.course import Course
from autograder.store.lateness import store_penalties
from autograder.store.times import parse_moment, zone_named
from tests.support.downloads import Inbox
from tests.support.marked_class import fully_marked, results_of, run

DUE = datetime(2026, 10, 6, 3, 59)
NEW_YORK = ("2026-10-05 23:59", "--timezone", "America/New_York")
PLUGIN = """
from nbgrader.plugins import BasePlugin
class PointAnHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
c.AssignLatePenalties.plugin_class = PointAnHour
"""


def arrive(graded, student, **after_due):
    with graded.course.gradebook() as gradebook:
        gradebook.update_or_create_submission(
            "ps1", student, timestamp=DUE + timedelta(**after_due)
        )


def nbgraders_score(graded):
    with graded.course.gradebook() as gradebook:
        CsvExportPlugin(to="theirs.csv").export(gradebook)
    lines = (graded.course.root / "theirs.csv").read_text().splitlines()
    return float(next(csv.DictReader(lines))["score"])


def collected(graded, name):
    """Collect one file, and mark it at 8."""
    (student,) = Inbox(graded.course.root).collect({name: "x"}).outcomes
    fully_marked(graded, student)
    graded.record(student)
    return student


@pytest.mark.parametrize(
    ("seconds", "score"), [(0, 8), (59.9, 8), (60, 7.2), (86459, 7.2), (86460, 6.4), (1e7, 0)]
)
def test_each_day_begun_costs_a_share_of_the_final_score(graded, seconds, score):
    arrive(graded, "ana", seconds=seconds)
    run("due", "ps1", *NEW_YORK, "--penalty", 10)
    ana = results_of(graded)["ana"]
    assert (ana.score, ana.lateness.is_late) == (score, seconds >= 60)
    assert ana.lateness.seconds == (seconds if seconds >= 60 else 0)
    assert nbgraders_score(graded) == pytest.approx(score)


@pytest.mark.parametrize(
    ("config", "score"),
    [("c.LateSubmissionPlugin.penalty_method = 'zero'", 0), (PLUGIN, 7), ("", 9)],
)
def test_nbgraders_plugin_and_due_date_apply_to_marks_given_later(graded, config, score):
    (graded.course.root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}")
    graded.course = Course.open()
    with graded.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=DUE)
    arrive(graded, "ana", hours=2)
    graded.mark("ana", "essay", 3)
    assert results_of(graded)["ana"].score == score
    store_penalties(graded.course, "ps1")
    assert nbgraders_score(graded) == score


def test_an_extension_can_be_given_changed_and_taken_back(graded):
    arrive(graded, "ana", hours=30)
    run("due", "ps1", *NEW_YORK, "--penalty", 10)
    for option, score in ((["--days", 1], 7.2), (["--until", "7 Oct 2026"], 8), (["--clear"], 6.4)):
        run("extend", "ps1", "ana", *option)
        assert results_of(graded)["ana"].score == score == pytest.approx(nbgraders_score(graded))


def test_an_extension_given_before_the_work_reaches_the_gradebook_with_it(graded):
    with graded.course.gradebook() as gradebook:
        gradebook.add_student("bo")
    run("due", "ps1", *NEW_YORK)
    run("extend", "ps1", "bo", "--hours", 5)
    assert results_of(graded)["bo"].status == "missing"
    graded.hand_in("bo")
    arrive(graded, "bo", hours=4)
    assert not results_of(graded)["bo"].lateness.is_late
    store_penalties(graded.course, "ps1")
    with graded.course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "bo").extension == timedelta(hours=5)


def test_a_late_marker_with_no_time_is_flagged_until_the_time_is_given(graded):
    student = collected(graded, "bo_LATE_1_2_p1.ipynb")
    bo = results_of(graded)[student]
    assert (bo.lateness.is_late, bo.score, bo.is_final, len(bo.flags)) == (True, 8, True, 1)
    run("due", "ps1", *NEW_YORK, "--penalty", 10)
    bo = results_of(graded)[student]
    assert (bo.penalty, bo.is_final) == (0, False)
    assert "course handed-in" in bo.weighing("doubt")[0].way_out("ps1", student)
    run("handed-in", "ps1", student, "2026-10-07 09:00")
    bo = results_of(graded)[student]
    assert (bo.score, bo.is_final, bo.flags) == (6.4, True, [])


def test_a_zone_named_after_collecting_applies_to_the_downloads_times(graded):
    student = collected(graded, "1-2 - Bo Baker - Oct 6, 2026 1229 AM/p1.ipynb")
    run("due", "ps1", *NEW_YORK)
    assert results_of(graded)[student].lateness.seconds == 30 * 60


def test_work_with_no_time_is_named_in_the_summary(graded):
    assert "want of a time of handing in (1): ana" in run("due", "ps1", *NEW_YORK).output


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2026-10-05 23:59", "2026-10-05 21:59:00"),
        ("2026-12-05", "2026-12-05 22:59:59"),
        ("5 Oct 2026 5pm", "2026-10-05 15:00:00"),
        ("25/10/2026 12:00", "2026-10-25 11:00:00"),
        ("2026-10-05T23:59Z", "2026-10-05 23:59:00"),
        ("2026-10-05 23:59 UTC+3", "2026-10-05 20:59:00"),
    ],
)
def test_dates_as_people_type_them(text, utc):
    assert str(parse_moment(text, zone_named("europe/berlin"))) == utc


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2026", "more than one day"),
        ("Oct 5", "more than one day"),
        ("soon", "not a date"),
        ("0026-10-05", "Write it like"),
        ("2026-10-05 23:59 XST", "--timezone"),
        ("2026-10-25 02:30", "clocks change"),
    ],
)
def test_an_unclear_date_is_refused(text, message):
    with pytest.raises(CourseError, match=message):
        parse_moment(text, zone_named("Europe/Berlin"))
