"""The course's students: the gradebook's rows, and the keys under which an LMS knows them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.api import Student
from sqlalchemy import select

from autograder.store.course import Course
from autograder.store.documents import read_document, write_document

COLUMNS = ("first_name", "last_name", "email", "lms_user_id")


@dataclass(frozen=True)
class Aliases:
    keys: dict[str, str]
    label: str


@dataclass(frozen=True)
class People:
    students: dict[str, Aliases] = field(default_factory=dict)


def is_anonymous(name: str, keys: Mapping[str, str]) -> bool:
    """Whether an id only stands in for a student or a group, within one assignment."""
    return not name and all("/" in kind for kind in keys)


def anonymous_ids(course: Course, names: Mapping[str, str]) -> dict[str, set[str]]:
    """Each anonymous id, with the assignments in which it still stands in for someone."""
    people = read_document(_path(course), People) or People()
    return {
        student: {kind.partition("/")[2] for kind in aliases.keys}
        for student, aliases in people.students.items()
        if is_anonymous(aliases.label or names.get(student, ""), aliases.keys)
    }


def read_people(course: Course) -> tuple[People, dict[str, list[str]]]:
    """Return the aliases, and each student's `COLUMNS` in the gradebook."""
    rows = {}
    if course.has_gradebook:
        with course.transaction() as connection:
            query = select(Student.id, *(getattr(Student, column) for column in COLUMNS))
            rows = {key: [v or "" for v in rest] for key, *rest in connection.execute(query)}
    return read_document(_path(course), People) or People(), rows


def write_people(course: Course, people: People, rows: Mapping[str, list[str]]) -> None:
    write_document(_path(course), people)
    with course.gradebook() as gradebook:
        known = {row.id: row for row in gradebook.students}
        for student, values in rows.items():
            row = known.get(student) or Student(id=student)
            for column, value in zip(COLUMNS, values, strict=True):
                setattr(row, column, value or None)
            gradebook.db.add(row)
        gradebook.db.commit()


def _path(course: Course) -> Path:
    return course.root / "records" / "people.json"
