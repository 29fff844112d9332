"""Writes automatic scores, one transaction a submission.

Plain statements on one connection cost a small part of what nbgrader's object interface does.
Manual marks, extra credit and manual comments are never written here.
"""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import uuid4

from nbgrader import api
from sqlalchemy import Boolean, Connection, and_, bindparam, insert, or_, select, update

from autograder.base.files import Files
from autograder.store.questions import entry_kinds
from autograder.store.records import Record

NO_RESPONSE = "No response."
STUDENT, SUBMISSION, SUBMITTED_NOTEBOOK, GRADE, COMMENT = (
    api.Base.metadata.tables[name]
    for name in ("student", "submitted_assignment", "submitted_notebook", "grade", "comment")
)
AutoScores = dict[str, float | None]
"""By `notebook/grade_id`. None, or no entry, is a cell that a person must mark."""


@dataclass(frozen=True)
class Outcome:
    """All that grading one submission gave."""

    student: str
    record: Record
    timestamp: datetime | None = None
    scores: AutoScores = field(default_factory=dict)
    unanswered: frozenset[str] = frozenset()
    files: Files = field(default_factory=dict)
    """For `autograded/`."""
    is_same_work: bool | None = None
    """Whether the files are those that were last graded. None if that is not known."""


class ScoreWriter:
    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        row = gradebook.find_assignment(assignment)
        self._assignment_id = row.id
        self._notebook_ids = [notebook.id for notebook in row.notebooks]
        self._cells: dict[object, list[tuple[str, str, str]]] = {api.Grade: [], api.Comment: []}
        for notebook in row.notebooks:
            for cell in (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells):
                for kind in entry_kinds(cell):
                    self._cells[kind].append((f"{notebook.name}/{cell.name}", notebook.id, cell.id))

    def write(self, connection: Connection, outcome: Outcome) -> None:
        notebooks = self._submitted_notebooks(connection, outcome)
        grades = [
            {"n": notebooks[notebook], "c": cell, "score": outcome.scores.get(key)}
            | {
                "is_open": outcome.scores.get(key) is None,
                "is_lapsed": key in outcome.record.lapsed,
            }
            for key, notebook, cell in self._cells[api.Grade]
        ]
        comments = [
            {"n": notebooks[notebook], "c": cell}
            | {"text": NO_RESPONSE if key in outcome.unanswered else None}
            for key, notebook, cell in self._cells[api.Comment]
        ]
        for statement, rows in ((SET_GRADE, grades), (SET_COMMENT, comments)):
            if rows:
                connection.execute(statement, rows)

    def _submitted_notebooks(self, connection: Connection, outcome: Outcome) -> dict[str, str]:
        """Find or make the submission's rows. Return its notebooks' ids by the master's."""
        who = {"student": outcome.student, "assignment": self._assignment_id}
        if (submission := connection.scalar(FIND_SUBMISSION, who)) is not None:
            if (
                outcome.timestamp or outcome.is_same_work is False
            ):  # Otherwise one entered by hand stays.
                connection.execute(SET_TIMESTAMP, {"s": submission, "time": outcome.timestamp})
            return dict(connection.execute(FIND_NOTEBOOKS, {"s": submission}).all())

        if connection.scalar(FIND_STUDENT, who) is None:
            connection.execute(insert(STUDENT), {"id": outcome.student})
        submission = uuid4().hex
        row = {
            "id": submission,
            "assignment_id": self._assignment_id,
            "student_id": outcome.student,
        }
        connection.execute(insert(SUBMISSION), row | {"timestamp": outcome.timestamp})
        notebooks = {own: uuid4().hex for own in self._notebook_ids}
        for own, id_ in notebooks.items():
            row = {"id": id_, "assignment_id": submission, "notebook_id": own}
            connection.execute(insert(SUBMITTED_NOTEBOOK), row)
        for table, kind in ((GRADE, api.Grade), (COMMENT, api.Comment)):
            rows = [
                {"notebook_id": notebooks[own], "cell_id": cell}
                for _, own, cell in self._cells[kind]
            ]
            if rows:
                connection.execute(insert(table), rows)
        return notebooks


FIND_STUDENT = select(STUDENT.c.id).where(STUDENT.c.id == bindparam("student"))
FIND_SUBMISSION = select(SUBMISSION.c.id).where(
    SUBMISSION.c.student_id == bindparam("student"),
    SUBMISSION.c.assignment_id == bindparam("assignment"),
)
FIND_NOTEBOOKS = select(SUBMITTED_NOTEBOOK.c.notebook_id, SUBMITTED_NOTEBOOK.c.id).where(
    SUBMITTED_NOTEBOOK.c.assignment_id == bindparam("s")
)
SET_TIMESTAMP = (
    update(SUBMISSION).where(SUBMISSION.c.id == bindparam("s")).values(timestamp=bindparam("time"))
)
SET_GRADE = (
    update(GRADE)
    .where(GRADE.c.notebook_id == bindparam("n"), GRADE.c.cell_id == bindparam("c"))
    .values(
        auto_score=bindparam("score"),
        needs_manual_grade=or_(
            and_(GRADE.c.manual_score.is_(None), bindparam("is_open", type_=Boolean)),
            bindparam("is_lapsed", type_=Boolean),
        ),
    )
)
SET_COMMENT = (
    update(COMMENT)
    .where(COMMENT.c.notebook_id == bindparam("n"), COMMENT.c.cell_id == bindparam("c"))
    .values(auto_comment=bindparam("text"))
)
