"""One assignment's part of the gradebook, read with the same few queries for any size of class."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, select

from autograder.store.course import Course
from autograder.store.standing import Grade


@dataclass
class Submission:
    id: str
    timestamp: datetime | None
    extension: timedelta | None
    notebook_ids: dict[str, str] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    """Both are by `notebook/grade_id`."""

    def totals(self) -> dict[str, float]:
        totals = dict.fromkeys(self.notebook_ids, 0.0)
        for grade in self.grades.values():
            totals[grade.notebook] += grade.score or 0.0
        return totals


@dataclass(frozen=True)
class Sheet:
    due: datetime | None = None
    blanks: dict[str, Grade] = field(default_factory=dict)
    """Each cell that carries points, with no score."""
    students: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Name and email."""
    submissions: dict[str, Submission] = field(default_factory=dict)


def read_sheet(course: Course, assignment: str) -> Sheet:
    if not course.has_gradebook:
        return Sheet()
    with course.transaction() as connection:
        return sheet_in(connection, assignment)


def sheet_in(connection: Connection, assignment: str, student: str | None = None) -> Sheet:
    """Read within a transaction, for the whole class or for one student."""
    found = select(api.Assignment.id, api.Assignment.duedate).filter_by(name=assignment)
    key, due = connection.execute(found).first() or ("", None)
    person = api.Student
    people = select(person.id, person.first_name, person.last_name, person.email)
    ours = api.SubmittedAssignment.assignment_id == key
    if student is not None:
        people = people.filter_by(id=student)
        ours &= api.SubmittedAssignment.student_id == student
    students = {
        student: (" ".join(filter(None, (first, last))), email or "")
        for student, first, last, email in connection.execute(people)
    }
    blanks = _blanks(connection, key)
    return Sheet(due, blanks, students, _submissions(connection, ours, blanks))


def _blanks(connection: Connection, assignment_key: str) -> dict[str, Grade]:
    base, grade, task = api.BaseCell.__table__, api.GradeCell.__table__, api.TaskCell.__table__
    query = (
        select(api.Notebook.name, base.c.name, base.c.type, grade.c.max_score, task.c.max_score)
        .select_from(base.join(api.Notebook).outerjoin(grade).outerjoin(task))
        .where(api.Notebook.assignment_id == assignment_key)
    )
    rows = connection.execute(query).all()
    answers = {(notebook, name) for notebook, name, kind, *_ in rows if kind == "SolutionCell"}
    blanks = []
    for notebook, name, _, points, task_points in rows:
        if task_points is not None:
            blanks.append(Grade(notebook, name, "task", task_points))
        elif points is not None:
            is_written = (notebook, name) in answers
            blanks.append(Grade(notebook, name, "written" if is_written else "test", points))
    return {blank.key: blank for blank in blanks}


def _submissions(
    connection: Connection, ours: Any, blanks: dict[str, Grade]
) -> dict[str, Submission]:
    work, book, row = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
    run, cell = connection.execute, api.BaseCell.__table__

    def by_notebook(*columns: Any) -> Any:
        query = select(work.student_id, api.Notebook.name, *columns).select_from(work).where(ours)
        return query.join(book).join(api.Notebook, api.Notebook.id == book.notebook_id)

    def by_cell(table: Any, *columns: Any) -> Any:
        query = by_notebook(cell.c.name, *columns).join(table, table.notebook_id == book.id)
        return query.join(cell, cell.c.id == table.cell_id)

    handed_in = select(work.student_id, work.id, work.timestamp, work.extension).where(ours)
    found = {student: Submission(*rest) for student, *rest in run(handed_in)}
    for student, notebook, key, is_flagged in run(by_notebook(book.id, book.flagged)):
        found[student].notebook_ids[notebook] = key
        found[student].flagged += [notebook] * bool(is_flagged)
    scores = by_cell(
        row, row.auto_score, row.manual_score, row.extra_credit, row.needs_manual_grade
    )
    for student, notebook, name, auto, manual, extra, is_due in run(scores):
        if blank := blanks.get(f"{notebook}/{name}"):
            grade = replace(
                blank, auto=auto, manual=manual, extra=extra or 0.0, needs_manual_grade=is_due
            )
            found[student].grades[blank.key] = grade
    comment = api.Comment.manual_comment
    for student, notebook, name, text in run(by_cell(api.Comment, comment).where(comment != "")):
        found[student].comments[f"{notebook}/{name}"] = text
    return found
