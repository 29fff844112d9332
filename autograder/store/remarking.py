"""Changes a rubric midway, and with it every mark that was given by it."""

from dataclasses import dataclass, replace

from autograder.notebook.rubric import Rubric
from autograder.store.column import Column, changing_column, marking_lock, read_column
from autograder.store.course import Course
from autograder.store.history import Mark
from autograder.store.marks import Refused, mark_for
from autograder.store.rubrics import KeptRubric, keep_rubric, read_rubric


@dataclass(frozen=True)
class Remark:
    student: str
    before: Mark
    after: Mark


def preview_rubric(course: Course, assignment: str, key: str, items: Rubric) -> list[Remark]:
    """What each mark that was given by ticks would become."""
    return _remarks(read_column(course, assignment, key), items)


def change_rubric(
    course: Course, assignment: str, key: str, seen: Rubric, new: KeptRubric, by: str
) -> list[Remark]:
    with marking_lock(course, assignment):
        if read_rubric(course, assignment, key, new.masters).items not in (list(seen), new.items):
            raise Refused("Someone has changed the rubric meanwhile. Close this, and look again.")
        with changing_column(course, assignment, key) as column:
            remarks = _remarks(column, new.items)
            for remark in remarks:
                if remark.after != remark.before:
                    column.change(remark.student, remark.after, by, "rubric changed")
        keep_rubric(course, assignment, key, new)
    return remarks


def _remarks(column: Column, items: Rubric) -> list[Remark]:
    remarks, ids = [], {item.id for item in items}
    for student, row in column.rows.items():
        # A lapsed mark is shown as it was given, and would count again if its points changed.
        if row.grade.is_marked and not row.grade.needs_manual_grade:
            before = column.mark(student)
            if (ticks := before.entry.ticks) is not None:
                entry = replace(before.entry, ticks=tuple(tick for tick in ticks if tick in ids))
                remarks.append(
                    Remark(student, before, mark_for(entry, items, row.grade, before.by))
                )
    return remarks
