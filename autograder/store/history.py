"""Every change that the desk has made to one student's marks: who, when, and the old value.

The gradebook has the last word. The ticks behind a mark are kept here, and count only while the
gradebook still holds what they gave.
"""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import read_document, write_document
from autograder.store.standing import Grade


@dataclass(frozen=True)
class Entry:
    """What a marker enters for one answer."""

    ticks: tuple[str, ...] | None = None
    """The ids of rubric items. None means that no rubric was used."""
    typed: float | None = None
    """Points, in place of what the ticks give."""
    text: str = ""
    extra: float = 0.0
    awaits_check: bool = False
    """nbgrader's `needs_manual_grade` is set on this mark, as it is on one that has lapsed."""


@dataclass(frozen=True)
class Mark:
    entry: Entry = Entry()
    points: float | None = None
    comment: str = ""
    """As the student reads it. On a test, it is the reason for the override."""
    by: str = ""
    """Who gave the points. Empty if that was not done at the desk."""


@dataclass(frozen=True)
class Change:
    cell: str
    by: str
    when: str
    """In UTC. Both are empty for a change that was made outside the desk."""
    before: Mark
    after: Mark
    why: str = ""


@dataclass
class History:
    changes: list[Change] = field(default_factory=list)

    def mark(self, grade: Grade, comment: str | None) -> Mark:
        """Explain what the gradebook holds. `comment` is None for a test, which has none there."""
        last = next((c for c in reversed(self.changes) if c.cell == grade.key), None)
        # A change is written here just before it is committed, so a crash may leave the old mark.
        known = (last.after, last.before) if last else ()
        same_words = [mark for mark in known if comment in (None, mark.comment)]
        mark = next((mark for mark in same_words if mark.points == grade.manual), None)
        if mark is None:
            text = same_words[0].entry.text if same_words and comment else comment or ""
            by = last.after.by if last and last.after.points == grade.manual else ""
            mark = Mark(Entry(None, grade.manual, text), grade.manual, comment or "", by)
        awaits_check = grade.is_marked and grade.needs_manual_grade
        return replace(
            mark, entry=replace(mark.entry, extra=grade.extra, awaits_check=awaits_check)
        )

    def leading_to(self, key: str, mark: Mark) -> list[Change]:
        """One cell's changes, oldest first, with those that were made outside the desk."""
        told, then = [], Mark()
        for change in [*(c for c in self.changes if c.cell == key), None]:
            found = change.before if change else mark
            if _in_gradebook(found) != _in_gradebook(then):
                told.append(Change(key, "", "", then, found))
            if change:
                told.append(change)
                then = change.after
        return told


def _in_gradebook(mark: Mark) -> tuple[float | None, float, str]:
    return mark.points, mark.entry.extra, mark.comment


def override_reasons(
    course: Course, assignment: str, student: str, grades: list[Grade]
) -> dict[str, str]:
    """What a student should read on each test that was overridden, by `notebook/grade_id`."""
    overridden = [grade for grade in grades if grade.kind == "test" and grade.is_marked]
    history = read_history(course, assignment, student) if overridden else History()
    return {g.key: reason for g in overridden if (reason := history.mark(g, None).comment)}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def read_history(course: Course, assignment: str, student: str) -> History:
    return read_document(_path(course, assignment, student), History) or History()


def write_history(course: Course, assignment: str, student: str, history: History) -> None:
    write_document(_path(course, assignment, student), history)


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.records_folder(assignment) / "marks" / f"{student}.json"
