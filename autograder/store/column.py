"""One question's column of the gradebook: quick to read, and locked while it changes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from filelock import FileLock
from nbgrader import api
from sqlalchemy import Connection, select, update

from autograder.store.course import Course
from autograder.store.history import Change, History, Mark, now, read_history, write_history
from autograder.store.lateness import store_penalties
from autograder.store.standing import Grade


@dataclass(frozen=True)
class Row:
    grade: Grade
    comment: str | None
    """None for a test, for which nbgrader keeps no comment."""
    grade_id: str
    comment_id: str | None
    is_penalised: bool


class Column:
    def __init__(self, course: Course, assignment: str, key: str, rows: dict[str, Row]) -> None:
        self.course, self.assignment, self.key, self.rows = course, assignment, key, rows
        self.changed: dict[str, Mark] = {}
        self._histories: dict[str, History] = {}

    def history(self, student: str) -> History:
        if student not in self._histories:
            self._histories[student] = read_history(self.course, self.assignment, student)
        return self._histories[student]

    def mark(self, student: str) -> Mark:
        return self.history(student).mark(self.rows[student].grade, self.rows[student].comment)

    def change(self, student: str, mark: Mark, by: str, why: str = "") -> None:
        """Note a new mark, which `changing_column` stores when its block ends."""
        change = Change(self.key, by, now(), self.mark(student), mark, why)
        self.history(student).changes.append(change)
        self.changed[student] = mark


def read_column(
    course: Course, assignment: str, key: str, students: Collection[str] | None = None
) -> Column:
    with course.transaction() as connection:
        return Column(course, assignment, key, _rows(connection, assignment, key, students))


def marking_lock(course: Course, assignment: str) -> FileLock:
    """Held by whoever changes marks or a rubric, since only SQLite would make them take turns."""
    return FileLock(course.records_folder(assignment) / ".marks.lock")


@contextmanager
def changing_column(
    course: Course, assignment: str, key: str, students: Collection[str] | None = None
) -> Iterator[Column]:
    """Store the block's changes in one transaction, and then the late penalties that follow."""
    with course.transaction(writes=True) as connection:
        column = Column(course, assignment, key, _rows(connection, assignment, key, students))
        yield column
        for student, mark in column.changed.items():
            _write(connection, column.rows[student], mark)
        for student in column.changed:
            write_history(course, assignment, student, column.history(student))
    if any(row.is_penalised for row in column.rows.values()):
        store_penalties(course, assignment)


def _rows(
    connection: Connection, assignment: str, key: str, students: Collection[str] | None
) -> dict[str, Row]:
    notebook, _, name = key.partition("/")
    work, book, cell = api.SubmittedAssignment, api.SubmittedNotebook, api.BaseCell.__table__
    graded, task, grade = api.GradeCell.__table__, api.TaskCell.__table__, api.Grade

    def of_the_cell(table: Any, *columns: Any) -> Any:
        query = (
            select(work.student_id, table.id, *columns)
            .select_from(cell.outerjoin(graded).outerjoin(task))
            .join(api.Notebook, api.Notebook.id == cell.c.notebook_id)
            .join(api.Assignment, api.Assignment.id == api.Notebook.assignment_id)
            .join(table, table.cell_id == cell.c.id)
            .join(book, book.id == table.notebook_id)
            .join(work, work.id == book.assignment_id)
            .where(api.Assignment.name == assignment, api.Notebook.name == notebook)
            .where(cell.c.name == name)
        )
        return connection.execute(
            query if students is None else query.where(work.student_id.in_(students))
        )

    comments = {
        student: (text or "", id_)
        for student, id_, text in of_the_cell(api.Comment, api.Comment.manual_comment)
    }
    rows = {}
    for student, id_, points, task_points, auto, manual, extra, needs_mark, penalty in of_the_cell(
        grade,
        *(graded.c.max_score, task.c.max_score, grade.auto_score, grade.manual_score),
        *(grade.extra_credit, grade.needs_manual_grade, book.late_submission_penalty),
    ):
        text, comment_id = comments.get(student, (None, None))
        kind: Any = "task" if points is None else "written" if comment_id else "test"
        most = task_points if points is None else points
        found = Grade(notebook, name, kind, most, auto, manual, extra or 0.0, needs_mark)
        rows[student] = Row(found, text, id_, comment_id, penalty is not None)
    return rows


def _write(connection: Connection, row: Row, mark: Mark) -> None:
    is_open = mark.points is None and row.grade.auto is None
    scores = {
        "manual_score": mark.points,
        "extra_credit": mark.entry.extra or None,
        "needs_manual_grade": is_open or mark.entry.awaits_check,
    }
    connection.execute(update(api.Grade).filter_by(id=row.grade_id), scores)
    if row.comment_id:
        comment = {"manual_comment": mark.comment or None}
        connection.execute(update(api.Comment).filter_by(id=row.comment_id), comment)
