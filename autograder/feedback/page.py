"""One student's feedback on one notebook."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nbformat import NotebookNode, from_dict
from pygments.formatters.html import HtmlFormatter

from autograder.feedback.handout import read_handout
from autograder.feedback.hidden import WithholdHiddenTests
from autograder.safe_html.cells import ShownCell, show_cells, show_markdown
from autograder.safe_html.document import render_page
from autograder.store.course import Course
from autograder.store.standing import Mark, Result


@dataclass(frozen=True)
class Page:
    content: bytes
    is_work_lost: bool
    """Its autograded notebook is there, but cannot be read."""


class PageMaker:
    """Makes the page on one notebook for any student."""

    def __init__(self, course: Course, assignment: str, notebook: str) -> None:
        self.course, self.assignment, self.notebook = course, assignment, notebook
        self.handout = read_handout(course, assignment, notebook)
        self.censor = WithholdHiddenTests(config=course.config)

    def make(self, result: Result) -> Page:
        path = self.course.folder("autograded", self.assignment, result.student)
        path /= f"{self.notebook}.ipynb"
        # A score given to held work has no marks behind it, and any notebook is an older attempt.
        has_marks = not result.is_given or any(mark.score is not None for mark in result.marks)
        is_present = result.status == "graded" and has_marks and path.exists()
        notebook = _read(path) if is_present else None
        cells = self._cells(notebook, result.student) if notebook else []
        prefix = f"{self.notebook}/"
        comments = {
            key.removeprefix(prefix): show_markdown(comment)
            for key, comment in result.comments.items()
            if key.startswith(prefix) and comment
        }
        marks = {mark.name: mark for mark in result.marks if mark.notebook == self.notebook}
        shown = [cell.name for cell in cells]
        # A comment may stand on an answer that carries no points itself.
        rows = [name for name in dict.fromkeys([*shown, *marks, *comments]) if name]
        content = render_page(
            "autograder.feedback",
            "page",
            assignment=self.assignment,
            notebook=self.notebook,
            result=result,
            rows=[name for name in rows if name in marks or name in comments],
            has_marks=has_marks,
            given_comment=show_markdown(result.given_comment),
            marks=marks,
            comments=comments,
            titles=self.handout.titles,
            cells=cells,
            shown=shown,
            waiting=sum(mark.max_score for mark in result.marks if mark.score is None),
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
        return show_cells(self.censor.withhold(notebook, self.handout.tests), folders)


def outcome(mark: Mark) -> str:
    """Name the style that a mark is shown in."""
    if mark.score is None:
        return "waiting"
    if mark.max_score == 0 and mark.message:
        return "none"
    return "full" if mark.score >= mark.max_score else "partial" if mark.score > 0 else "none"


def _read(path: Path) -> NotebookNode | None:
    """Skip nbformat's slow validation: `defuse` rebuilds everything that the page uses."""
    try:
        notebook = from_dict(json.loads(path.read_bytes()))
        is_whole = all(
            cell.cell_type and isinstance(cell.metadata, dict) for cell in notebook.cells
        )
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None
    return notebook if is_whole else None


@cache
def _code_styles() -> str:
    return "\n".join(HtmlFormatter().get_token_style_defs(".highlight"))
