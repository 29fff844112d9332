"""Who shares a piece of work, and under which id it lies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.store.course import Course
from autograder.store.documents import read_document, write_document


@dataclass(frozen=True)
class Group:
    name: str
    """Empty for one student, whose work came in under an anonymous id."""
    members: list[str]
    holder: str = ""
    """The id that has the work: a member, or an anonymous id. Empty until there is any."""
    prefixes: dict[str, str] = field(default_factory=dict)
    """What the LMS needs before the name of a member's feedback file."""


@dataclass(frozen=True)
class _Groups:
    groups: list[Group]


def read_groups(course: Course, assignment: str) -> list[Group]:
    document = read_document(_path(course, assignment), _Groups)
    return document.groups if document else []


def write_groups(course: Course, assignment: str, groups: list[Group]) -> None:
    if groups or _path(course, assignment).exists():
        write_document(_path(course, assignment), _Groups(groups))


def by_student(groups: Iterable[Group]) -> dict[str, Group]:
    """The groups that have work, under the id of the holder and of each member."""
    return {key: g for g in groups if g.holder for key in (g.holder, *g.members)}


def _path(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "groups.json"
