"""Lay the report out."""

import os
from datetime import datetime
from pathlib import Path

from autograder.base.files import replace_file
from autograder.feedback.handout import read_handout
from autograder.feedback.statistics import grouped, histogram, is_struggling, questions, spread
from autograder.safe_html.document import render_page
from autograder.store.course import Course
from autograder.store.standing import Result
from autograder.store.standings import load_results


def write_report(course: Course, assignment: str, results: list[Result] | None = None) -> Path:
    """Write `reports/ASSIGNMENT.html` and return its path."""
    results = load_results(course, assignment) if results is None else results
    path = course.root / "reports" / f"{assignment}.html"
    graded = [result for result in results if result.status == "graded"]
    held = [result for result in results if result.status == "held"]
    timed = sorted((result for result in graded if result.seconds), key=lambda r: -r.seconds)
    scores = [result.score for result in graded if result.score is not None]
    max_score = max((result.max_score for result in results), default=0.0)
    asked = questions(results)
    notebooks = sorted({question.cell.notebook for question in asked})
    page = render_page(
        "autograder.feedback",
        "report",
        assignment=assignment,
        written=datetime.now().astimezone().strftime("%d %B %Y, %H:%M %Z").lstrip("0"),
        results=results,
        graded=graded,
        held=held,
        held_reasons=grouped((" ".join(result.flags), result) for result in held),
        flags=grouped((flag, r) for r in results if r.status != "held" for flag in r.flags),
        struggling=list(filter(is_struggling, graded)),
        max_score=max_score,
        spread=spread(scores),
        bars=histogram(scores, max_score),
        questions=asked,
        titles={name: read_handout(course, assignment, name).titles for name in notebooks},
        timed=timed,
        times=spread([result.seconds for result in timed]),
        links=_feedback_links(course, assignment, results, path.parent),
    )
    replace_file(path, page)
    return path


def _feedback_links(
    course: Course, assignment: str, results: list[Result], start: Path
) -> dict[str, str]:
    links = {}
    for result in results:
        folder = course.folder("feedback", assignment, result.student)
        pages = (folder / f"{mark.notebook}.html" for mark in result.marks)
        if result.status != "missing" and (page := next(filter(Path.exists, pages), None)):
            links[result.student] = Path(os.path.relpath(page, start)).as_posix()
    return links
