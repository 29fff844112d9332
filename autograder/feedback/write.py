"""Bring the feedback folder and its zip up to date with the gradebook."""

import glob
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.base.errors import CourseError
from autograder.base.files import is_plain_file, replace_file
from autograder.feedback.page import PageMaker
from autograder.safe_html.document import GENERATOR
from autograder.store.course import Course
from autograder.store.outline import Outline
from autograder.store.receipts import feedback_name
from autograder.store.standing import Standing
from autograder.store.standings import load_standings

EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
"""What `nbgrader release_feedback` needs beside a page."""


@dataclass(frozen=True)
class FeedbackSummary:
    archive: Path
    everyone: list[Standing]
    pages: list[Path] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Students whose page lacks their work, because the autograded notebook is damaged."""

    @property
    def standings(self) -> list[Standing]:
        """The students who get pages."""
        return [standing for standing in self.everyone if standing.status != "missing"]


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
        summary = FeedbackSummary(
            archive=course.root / course.directory.feedback_directory / f"{assignment}.zip",
            everyone=everyone,
        )
        names = _notebooks(course, assignment, everyone)
        makers = [PageMaker(course, assignment, notebook) for notebook in names]
        summary.archive.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=summary.archive.parent) as scratch:
            draft = Path(scratch) / summary.archive.name
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for standing in summary.standings:
                    _write_pages(course, assignment, standing, makers, archive, summary)
            draft.replace(summary.archive)
        _remove_stale_pages(course, assignment, set(summary.pages), names)
    return summary


def _notebooks(course: Course, assignment: str, standings: list[Standing]) -> list[str]:
    masters = {path.stem for path in Outline(course, assignment).paths}
    return sorted(masters | {grade.notebook for standing in standings for grade in standing.grades})


def _write_pages(
    course: Course,
    assignment: str,
    standing: Standing,
    makers: list[PageMaker],
    archive: ZipFile,
    summary: FeedbackSummary,
) -> None:
    folder = course.folder("feedback", assignment, standing.student)
    for maker in makers:
        page, path = maker.make(standing), folder / f"{maker.notebook}.html"
        replace_file(path, page.content)
        archive.write(path, feedback_name(course, assignment, standing.student, maker.notebook))
        summary.pages.append(path)
        if page.is_work_lost and standing.student not in summary.unreadable:
            summary.unreadable.append(standing.student)
    for name in EXCHANGE_FILES:
        handed_in = course.folder("submitted", assignment, standing.student) / name
        if is_plain_file(handed_in):
            replace_file(folder / name, handed_in.read_bytes())
        else:
            (folder / name).unlink(missing_ok=True)


def _remove_stale_pages(
    course: Course, assignment: str, fresh: set[Path], notebooks: list[str]
) -> None:
    """Remove our old pages and nbgrader's, but nothing that the instructor put beside them."""
    pattern = glob.escape(str(course.folder("feedback", assignment, "\0"))).replace("\0", "*")
    for path in set(map(Path, glob.glob(f"{pattern}/*.html"))) - fresh:  # noqa: PTH207
        if path.stem in notebooks or GENERATOR.encode() in path.read_bytes():
            path.unlink()
