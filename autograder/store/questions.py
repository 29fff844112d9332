"""Keeps the gradebook's notebooks and cells in step with the masters, also after the deadline."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbgrader import api

from autograder.base.files import replace_file
from autograder.notebook.masters import Master, MasterCell
from autograder.store.course import Course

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

    version: int = 1
    added: list[str] = field(default_factory=list)
    """Cells, as `notebook/grade_id`, that the first release did not have."""
    set_aside: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    """Manual marks and comments on removed cells, by cell and student. They return with it."""

    @classmethod
    def read(cls, course: Course, assignment: str) -> "Revisions":
        path = revisions_path(course, assignment)
        return cls(**json.loads(path.read_bytes())) if path.exists() else cls()


def revisions_path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "revisions.json"


def with_new_cells_noted(
    course: Course, gradebook: api.Gradebook, assignment: str, masters: Sequence[Master]
) -> list[Master]:
    """Tell the masters which cells students may never have been given."""
    added = {*Revisions.read(course, assignment).added, *_unknown(gradebook, assignment, masters)}
    return [
        replace(m, cells=[replace(c, is_new=f"{m.name}/{c.name}" in added) for c in m.cells])
        for m in masters
    ]


def store_questions(
    course: Course, gradebook: api.Gradebook, assignment: str, masters: Sequence[Master]
) -> list[str]:
    """Make the gradebook match the masters, in one transaction. Return any notices."""
    revisions = Revisions.read(course, assignment)
    before = json.dumps(vars(revisions))
    revisions.added = sorted({*revisions.added, *_unknown(gradebook, assignment, masters)})
    kept_before = set(revisions.set_aside)
    session = gradebook.db
    row = _assignment(gradebook, assignment)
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

    if json.dumps(vars(revisions)) != before:  # First, so that a crash cannot lose a mark.
        replace_file(
            revisions_path(course, assignment), json.dumps(vars(revisions), indent=1).encode()
        )
    session.commit()
    return [
        f"{cell} was removed. Its manual marks are kept in {revisions_path(course, assignment)}, "
        "and count again if the cell comes back."
        for cell in sorted(revisions.set_aside.keys() - kept_before)
    ]


def _assignment(gradebook: api.Gradebook, name: str) -> api.Assignment | None:
    return gradebook.db.query(api.Assignment).filter_by(name=name).one_or_none()


def _unknown(gradebook: api.Gradebook, assignment: str, masters: Sequence[Master]) -> set[str]:
    row = _assignment(gradebook, assignment)
    known = {n.name: {c.name for c in n.source_cells} for n in row.notebooks} if row else {}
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
