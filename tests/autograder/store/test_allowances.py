"""Grace, standing extensions, free late days and excusals, through a term of two assignments."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from autograder.base.errors import CourseError
from autograder.store.receipts import read_receipt
from tests.support.downloads import Inbox
from tests.support.marked_class import fully_marked, results_of, run


@pytest.fixture(autouse=True)
def due(graded):
    run("due", "ps1", "2026-10-05 23:59", "--timezone", "UTC", "--penalty", 10)


def score_at(graded, time):
    run("handed-in", "ps1", "ana", time)
    return results_of(graded)["ana"].score


def earlier_work(graded, time):
    """ps0 was due a week before."""
    shutil.copytree("source/ps1", "source/ps0")
    run("due", "ps0", "2026-09-28 23:59", "--timezone", "UTC", "--penalty", 10)
    stamp = {"ana/timestamp.txt": time} if time else {}
    Inbox(graded.course.root, "ps0").collect({"ana/p1.ipynb": "x", **stamp})


def test_work_of_unknown_time_is_a_doubt_only_under_a_penalty(graded):
    assert results_of(graded)["ana"].status == "provisional"
    run("due", "ps1", "--penalty", 0)
    assert (results_of(graded)["ana"].status, results_of(graded)["ana"].flags) == ("graded", [])


def test_a_given_time_lapses_with_the_work_that_came_another_way(graded):
    score_at(graded, "2026-10-05 12:00")
    Path("submitted/ana/ps1/more.txt").write_text("")
    assert read_receipt(graded.course, "ps1", "ana") is None


def test_a_grace_period(graded):
    run("due", "ps1", "--grace", 15)
    times = ["2026-10-06 00:14:59", "2026-10-06 00:15", "2026-10-07 00:14", "2026-10-07 00:15"]
    assert [score_at(graded, time) for time in times] == [8, 7.2, 7.2, 6.4]


def test_a_standing_extension_gives_way_to_a_longer_one(graded):
    run("allow", "ana", "--days", 2)
    assert score_at(graded, "2026-10-08 12:00") == 7.2
    for days, score in ((1, 7.2), (3, 8)):
        run("extend", "ps1", "ana", "--days", days)
        assert results_of(graded)["ana"].score == score
    run("extend", "ps1", "ana", "--clear")
    run("allow", "ana", "--clear")
    assert results_of(graded)["ana"].score == 5.6


def test_free_late_days_are_spent_in_the_order_of_the_due_dates(graded):
    run("allow", "--late-days", 3)
    assert score_at(graded, "2026-10-08 12:00") == 8
    earlier_work(graded, "2026-09-30 12:00 UTC")
    assert results_of(graded)["ana"].score == 6.4
    run("feedback", "ps1")
    assert "1 free late day" in graded.page("ana").read_text("utf-8")
    run("allow", "ana", "--late-days", 4)
    assert results_of(graded)["ana"].score == 7.2
    run("excuse", "ps0", "ana")
    assert results_of(graded)["ana"].score == 8
    with graded.course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "ana").late_submission_penalty == 0


def test_free_late_days_are_in_doubt_while_an_earlier_time_is(graded):
    run("allow", "--late-days", 1)
    earlier_work(graded, "")
    for time, status in (("2026-10-05 12:00", "graded"), ("2026-10-06 12:00", "provisional")):
        score_at(graded, time)
        assert results_of(graded)["ana"].status == status


def test_times_and_extensions_for_many_come_from_one_file(graded):
    fully_marked(graded, "bo")
    Path("times.csv").write_text("Student ID;When\nana;2026-10-06 09:00\nbo;7 Oct 2026, 9:00 AM\n")
    run("handed-in", "ps1", "--from", "times.csv")
    assert [s.score for s in results_of(graded).values()] == [7.2, 6.4]
    run("extend", "ps1", "--from", "times.csv")
    assert [s.score for s in results_of(graded).values()] == [8, 8]


@pytest.mark.parametrize(
    "row", ["zed,2026-10-06 09:00", "bo,06/10/2026 09:00", "ana,2026-10-07 09:00"]
)
def test_one_bad_row_of_times_changes_nothing(graded, row):
    fully_marked(graded, "bo")
    Path("times.csv").write_text(f"id,time\nana,2026-10-06 09:00\n{row}\n")
    with pytest.raises(CourseError, match="line 3"):
        run("handed-in", "ps1", "--from", "times.csv")
    assert not results_of(graded)["ana"].lateness.is_late


def test_the_terms_table(graded):
    shutil.copytree("source/ps1", "source/not_yet")
    for student in ("bo", "cy", "di"):
        fully_marked(graded, student)
    shutil.rmtree("submitted/di"), shutil.rmtree("autograded/di")
    run("allow", "--late-days", 1)
    score_at(graded, "2026-10-07 12:00")
    run("excuse", "ps1", "bo")
    columns = (
        "student",
        "ps1",
        "total",
        "max_total",
        "late_days_used",
        "missing",
        "excused",
        "not_final",
    )
    rows = list(csv.DictReader(run("export").stdout.splitlines()))
    assert "not_yet" not in rows[0]
    assert [[row[column] for column in columns] for row in rows] == [
        ["ana", "7.2", "7.2", "10", "1", "", "", ""],
        ["bo", "", "0", "0", "0", "", "ps1", ""],
        ["cy", "", "", "10", "0", "", "", "ps1"],
        ["di", "", "0", "10", "0", "ps1", "", ""],
    ]
    as_json = json.loads(run("export", "--format", "json").stdout)
    assert as_json[1]["assignments"] == {
        "ps1": {"status": "excused", "score": None, "max_score": 10}
    }
