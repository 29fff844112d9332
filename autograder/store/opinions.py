"""The answers on which a marker has asked for a second opinion."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import editing, read_document


@dataclass(frozen=True)
class Request:
    by: str
    """Empty if any marker will do, as when a rubric has gained an item."""
    when: str
    note: str


@dataclass
class Requests:
    cells: dict[str, dict[str, Request]] = field(default_factory=dict)


def read_requests(course: Course, assignment: str) -> dict[str, dict[str, Request]]:
    """By `notebook/grade_id`, and then by student."""
    return (read_document(_path(course, assignment), Requests) or Requests()).cells


def ask_for_opinion(
    course: Course, assignment: str, key: str, students: Iterable[str], request: Request
) -> None:
    with editing(_path(course, assignment), Requests) as requests:
        requests.cells.setdefault(key, {}).update(dict.fromkeys(students, request))


def close_requests(course: Course, assignment: str, key: str, students: Iterable[str]) -> None:
    with editing(_path(course, assignment), Requests) as requests:
        for student in students:
            requests.cells.get(key, {}).pop(student, None)


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "second-opinions.json"
