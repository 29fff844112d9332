"""The desk's templates, and students' work as safe HTML for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment
from markupsafe import Markup
from nbformat import from_dict

from autograder.base.files import CLUTTER, is_plain_file, walk
from autograder.desk.dealing import handle_of
from autograder.notebook.cells import Json
from autograder.safe_html import defuse
from autograder.safe_html.cells import ShownCell, show_cells, show_markdown
from autograder.safe_html.document import templates_of
from autograder.safe_html.notebook import read_loosely
from autograder.store.course import Course

MOST_FILES = 200
LARGEST_NOTEBOOK_BYTES = 100 * 2**20
PEEK_BYTES = 2_000


@dataclass(frozen=True)
class ShownNotebook:
    name: str
    cells: list[ShownCell]
    start: str = ""
    """How the file begins, if it cannot be read as a notebook."""


def render(template: str, /, **fields: object) -> str:
    return _templates().get_template(f"{template}.html").render(**fields)


def address(page: str, **arguments: str) -> str:
    """Every page lies in one folder, so this holds under any proxy's prefix."""
    return f"{page}?{urlencode({name: v for name, v in arguments.items() if v}, errors='replace')}"


def shown(cells: Sequence[Json], metadata: object, folders: Sequence[Path] = ()) -> list[ShownCell]:
    return show_cells(defuse(from_dict({"cells": cells, "metadata": metadata})), folders)


def picture_folders(course: Course, assignment: str, student: str) -> list[Path]:
    made, supplied = (
        course.folder("autograded", assignment, student),
        course.folder("source", assignment),
    )
    if _is_linked(course, assignment, student):
        return [made, supplied]
    return [course.folder("submitted", assignment, student), made, supplied]


def show_notebook(course: Course, assignment: str, student: str, path: Path) -> ShownNotebook:
    if path.stat().st_size <= LARGEST_NOTEBOOK_BYTES and (notebook := read_loosely(path)):
        folders = picture_folders(course, assignment, student)
        return ShownNotebook(path.name, shown(notebook["cells"], notebook.get("metadata"), folders))
    with path.open("rb") as file:
        return ShownNotebook(path.name, [], file.read(PEEK_BYTES).decode(errors="replace"))


def handed_in_files(course: Course, assignment: str, student: str) -> dict[str, Path]:
    """A link is never followed: it could lead to any file of the instructor's."""
    folder = course.folder("submitted", assignment, student)
    if not folder.is_dir() or _is_linked(course, assignment, student):
        return {}
    paths = [path for path in walk(folder, CLUTTER) if is_plain_file(path)]
    return {path.relative_to(folder).as_posix(): path for path in paths[:MOST_FILES]}


def _is_linked(course: Course, assignment: str, student: str) -> bool:
    folder = course.folder("submitted", assignment, student)
    return folder.is_symlink() or folder.parent.is_symlink()


def _moment(when: str) -> str:
    return f"{datetime.fromisoformat(when).astimezone():%d %b %Y, %H:%M %Z}".lstrip("0")


@cache
def _templates() -> Environment:
    environment = templates_of("autograder.desk")
    environment.filters.update(
        markdown=lambda text: Markup(show_markdown(text)), moment=_moment, handle=handle_of
    )
    environment.globals.update(address=address)
    return environment
