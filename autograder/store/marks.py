"""Saves manual marks. A save says what its marker saw, and never writes over anything else."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from autograder.base.errors import CourseError
from autograder.base.files import digest_of
from autograder.base.wording import counted, points
from autograder.notebook.rubric import Rubric, points_for, told
from autograder.store.column import Column, changing_column, marking_lock
from autograder.store.course import Course
from autograder.store.history import Entry, Mark
from autograder.store.opinions import close_requests, read_requests
from autograder.store.records import Record, read_record
from autograder.store.rubrics import keep_rubric, read_rubric
from autograder.store.scrutiny import EXTRA_IN_A_CELL
from autograder.store.sheet import sheet_in
from autograder.store.standing import Grade

MAX_COMMENT_CHARACTERS = 10_000
PARTS = (("ticks", "typed", "awaits_check"), ("text",), ("extra",))
"""Two markers may change different parts of one entry without a conflict."""


class Refused(CourseError):
    """What was entered cannot be stored, however often it is tried."""


@dataclass(frozen=True)
class Edit:
    student: str
    version: str
    """The `answer_version` of what the marker saw."""
    seen: Entry
    wanted: Entry


@dataclass(frozen=True)
class Conflict:
    edit: Edit
    cause: Literal["mark", "answer", "rubric"]
    """What changed after the marker saw it."""
    theirs: Mark = field(default_factory=Mark)
    insisting: Edit | None = None
    """The edit that would put the marker's changes in place of theirs."""


def answer_version(
    course: Course, assignment: str, student: str, key: str, record: Record | None
) -> str:
    """Something that changes when grading changes what a mark on this cell would be for."""
    if record and record.status != "graded":
        return ""
    if record and (basis := record.bases.get(key)):
        return digest_of([basis.answer, basis.max_score, basis.auto])
    # Stock nbgrader and format 1 keep no digest, but each grading writes the notebook anew.
    path = course.folder("autograded", assignment, student) / f"{key.partition('/')[0]}.ipynb"
    return digest_of([student, path.stat().st_mtime_ns if path.exists() else None])


def save_marks(
    course: Course, assignment: str, key: str, edits: Sequence[Edit], by: str, masters: Rubric = ()
) -> list[Conflict]:
    """Store each edit that meets no conflict. Sending one again does no harm.

    `masters` is the rubric in the master, which holds until the desk has stored its own.
    """
    students = [edit.student for edit in edits]
    if extras := {edit.wanted.extra for edit in edits if edit.wanted.extra != edit.seen.extra}:
        _check_extra(course, assignment, key, students[0], extras)
    with marking_lock(course, assignment):
        rubric = read_rubric(course, assignment, key, masters)
        asked = read_requests(course, assignment).get(key, {})
        with changing_column(course, assignment, key, students) as column:
            results = [
                _apply(column, edit, rubric.items, by, edit.student in asked) for edit in edits
            ]
            if any(mark.entry.ticks is not None for mark in column.changed.values()):
                keep_rubric(course, assignment, key, rubric)
        if answered := asked.keys() & column.changed.keys():
            close_requests(course, assignment, key, answered)
    return [conflict for conflict in results if conflict]


def mark_for(entry: Entry, rubric: Rubric, grade: Grade, by: str) -> Mark:
    """Work out the points, and the comment that the student reads."""
    given, paragraphs = entry.typed, []
    if entry.ticks is not None:
        paragraphs.append(told(rubric, entry.ticks))
        ticked = points_for(rubric, entry.ticks, grade.max_score)
        if given is None:
            given = ticked
        elif given != ticked:
            paragraphs.append(f"The marker gave {counted(given, 'point')} in all.")
    return Mark(entry, given, "\n\n".join(filter(None, [*paragraphs, entry.text])), by)


def most_extra(in_the_cell: float, in_the_assignment: float) -> float:
    return max(in_the_cell, EXTRA_IN_A_CELL * in_the_assignment)


def _apply(column: Column, edit: Edit, rubric: Rubric, by: str, is_asked: bool) -> Conflict | None:
    where = (column.course, column.assignment, edit.student)
    record = read_record(*where)
    if record and record.status == "interrupted":
        raise CourseError("`course grade` is replacing this work, or was interrupted while it did.")
    version = answer_version(*where, column.key, record)
    if edit.student not in column.rows or not version or version != edit.version:
        return Conflict(edit, "answer")

    grade, current = column.rows[edit.student].grade, column.mark(edit.student)
    mine = [part for part in PARTS if _differ(edit.seen, edit.wanted, part)]
    entry = replace(current.entry, **{n: getattr(edit.wanted, n) for part in mine for n in part})
    if any(_differ(current.entry, edit.seen, p) and _differ(current.entry, entry, p) for p in mine):
        return Conflict(edit, "mark", current, replace(edit, seen=current.entry, wanted=entry))
    if entry == current.entry:
        if is_asked and not mine:
            column.change(edit.student, current, by, "confirmed")
        return None

    # Only an undo asks for a mark that awaits a check, and it must come back just as it was.
    earlier = (
        c.before for c in reversed(column.history(edit.student).changes) if c.cell == grade.key
    )
    mark = next((m for m in earlier if entry.awaits_check and m.entry == entry), None)
    if mark is None:
        if not set(entry.ticks or ()) <= {item.id for item in rubric}:
            return Conflict(edit, "rubric")
        _check(entry, grade)
        mark = mark_for(entry, rubric, grade, by if PARTS[0] in mine else current.by)
    column.change(edit.student, mark, by)
    return None


def _differ(one: Entry, other: Entry, part: Sequence[str]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in part)


def _check_extra(
    course: Course, assignment: str, key: str, student: str, extras: set[float]
) -> None:
    with course.transaction() as connection:
        worth = {
            k: g.max_score for k, g in sheet_in(connection, assignment, student).blanks.items()
        }
    most = most_extra(worth.get(key, 0), sum(worth.values()))
    if not all(0 <= extra <= most for extra in extras):
        raise Refused(f"Extra credit here lies from 0 to {points(most)}.")


def _check(entry: Entry, grade: Grade) -> None:
    if entry.typed is not None and not 0 <= entry.typed <= grade.max_score:
        raise Refused(f"A mark here lies from 0 to {points(grade.max_score)}.")
    if len(entry.text) > MAX_COMMENT_CHARACTERS:
        raise Refused(f"A comment has at most {MAX_COMMENT_CHARACTERS:,} characters.")
    if grade.kind == "test" and (entry.typed is not None or entry.extra > 0) != bool(entry.text):
        raise Refused("An override needs both points and a reason, which the student reads.")
