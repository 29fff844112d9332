"""What an instructor sets by hand: due dates, extensions, times of handing in, and scores."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from difflib import get_close_matches

from autograder.base.errors import CourseError
from autograder.store.course import Course
from autograder.store.decisions import Decisions, deciding, read_decisions
from autograder.store.lateness import store_penalties
from autograder.store.receipts import read_receipt, write_receipt
from autograder.store.sheet import Sheet, read_sheet
from autograder.store.standing import GivenScore
from autograder.store.standings import load_standings
from autograder.store.times import choose_zone, parse_moment, show_moment

MAX_EXTENSION_DAYS = 3650


def set_due(
    course: Course,
    assignment: str,
    when: str | None,
    timezone: str = "",
    percent_a_day: float | None = None,
) -> None:
    """Change what is given and keep the rest."""
    if percent_a_day is not None and not 0 <= percent_a_day <= 100:
        raise CourseError("The penalty is a percentage a day, from 0 to 100.")
    with _deciding(course, assignment) as decisions:
        decisions.timezone = timezone or decisions.timezone
        zone, _ = choose_zone(course, decisions.timezone)
        if percent_a_day is not None:
            decisions.percent_a_day = percent_a_day
        if when is not None:
            due = parse_moment(when, zone)
            with course.gradebook() as gradebook:
                gradebook.update_or_create_assignment(assignment, duedate=due)


def describe_due(course: Course, assignment: str) -> str:
    course.require(assignment)
    if (due := _sheet(course, assignment).due) is None:
        return f"{assignment} has no due date."
    decisions = read_decisions(course, assignment)
    zone, zone_words = choose_zone(course, decisions.timezone)
    text = f"{assignment} is due {show_moment(due, zone)} ({zone_words})."
    if decisions.percent_a_day:
        text += f" Each day begun after that costs {decisions.percent_a_day:g}% of the score."
    return text


def extend(
    course: Course, assignment: str, student: str, *, hours: float = 0, until: str | None = None
) -> str:
    """Replace the student's extension, and return their due date in words."""
    if not 0 <= hours <= 24 * MAX_EXTENSION_DAYS:
        raise CourseError(f"An extension lasts from 0 to {MAX_EXTENSION_DAYS} days.")
    with _deciding(course, assignment) as decisions:
        sheet = _sheet(course, assignment, student)
        due = _require_due(sheet, assignment)
        zone, _ = choose_zone(course, decisions.timezone)
        extension = timedelta(hours=hours) if until is None else parse_moment(until, zone) - due
        if extension < timedelta():
            raise CourseError(f"{until} is before the due date, {show_moment(due, zone)}.")
        decisions.extensions[student] = extension.total_seconds()
    return show_moment(due + extension, zone)


def set_handed_in(course: Course, assignment: str, student: str, when: str) -> str:
    """Say when collected work came in, and return that time in words."""
    with _deciding(course, assignment) as decisions:
        _require_due(_sheet(course, assignment, student), assignment)
        if not (receipt := read_receipt(course, assignment, student)):
            stamp = course.folder("submitted", assignment, student) / "timestamp.txt"
            raise CourseError(
                f"`course collect` has brought in no work of {student}'s. For other work, "
                f"write the time in {stamp} and run `course grade {assignment}`."
            )
        zone, _ = choose_zone(course, decisions.timezone)
        time = parse_moment(when, zone)
        write_receipt(course, assignment, student, replace(receipt, stated_time=time.isoformat()))
    return show_moment(time, zone)


def give_score(
    course: Course, assignment: str, student: str, points: float, comment: str | None = None
) -> None:
    """Give held, missing or provisional work a score. A corrected score keeps its comment."""
    with _deciding(course, assignment) as decisions:
        _sheet(course, assignment, student)
        standings = load_standings(course, assignment)
        if not (standing := next((s for s in standings if s.student == student), None)):
            raise CourseError(f"nbgrader_config.py excludes {student}.")
        if standing.status in ("graded", "unmarked") and not standing.given:
            raise CourseError(f"{student}'s work is graded. Change its marks with `course mark`.")
        if not math.isfinite(points) or not 0 <= points <= standing.max_score:
            raise CourseError(f"A score for {assignment} lies from 0 to {standing.max_score:g}.")
        if comment is None:
            comment = standing.given.comment if standing.given else ""
        decisions.scores[student] = GivenScore(
            points, comment, standing.submission_digest, standing.test_scores
        )


def clear_score(course: Course, assignment: str, student: str) -> float:
    """Drop a given score, and return what it was."""
    with _deciding(course, assignment) as decisions:
        if student not in decisions.scores:
            raise CourseError(f"You have given {student} no score for {assignment}.")
        return decisions.scores.pop(student).points


@contextmanager
def _deciding(course: Course, assignment: str) -> Iterator[Decisions]:
    course.require(assignment)
    with deciding(course, assignment) as decisions:
        yield decisions
    store_penalties(course, assignment)


def _sheet(course: Course, assignment: str, student: str | None = None) -> Sheet:
    sheet = read_sheet(course, assignment)
    if student is not None and student not in (
        known := {*sheet.students, *course.submissions(assignment)}
    ):
        alike = get_close_matches(student, known, cutoff=0.5)
        hint = f"Did you mean {' or '.join(alike)}?"
        add = f"`nbgrader db student add {student}` adds one."
        raise CourseError(f"There is no student {student!r}. {hint if alike else add}")
    return sheet


def _require_due(sheet: Sheet, assignment: str) -> datetime:
    if sheet.due is None:
        raise CourseError(
            f"{assignment} has no due date. Run `course due {assignment} WHEN` first."
        )
    return sheet.due
