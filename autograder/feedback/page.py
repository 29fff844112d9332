"""One student's feedback on one notebook."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nbformat import NotebookNode, from_dict
from pygments.formatters.html import HtmlFormatter

from autograder.feedback.hidden import WithholdHiddenTests
from autograder.notebook.cells import role_of
from autograder.safe_html.cells import ShownCell, show_cells, show_markdown
from autograder.safe_html.document import render_page
from autograder.safe_html.notebook import nbgrader_fields
from autograder.store.course import Course
from autograder.store.outline import Outline
from autograder.store.standing import Grade, Standing


@dataclass(frozen=True)
class Page:
    content: bytes
    is_work_lost: bool
    """Its autograded notebook is there, but cannot be read."""


class PageMaker:
    """Makes the page on one notebook for any student."""

    def __init__(self, course: Course, assignment: str, notebook: str) -> None:
        self.course, self.assignment, self.notebook = course, assignment, notebook
        self.headings = Outline(course, assignment).headings
        released = _read(course.folder("release", assignment) / f"{notebook}.ipynb")
        self.released_tests = {
            tags.get("grade_id", ""): "".join(cell.source)
            for cell in (released.cells if released else [])
            if role_of(tags := nbgrader_fields(cell)) == "test"
        }
        self.censor = WithholdHiddenTests(config=course.config)

    def make(self, standing: Standing) -> Page:
        path = self.course.folder("autograded", self.assignment, standing.student)
        path /= f"{self.notebook}.ipynb"
        # A score given to held work has no marks behind it, and any notebook is an older attempt.
        is_present = standing.is_scored and path.exists()
        notebook = _read(path) if is_present else None
        cells = self._cells(notebook, standing.student) if notebook else []
        prefix = f"{self.notebook}/"
        comments = {
            key.removeprefix(prefix): show_markdown(comment)
            for key, comment in standing.comments.items()
            if key.startswith(prefix) and comment
        }
        grades = {grade.name: grade for grade in standing.grades if grade.notebook == self.notebook}
        shown = [cell.name for cell in cells]
        # A comment may stand on an answer that carries no points itself.
        rows = [name for name in dict.fromkeys([*shown, *grades, *comments]) if name]
        content = render_page(
            "autograder.feedback",
            "page",
            assignment=self.assignment,
            notebook=self.notebook,
            standing=standing,
            rows=[name for name in rows if name in grades or name in comments],
            given_comment=show_markdown(standing.given.comment if standing.given else ""),
            grades=grades,
            comments=comments,
            titles={name: self.headings.get(prefix + name) for name in rows},
            cells=cells,
            shown=shown,
            repairs=[standing.told(note) for note in standing.weighing("repair")],
            waiting=sum(grade.max_score for grade in standing.unmarked),
            outcome=outcome,
            code_styles=_code_styles(),
        )
        return Page(content, is_work_lost=is_present and notebook is None)

    def _cells(self, notebook: NotebookNode, student: str) -> list[ShownCell]:
        # Never autograded/: code could have written pictures there while hidden tests ran.
        folders = [
            self.course.folder("submitted", self.assignment, student),
            self.course.folder("release", self.assignment),
        ]
        return show_cells(self.censor.withhold(notebook, self.released_tests), folders)


def outcome(grade: Grade) -> str:
    """Name the style that a grade is shown in."""
    if grade.score is None:
        return "waiting"
    if grade.max_score == 0 and grade.verdict.message:
        return "none"
    return "full" if grade.score >= grade.max_score else "partial" if grade.score > 0 else "none"


def _read(path: Path) -> NotebookNode | None:
    """Skip nbformat's slow validation: `defuse` rebuilds everything that the page uses."""
    try:
        notebook = from_dict(json.loads(path.read_bytes()))
        is_whole = all(
            cell.cell_type and isinstance(cell.metadata, dict) for cell in notebook.cells
        )
    except (OSError, ValueError, AttributeError, TypeError, RecursionError):
        return None
    return notebook if is_whole else None


@cache
def _code_styles() -> str:
    return "\n".join(HtmlFormatter().get_token_style_defs(".highlight"))
