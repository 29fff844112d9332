"""Lay the report out."""

import os
from datetime import datetime
from pathlib import Path

from autograder.base.files import replace_file
from autograder.feedback.statistics import (
    commonest_mistakes,
    grouped,
    histogram,
    is_struggling,
    questions,
    spread,
)
from autograder.safe_html.document import render_page
from autograder.store.course import Course
from autograder.store.doubts import open_doubts
from autograder.store.outline import Outline
from autograder.store.standing import Standing, distinct_work
from autograder.store.standings import load_standings


def report_path(course: Course, assignment: str) -> Path:
    return course.root / "reports" / f"{assignment}.html"


def write_report(course: Course, assignment: str, standings: list[Standing] | None = None) -> Path:
    """Write `reports/ASSIGNMENT.html` and return its path."""
    standings = load_standings(course, assignment) if standings is None else standings
    path = report_path(course, assignment)
    graded = [standing for standing in standings if standing.score is not None]
    held = [standing for standing in standings if standing.status == "held"]
    timed = sorted((standing for standing in graded if standing.seconds), key=lambda r: -r.seconds)
    scores = [standing.score for standing in graded if standing.score is not None]
    max_score = max((standing.max_score for standing in standings), default=0.0)
    asked = questions(distinct_work(standings))
    notebooks = sorted({question.cell.notebook for question in asked})
    page = render_page(
        "autograder.feedback",
        "report",
        assignment=assignment,
        written=datetime.now().astimezone().strftime("%d %B %Y, %H:%M %Z").lstrip("0"),
        standings=standings,
        graded=graded,
        held=held,
        held_reasons=grouped((s.weighing("hold")[0].words(s.titles), s) for s in held),
        flags=grouped((s.told(note), s) for s in standings for note in s.weighing("flag")),
        doubts=open_doubts(standings),
        mistakes=commonest_mistakes(asked),
        work=_work_folders(course, assignment, standings),
        struggling=list(filter(is_struggling, graded)),
        max_score=max_score,
        spread=spread(scores),
        bars=histogram(scores, max_score),
        questions=asked,
        headings=Outline(course, assignment).headings,
        notebooks=notebooks,
        timed=timed,
        times=spread([standing.seconds for standing in timed]),
        links=_feedback_links(course, assignment, standings, path.parent),
    )
    replace_file(path, page)
    return path


def _work_folders(course: Course, assignment: str, standings: list[Standing]) -> dict[str, str]:
    """Each student's folder, from the course's."""
    folders = course.submissions(assignment)
    return {
        standing.student: Path(os.path.relpath(folders[standing.work_id], course.root)).as_posix()
        for standing in standings
        if standing.work_id in folders
    }


def _feedback_links(
    course: Course, assignment: str, standings: list[Standing], start: Path
) -> dict[str, str]:
    links = {}
    for standing in standings:
        folder = course.folder("feedback", assignment, standing.student)
        pages = (folder / f"{grade.notebook}.html" for grade in standing.grades)
        if standing.has_feedback and (page := next(filter(Path.exists, pages), None)):
            links[standing.student] = Path(os.path.relpath(page, start)).as_posix()
    return links
