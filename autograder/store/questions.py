"""Keeps the gradebook's notebooks and cells in step with the masters, also after the deadline."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbgrader import api
from sqlalchemy import select

from autograder.notebook.masters import Master, MasterCell
from autograder.store.course import Course
from autograder.store.documents import read_document, write_document

KINDS = {
    "test": (api.GradeCell,),
    "written": (api.GradeCell, api.SolutionCell),
    "answer": (api.SolutionCell,),
    "task": (api.TaskCell,),
}
MANUAL_COLUMNS = {api.Grade: ("manual_score", "extra_credit"), api.Comment: ("manual_comment",)}


@dataclass
class Revisions:
    """What changing a released assignment has left behind."""

    added: list[str] = field(default_factory=list)
    """Cells, as `notebook/grade_id`, that the first release did not have."""
    set_aside: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    """Manual marks and comments on removed cells, by cell and student. They return with it."""


def revisions_path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "revisions.json"


def _read_revisions(course: Course, assignment: str) -> Revisions:
    return read_document(revisions_path(course, assignment), Revisions) or Revisions()


def with_new_cells_noted(
    course: Course, assignment: str, masters: Sequence[Master]
) -> list[Master]:
    """Tell the masters which cells students may never have been given."""
    added = {*_read_revisions(course, assignment).added, *_unknown(course, assignment, masters)}
    return [
        replace(m, cells=[replace(c, is_new=f"{m.name}/{c.name}" in added) for c in m.cells])
        for m in masters
    ]


def store_questions(course: Course, assignment: str, masters: Sequence[Master]) -> list[str]:
    """Make the gradebook match the masters, in one transaction. Return any notices."""
    with course.gradebook() as gradebook:
        return _store(course, gradebook, assignment, masters)


def _store(
    course: Course, gradebook: api.Gradebook, assignment: str, masters: Sequence[Master]
) -> list[str]:
    revisions = _read_revisions(course, assignment)
    before = deepcopy(revisions)
    revisions.added = sorted({*revisions.added, *_unknown(course, assignment, masters)})
    session = gradebook.db
    row = session.query(api.Assignment).filter_by(name=assignment).one_or_none()
    if row is None:
        row = api.Assignment(name=assignment, course_id=gradebook.course_id)
        session.add(row)

    wanted = {master.name: master for master in masters}
    notebooks = {notebook.name: notebook for notebook in row.notebooks}
    for name in wanted.keys() - notebooks.keys():
        notebooks[name] = api.Notebook(name=name, assignment=row)
        session.add(notebooks[name])
        for submission in row.submissions:
            session.add(api.SubmittedNotebook(notebook=notebooks[name], assignment=submission))
    for name, notebook in notebooks.items():
        master = wanted.get(name, Master(name, [], {}))
        notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
        _store_sources(session, notebook, master)
        _store_cells(session, notebook, master, revisions)
        if name not in wanted:
            for each in (*notebook.submissions, notebook):
                session.delete(each)

    if revisions != before:  # First, so that a crash cannot lose a mark.
        write_document(revisions_path(course, assignment), revisions)
    session.commit()
    return [
        f"{cell} was removed. Its manual marks are kept in {revisions_path(course, assignment)}, "
        "and count again if the cell comes back."
        for cell in sorted(revisions.set_aside.keys() - before.set_aside.keys())
    ]


def stored_cells(course: Course, assignment: str) -> dict[str, set[str]]:
    """The names of the cells that the gradebook has, by notebook."""
    query = select(api.Notebook.name, api.SourceCell.name).select_from(api.Notebook)
    query = (
        query.join(api.Assignment)
        .outerjoin(api.SourceCell)
        .where(api.Assignment.name == assignment)
    )
    known: dict[str, set[str]] = {}
    if course.has_gradebook:
        with course.transaction() as connection:
            for notebook, cell in connection.execute(query):
                known.setdefault(notebook, set()).add(cell)
    return known


def _unknown(course: Course, assignment: str, masters: Sequence[Master]) -> set[str]:
    known = stored_cells(course, assignment)
    return {
        f"{master.name}/{cell.name}"
        for master in masters
        for cell in master.cells
        if cell.name and master.name in known and cell.name not in known[master.name]
    }


def _store_sources(session: Any, notebook: api.Notebook, master: Master) -> None:
    rows = {row.name: row for row in notebook.source_cells}
    for cell in master.cells:
        if cell.name:
            row = rows.pop(cell.name, None) or api.SourceCell(name=cell.name, notebook=notebook)
            row.cell_type, row.source = cell.cell_type, cell.source
            row.locked = cell.role in ("given", "test") or bool(
                cell.tags.get("locked") and not cell.is_answer
            )
            row.checksum = cell.tags.get("checksum")
            session.add(row)
    for row in rows.values():
        session.delete(row)


def _store_cells(
    session: Any, notebook: api.Notebook, master: Master, revisions: Revisions
) -> None:
    present = (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    rows = {(type(row), row.name): row for row in present}
    wanted = {(kind, cell.name): cell for cell in master.cells for kind in KINDS.get(cell.role, ())}
    for key in rows.keys() - wanted.keys():
        _set_aside(session, rows[key], f"{master.name}/{key[1]}", revisions)
    for (kind, name), cell in wanted.items():
        if (row := rows.get((kind, name))) is None:
            row = kind(name=name, notebook=notebook)
            _describe(row, cell)
            session.add(row)
            _add_to_submissions(session, row, revisions.set_aside.get(f"{master.name}/{name}", {}))
        _describe(row, cell)


def _describe(row: Any, cell: MasterCell) -> None:
    if not isinstance(row, api.SolutionCell):
        row.max_score, row.cell_type = cell.points, cell.cell_type


def _set_aside(session: Any, cell: Any, key: str, revisions: Revisions) -> None:
    for entry in (*cell.grades, *cell.comments):
        manual = {column: getattr(entry, column) for column in MANUAL_COLUMNS[type(entry)]}
        student = entry.notebook.assignment.student_id
        if any(
            value is not None for value in manual.values()
        ) or student in revisions.set_aside.get(key, {}):
            revisions.set_aside.setdefault(key, {}).setdefault(student, {}).update(manual)
        session.delete(entry)
    session.delete(cell)


def _add_to_submissions(session: Any, cell: Any, set_aside: dict[str, dict[str, Any]]) -> None:
    for submitted in cell.notebook.submissions:
        manual = set_aside.get(submitted.assignment.student_id, {})
        for kind in entry_kinds(cell):
            columns = {column: manual.get(column) for column in MANUAL_COLUMNS[kind]}
            session.add(kind(cell=cell, notebook=submitted, **columns))


def entry_kinds(cell: api.BaseCell) -> tuple[Any, ...]:
    """The rows that each submission has for this cell."""
    if isinstance(cell, api.TaskCell):
        return (api.Grade, api.Comment)
    return (api.Grade,) if isinstance(cell, api.GradeCell) else (api.Comment,)
