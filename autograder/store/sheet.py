"""One assignment's part of the gradebook, read with the same few queries for any size of class."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from nbgrader import api
from sqlalchemy import select

from autograder.store.standing import Mark


@dataclass
class Submission:
    id: str
    timestamp: datetime | None
    extension: timedelta | None
    notebook_ids: dict[str, str] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    scores: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """By notebook, then cell."""
    comments: dict[str, str] = field(default_factory=dict)

    def totals(self) -> dict[str, float]:
        return {name: sum(filter(None, cells.values())) for name, cells in self.scores.items()}


@dataclass(frozen=True)
class Sheet:
    due: datetime | None
    cells: list[Mark]
    """With no scores."""
    students: dict[str, tuple[str, str]]
    """Name and email."""
    submissions: dict[str, Submission]


def read_sheet(gradebook: api.Gradebook, assignment: str) -> Sheet:
    found = select(api.Assignment.id, api.Assignment.duedate).filter_by(name=assignment)
    key, due = gradebook.db.execute(found).first() or ("", None)
    people = select(
        api.Student.id, api.Student.first_name, api.Student.last_name, api.Student.email
    )
    students = {
        student: (" ".join(filter(None, (first, last))), email or "")
        for student, first, last, email in gradebook.db.execute(people)
    }
    return Sheet(due, _cells(gradebook, key), students, _submissions(gradebook, key))


def _cells(gradebook: api.Gradebook, assignment_key: str) -> list[Mark]:
    base, grade, task = api.BaseCell.__table__, api.GradeCell.__table__, api.TaskCell.__table__
    query = (
        select(api.Notebook.name, base.c.name, base.c.type, grade.c.max_score, task.c.max_score)
        .select_from(base.join(api.Notebook).outerjoin(grade).outerjoin(task))
        .where(api.Notebook.assignment_id == assignment_key)
    )
    rows = gradebook.db.execute(query).all()
    answers = {(notebook, name) for notebook, name, kind, *_ in rows if kind == "SolutionCell"}
    cells = []
    for notebook, name, _, points, task_points in rows:
        if task_points is not None:
            cells.append(Mark(notebook, name, "task", task_points, None))
        elif points is not None:
            kind: Literal["written", "test"] = "written" if (notebook, name) in answers else "test"
            cells.append(Mark(notebook, name, kind, points, None))
    return cells


def _submissions(gradebook: api.Gradebook, assignment_key: str) -> dict[str, Submission]:
    work, book, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
    run, cell = gradebook.db.execute, api.BaseCell.__table__
    ours = work.assignment_id == assignment_key

    def by_notebook(*columns: Any) -> Any:
        query = select(work.student_id, api.Notebook.name, *columns).select_from(work).where(ours)
        return query.join(book).join(api.Notebook, api.Notebook.id == book.notebook_id)

    def by_cell(table: Any, *columns: Any) -> Any:
        query = by_notebook(cell.c.name, *columns).join(table, table.notebook_id == book.id)
        return query.join(cell, cell.c.id == table.cell_id)

    handed_in = select(work.student_id, work.id, work.timestamp, work.extension).where(ours)
    found = {student: Submission(*rest) for student, *rest in run(handed_in)}
    # A run of `course grade` may add students between two queries: they count as not graded yet.
    newcomer = Submission("", None, None)
    for student, notebook, key, is_flagged in run(by_notebook(book.id, book.flagged)):
        found.get(student, newcomer).notebook_ids[notebook] = key
        if is_flagged:
            found.get(student, newcomer).flagged.append(notebook)
    grades = by_cell(grade, grade.manual_score, grade.auto_score, grade.extra_credit)
    for student, notebook, name, manual, auto, extra in run(grades):
        score = auto if manual is None else manual
        scores = found.get(student, newcomer).scores.setdefault(notebook, {})
        scores[name] = None if score is None else score + (extra or 0.0)
    comment = api.Comment.manual_comment
    for student, notebook, name, text in run(by_cell(api.Comment, comment).where(comment != "")):
        found.get(student, newcomer).comments[f"{notebook}/{name}"] = text
    return found
