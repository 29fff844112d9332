"""One student's feedback on one notebook."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nbformat import NotebookNode, from_dict
from pygments.formatters.html import HtmlFormatter

from autograder.feedback.hidden import WithholdHiddenTests
from autograder.feedback.notebook import feedback_notebook
from autograder.feedback.parts import points_of_part, tone_of_part
from autograder.feedback.words import lead, result_of, tone_of
from autograder.notebook.cells import role_of
from autograder.safe_html.cells import show_cells, show_markdown
from autograder.safe_html.document import render_page
from autograder.safe_html.notebook import nbgrader_fields, read_loosely
from autograder.store.course import Course
from autograder.store.outline import Outline
from autograder.store.standing import Standing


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
        notebook = self._students_view(standing)
        # Never autograded/: code could have written pictures there while hidden tests ran.
        folders = [
            self.course.folder("submitted", self.assignment, standing.work_id),
            self.course.folder("release", self.assignment),
        ]
        cells = show_cells(notebook, folders) if notebook else []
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
            lead=lead(standing),
            tone_of=tone_of,
            tone_of_part=tone_of_part,
            points_of_part=points_of_part,
            result_of=result_of,
            code_styles=_code_styles(),
        )
        is_present = standing.is_scored and self._path(standing).exists()
        return Page(content, is_work_lost=is_present and notebook is None)

    def as_notebook(self, standing: Standing) -> bytes:
        return feedback_notebook(standing, self.notebook, self._students_view(standing))

    def _path(self, standing: Standing) -> Path:
        folder = self.course.folder("autograded", self.assignment, standing.work_id)
        return folder / f"{self.notebook}.ipynb"

    def _students_view(self, standing: Standing) -> NotebookNode | None:
        # Held work's notebook, if it has one, is of an older attempt.
        notebook = _read(self._path(standing)) if standing.is_scored else None
        return notebook and self.censor.withhold(notebook, self.released_tests)


def _read(path: Path) -> NotebookNode | None:
    return from_dict(notebook) if (notebook := read_loosely(path)) else None


@cache
def _code_styles() -> str:
    return "\n".join(HtmlFormatter().get_token_style_defs(".highlight"))
