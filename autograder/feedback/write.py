"""Bring the feedback folder and its zip up to date with the gradebook."""

import glob
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.base.files import is_plain_file, replace_file
from autograder.feedback.page import PageMaker
from autograder.safe_html.document import GENERATOR
from autograder.store.course import Course
from autograder.store.receipts import feedback_name
from autograder.store.standing import Result
from autograder.store.standings import load_results

EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
"""What `nbgrader release_feedback` needs beside a page."""


@dataclass(frozen=True)
class FeedbackSummary:
    archive: Path
    results: list[Result]
    """The students who got pages."""
    pages: list[Path] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Students whose page lacks their work, because the autograded notebook is damaged."""


def write_feedback(course: Course, assignment: str) -> FeedbackSummary:
    """Write every page afresh, and remove those of work that is no longer there."""
    course.require(assignment)
    with course.exclusive(assignment):
        everyone = load_results(course, assignment)
        summary = FeedbackSummary(
            archive=course.root / course.directory.feedback_directory / f"{assignment}.zip",
            results=[result for result in everyone if result.status != "missing"],
        )
        names = _notebooks(course, assignment, everyone)
        makers = [PageMaker(course, assignment, notebook) for notebook in names]
        summary.archive.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=summary.archive.parent) as scratch:
            draft = Path(scratch) / summary.archive.name
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for result in summary.results:
                    _write_pages(course, assignment, result, makers, archive, summary)
            draft.replace(summary.archive)
        _remove_stale_pages(course, assignment, set(summary.pages), names)
    return summary


def _notebooks(course: Course, assignment: str, results: list[Result]) -> list[str]:
    masters = {path.stem for path in course.folder("source", assignment).glob("[!.]*.ipynb")}
    return sorted(masters | {mark.notebook for result in results for mark in result.marks})


def _write_pages(
    course: Course,
    assignment: str,
    result: Result,
    makers: list[PageMaker],
    archive: ZipFile,
    summary: FeedbackSummary,
) -> None:
    folder = course.folder("feedback", assignment, result.student)
    for maker in makers:
        page, path = maker.make(result), folder / f"{maker.notebook}.html"
        replace_file(path, page.content)
        archive.write(path, feedback_name(course, assignment, result.student, maker.notebook))
        summary.pages.append(path)
        if page.is_work_lost and result.student not in summary.unreadable:
            summary.unreadable.append(result.student)
    for name in EXCHANGE_FILES:
        handed_in = course.folder("submitted", assignment, result.student) / name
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
