"""Bring the feedback folder up to date with the gradebook."""

import glob
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex

from autograder.base.errors import CourseError
from autograder.base.files import is_plain_file, replace_file
from autograder.feedback.page import PageMaker
from autograder.safe_html.document import GENERATOR
from autograder.store.course import Course
from autograder.store.outline import Outline
from autograder.store.standing import Standing
from autograder.store.standings import load_standings


@dataclass(frozen=True)
class FeedbackSummary:
    everyone: list[Standing]
    makers: dict[str, PageMaker]
    """By notebook."""
    pages: list[Path] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Students whose page lacks their work, because the autograded notebook is damaged."""

    @property
    def standings(self) -> list[Standing]:
        """The students who get pages."""
        return [standing for standing in self.everyone if standing.has_feedback]

    def as_notebook(self, standing: Standing, notebook: str) -> bytes:
        return self.makers[notebook].as_notebook(standing)


def write_feedback(course: Course, assignment: str) -> FeedbackSummary:
    """Write every page afresh, and remove those of work that is no longer there."""
    course.require(assignment)
    with course.exclusive(assignment):
        everyone = load_standings(course, assignment)
        if any(note.kind == "source_changed" for s in everyone for note in s.notes):
            raise CourseError(
                f"{assignment} has changed since it was graded, so the old pages were left as they "
                f"are. Run `course grade {assignment}` first."
            )
        names = _notebooks(course, assignment, everyone)
        makers = {notebook: PageMaker(course, assignment, notebook) for notebook in names}
        summary = FeedbackSummary(everyone, makers)
        for standing in summary.standings:
            _write_pages(course, assignment, standing, summary)
            _write_exchange_files(course, assignment, standing)
        _remove_stale_pages(course, assignment, set(summary.pages), names)
    return summary


def _notebooks(course: Course, assignment: str, standings: list[Standing]) -> list[str]:
    masters = {path.stem for path in Outline(course, assignment).paths}
    return sorted(masters | {grade.notebook for standing in standings for grade in standing.grades})


def _write_pages(
    course: Course, assignment: str, standing: Standing, summary: FeedbackSummary
) -> None:
    folder = course.folder("feedback", assignment, standing.student)
    for notebook, maker in summary.makers.items():
        page, path = maker.make(standing), folder / f"{notebook}.html"
        replace_file(path, page.content)
        summary.pages.append(path)
        if page.is_work_lost and standing.student not in summary.unreadable:
            summary.unreadable.append(standing.student)


def _write_exchange_files(course: Course, assignment: str, standing: Standing) -> None:
    """`nbgrader release_feedback` stops at the first page that lacks either of these.

    Work that came another way gets a secret that nobody knows, so nobody can fetch its page.
    """
    folder = course.folder("feedback", assignment, standing.student)
    for name, stand_in in (("timestamp.txt", ""), ("submission_secret.txt", token_hex(64))):
        handed_in = course.folder("submitted", assignment, standing.student) / name
        if is_plain_file(handed_in):
            replace_file(folder / name, handed_in.read_bytes())
        elif not (folder / name).exists():
            replace_file(folder / name, stand_in.encode())


def _remove_stale_pages(
    course: Course, assignment: str, fresh: set[Path], notebooks: list[str]
) -> None:
    """Remove our old pages and nbgrader's, but nothing that the instructor put beside them."""
    pattern = glob.escape(str(course.folder("feedback", assignment, "\0"))).replace("\0", "*")
    for path in set(map(Path, glob.glob(f"{pattern}/*.html"))) - fresh:  # noqa: PTH207
        if path.stem in notebooks or GENERATOR.encode() in path.read_bytes():
            path.unlink()
