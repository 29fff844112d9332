"""What an instructor sets by hand: due dates, extra time, times of handing in, and scores."""

import math
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from difflib import get_close_matches

from autograder.base.errors import CourseError
from autograder.base.wording import duration
from autograder.store.allowances import allowing, read_allowances
from autograder.store.course import Course
from autograder.store.decisions import Decisions, deciding, read_decisions
from autograder.store.groups import by_student, read_groups
from autograder.store.lateness import store_penalties
from autograder.store.people import read_people
from autograder.store.receipts import DAMAGED, Receipt, content_digest, read_receipt, write_receipt
from autograder.store.sheet import Sheet, read_sheet
from autograder.store.standing import GivenScore, distinct_work
from autograder.store.standings import load_standings
from autograder.store.times import choose_zone, parse_moment, show_moment

MAX_EXTENSION_DAYS = 3650
HOUR = timedelta(hours=1)


def set_due(
    course: Course,
    assignment: str,
    when: str | None,
    timezone: str = "",
    percent_a_day: float | None = None,
    grace_minutes: float | None = None,
) -> None:
    """Change what is given and keep the rest."""
    if percent_a_day is not None and not 0 <= percent_a_day <= 100:
        raise CourseError("The penalty is a percentage a day, from 0 to 100.")
    _require_length((grace_minutes or 0) / 60)
    with _deciding(course, assignment) as decisions:
        decisions.timezone = timezone or decisions.timezone
        zone, _ = choose_zone(course, decisions.timezone)
        if percent_a_day is not None:
            decisions.percent_a_day = percent_a_day
        if grace_minutes is not None:
            decisions.grace_minutes = grace_minutes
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
    if decisions.grace_minutes:
        text += f" Work is on time for {duration(60 * decisions.grace_minutes)} more."
    if decisions.percent_a_day:
        text += f" Each day begun after that costs {decisions.percent_a_day:g}% of the score."
    return text


def extend(
    course: Course, assignment: str, extensions: Mapping[str, float | str]
) -> dict[str, str]:
    """Replace these students' extensions, each by some hours or until a time.

    Return their due dates in words. If one is refused, none is changed.
    """
    with _deciding(course, assignment) as decisions:
        due = _require_due(_sheet(course, assignment, *extensions), assignment)
        zone, _ = choose_zone(course, decisions.timezone)
        dates = {}
        for student, given in extensions.items():
            hours = (parse_moment(given, zone) - due) / HOUR if isinstance(given, str) else given
            if hours < 0 and isinstance(given, str):
                raise CourseError(f"{given} is before the due date, {show_moment(due, zone)}.")
            _require_length(hours)
            decisions.extensions[student] = (hours * HOUR).total_seconds()
            dates[student] = show_moment(due + hours * HOUR, zone)
    return dates


def set_handed_in(course: Course, assignment: str, times: Mapping[str, str]) -> dict[str, str]:
    """Say when these students' work came in. Return the times in words."""
    with _deciding(course, assignment) as decisions:
        _require_due(_sheet(course, assignment, *times), assignment)
        zone, _ = choose_zone(course, decisions.timezone)
        moments = {student: parse_moment(when, zone) for student, when in times.items()}
        groups, folders = (
            by_student(read_groups(course, assignment)),
            course.submissions(assignment),
        )
        latest = {}
        for student in sorted(moments, key=moments.__getitem__):
            work = groups[student].holder if student in groups else student
            if work not in folders:
                raise CourseError(f"{student} has handed in nothing for {assignment}.")
            latest[work] = moments[student]
        for work, moment in latest.items():
            receipt = read_receipt(course, assignment, work)
            if receipt is None or receipt is DAMAGED:
                receipt = Receipt("", digest=content_digest(folders[work]))
            receipt = replace(receipt, stated_time=moment.isoformat())
            write_receipt(course, assignment, work, receipt)
    return {student: show_moment(moment, zone) for student, moment in moments.items()}


def excuse(course: Course, assignment: str, student: str, *, is_excused: bool = True) -> None:
    with _deciding(course, assignment) as decisions:
        _sheet(course, assignment, student)
        if is_excused:
            decisions.excused[student] = ""
        elif decisions.excused.pop(student, None) is None:
            raise CourseError(f"{student} is not excused from {assignment}.")


def mirror_excusals(course: Course, assignment: str, lms: str, students: Iterable[str]) -> None:
    """Replace the excusals that came from this LMS. Those that were given here stay."""
    with _deciding(course, assignment) as decisions:
        others = {student: by for student, by in decisions.excused.items() if by != lms}
        decisions.excused = dict.fromkeys(students, lms) | others


def allow(
    course: Course,
    student: str | None,
    *,
    hours: float | None = None,
    late_days: int | None = None,
    clear: bool = False,
) -> None:
    """Give a student a standing extension, or a student or everyone free late days."""
    _require_length(hours or 0)
    _require_length(24 * (late_days or 0))
    if student is None and hours is not None:
        raise CourseError("Name the student. To give everyone more time, use `course due`.")
    if student is not None:
        folders = (course.submissions(assignment) for assignment in course.assignments())
        _require_students([student], set(read_people(course)[1]).union(*folders))
    with allowing(course) as allowances:
        if student is None:
            allowances.late_days = late_days or 0
        elif clear:
            allowances.extensions.pop(student, None)
            allowances.own_late_days.pop(student, None)
        if student is not None and hours is not None:
            allowances.extensions[student] = (hours * HOUR).total_seconds()
        if student is not None and late_days is not None:
            allowances.own_late_days[student] = late_days
    for assignment in course.assignments():
        store_penalties(course, assignment)


def give_score(
    course: Course, assignment: str, student: str, points: float, comment: str | None = None
) -> None:
    """Give held, missing or provisional work a score. A corrected score keeps its comment."""
    with _deciding(course, assignment) as decisions:
        _sheet(course, assignment, student)
        work = _work_id(course, assignment, student)
        standings = distinct_work(load_standings(course, assignment))
        if student in decisions.excused:
            raise CourseError(
                f"{student} is excused. First run `course excuse {assignment} {student} --clear`."
            )
        if not (standing := next((s for s in standings if s.student == work), None)):
            raise CourseError(f"nbgrader_config.py excludes {student}.")
        if standing.status in ("graded", "unmarked") and not standing.given:
            raise CourseError(f"{student}'s work is graded. Change its marks with `course mark`.")
        if not math.isfinite(points) or not 0 <= points <= standing.max_score:
            raise CourseError(f"A score for {assignment} lies from 0 to {standing.max_score:g}.")
        if comment is None:
            comment = standing.given.comment if standing.given else ""
        decisions.scores[work] = GivenScore(
            points, comment, standing.submission_digest, standing.test_scores
        )


def clear_score(course: Course, assignment: str, student: str) -> float:
    """Drop a given score, and return what it was."""
    with _deciding(course, assignment) as decisions:
        if (work := _work_id(course, assignment, student)) not in decisions.scores:
            raise CourseError(f"You have given {student} no score for {assignment}.")
        return decisions.scores.pop(work).points


@contextmanager
def _deciding(course: Course, assignment: str) -> Iterator[Decisions]:
    course.require(assignment)
    with deciding(course, assignment) as decisions:
        yield decisions
    # The free late days that this assignment takes are not there for the later ones.
    allowances = read_allowances(course)
    has_late_days = allowances.late_days or allowances.own_late_days
    for name in course.assignments() if has_late_days else [assignment]:
        store_penalties(course, name)


def _work_id(course: Course, assignment: str, student: str) -> str:
    group = by_student(read_groups(course, assignment)).get(student)
    return group.holder if group else student


def _sheet(course: Course, assignment: str, *students: str) -> Sheet:
    sheet = read_sheet(course, assignment)
    _require_students(students, {*sheet.students, *course.submissions(assignment)})
    return sheet


def _require_students(students: Iterable[str], known: Set[str]) -> None:
    for student in students:
        if student not in known:
            alike = get_close_matches(student, known, cutoff=0.5)
            hint = f"Did you mean {' or '.join(alike)}?"
            add = f"`nbgrader db student add {student}` adds one."
            raise CourseError(f"There is no student {student!r}. {hint if alike else add}")


def _require_length(hours: float) -> None:
    if not 0 <= hours <= 24 * MAX_EXTENSION_DAYS:
        raise CourseError(f"Extra time lasts from 0 to {MAX_EXTENSION_DAYS} days.")


def _require_due(sheet: Sheet, assignment: str) -> datetime:
    if sheet.due is None:
        raise CourseError(
            f"{assignment} has no due date. Run `course due {assignment} WHEN` first."
        )
    return sheet.due
