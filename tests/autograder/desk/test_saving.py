"""The store's side of marking: what a save writes, and what it refuses to."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from autograder.base.errors import CourseError
from autograder.notebook.rubric import Item
from autograder.store import column
from autograder.store.changes import set_due
from autograder.store.history import Entry, override_reasons, read_history
from autograder.store.marks import Refused
from autograder.store.records import read_record, write_record
from autograder.store.remarking import change_rubric
from autograder.store.rubrics import read_rubric
from tests.support.desk import ESSAY, NOTE, TASK, TEST


def in_nbgrader(work, student, name, **changes):
    with work.course.gradebook() as gradebook:
        grade = gradebook.find_grade(name, "work", "hw", student)
        comment = gradebook.find_comment(name, "work", "hw", student)
        grade.manual_score = changes.get("points", grade.manual_score)
        comment.manual_comment = changes.get("comment", comment.manual_comment)
        gradebook.db.commit()
        return grade.score, grade.needs_manual_grade, comment.comment


def test_nbgrader_reads_the_points_and_the_items(work):
    save = work.opened("ada", ESSAY)
    assert save(Entry(tuple(save.ids[1:]), text="See me.")) == []
    assert in_nbgrader(work, "ada", "essay") == (
        0.5,
        False,
        "- ✗ **Missed 2 points:** Names outliers. — Look at the ends.\n"
        "- ✓ **Earned 1 point:** Gives a cure.\n- ✗ **Lost 0.5 points:** Rambles.\n\nSee me.",
    )
    work.opened("ada", TASK)(Entry(()))
    assert in_nbgrader(work, "ada", "task")[0] == 1


def test_a_save_writes_only_what_changed_and_never_over_another(work):
    first, second = work.opened("ada", NOTE), work.opened("ada", NOTE)
    first(Entry(typed=1.5), by="ben")
    assert second(Entry()) == second(Entry(text="Good.")) == first(Entry(typed=1.5)) == []
    (conflict,) = second(Entry(typed=2))
    assert (conflict.cause, conflict.theirs.by) == ("mark", "ben")
    assert conflict.insisting.wanted == Entry(typed=2, text="Good.")
    assert in_nbgrader(work, "ada", "note") == (1.5, False, "Good.")
    changes = read_history(work.course, "hw", "ada").changes
    assert [(c.by, c.before.points, c.after.points) for c in changes] == [
        ("ben", None, 1.5),
        ("ana", 1.5, 1.5),
    ]


def test_of_markers_who_save_at_once_one_wins_and_the_rest_are_told(work):
    save, marks = work.opened("ada", NOTE), random.Random(0).sample(range(31), 8)
    with ThreadPoolExecutor(8) as pool:
        conflicts = list(pool.map(lambda tenths: save(Entry(typed=tenths / 10)), marks))
    (winner,) = (tenths for tenths, found in zip(marks, conflicts, strict=True) if not found)
    assert work.scores(NOTE)["ada"] == winner / 10


def test_what_is_out_of_range_or_has_no_reason_is_refused(work):
    note, test = work.opened("bo", NOTE), work.opened("bo", TEST)
    for entry in (Entry(typed=30), Entry(typed=-1), Entry(typed=1, extra=50)):
        with pytest.raises(Refused, match="from 0 to 3"):
            note(entry)
    with pytest.raises(Refused, match="reason"):
        test(Entry(typed=2))
    assert (work.scores(NOTE)["bo"], work.scores(TEST)["bo"]) == (None, 0)
    test(Entry(typed=2, text="The test was unfair."))
    grades = work.standing("bo").grades
    assert override_reasons(work.course, "hw", "bo", grades) == {TEST: "The test was unfair."}


def test_a_change_outside_the_desk_wins_over_ticks_and_shows_in_the_history(work):
    for student, change in (("ada", {"points": 1}), ("bo", {"comment": "Mine."})):
        save = work.opened(student, ESSAY)
        save(Entry((save.ids[0],), text="Hm."))
        in_nbgrader(work, student, "essay", **change)
    assert work.mark("ada", ESSAY).entry == Entry(typed=1, text="Hm.")
    assert work.mark("bo", ESSAY).entry == Entry(typed=2, text="Mine.")
    told = read_history(work.course, "hw", "ada").leading_to(ESSAY, work.mark("ada", ESSAY))
    assert [(change.by, change.after.points) for change in told] == [("ana", 2), ("", 1)]

    kept = read_rubric(work.course, "hw", ESSAY, [])
    new = replace(kept, items=[replace(kept.items[0], points=3)])
    assert change_rubric(work.course, "hw", ESSAY, kept.items, new, "ana") == []


def test_a_crash_in_a_rubric_change_leaves_the_old_marks_with_their_ticks(work, monkeypatch):
    save = work.opened("ada", ESSAY)
    save(ticked := Entry((save.ids[0],)))
    kept, write = read_rubric(work.course, "hw", ESSAY, []), column.write_history
    new = replace(kept, items=[Item("new", 1, "Other.")])
    monkeypatch.setattr(column, "write_history", lambda *a: (write(*a), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        change_rubric(work.course, "hw", ESSAY, kept.items, new, "ana")
    assert (work.mark("ada", ESSAY).entry, work.scores(ESSAY)["ada"]) == (ticked, 2)
    assert read_rubric(work.course, "hw", ESSAY, []) == kept


def test_a_mark_stays_with_the_answer_that_was_seen(work):
    work.opened("ada", NOTE)(Entry(typed=3))
    stale, unchanged = work.opened("ada", NOTE), work.opened("ada", ESSAY)
    record = read_record(work.course, "hw", "ada")
    write_record(work.course, "hw", "ada", replace(record, status="interrupted"))
    with pytest.raises(CourseError, match="is replacing this work"):
        stale(Entry(typed=1))
    work.submit("ada", note="Second thoughts.")
    work.grade(sandbox=False)
    assert [conflict.cause for conflict in stale(Entry(typed=1))] == ["answer"]
    assert unchanged(Entry(typed=1)) == []

    assert work.scores(NOTE)["ada"] is None
    confirm = work.opened("ada", NOTE)
    confirm(Entry(typed=3))
    assert work.scores(NOTE)["ada"] == 3
    work.opened("ada", NOTE)(confirm.seen)
    assert work.scores(NOTE)["ada"] is None


def test_the_late_penalty_follows_a_mark(work):
    with work.course.gradebook() as gradebook:
        gradebook.update_or_create_submission("hw", "ada", timestamp="2030-01-01 12:00:00")
    set_due(work.course, "hw", "2030-01-01 10:00", "UTC", 10)
    work.opened("ada", NOTE)(Entry(typed=3))
    with work.course.gradebook() as gradebook:
        assert gradebook.find_submission("hw", "ada").late_submission_penalty == 0.5
