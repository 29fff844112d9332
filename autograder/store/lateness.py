"""Who was late, and what it costs. Worked out on each reading, so that later marks count."""

import logging
import math
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from nbgrader.api import SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from autograder.base.errors import CourseError
from autograder.store.course import Course
from autograder.store.decisions import Decisions, read_decisions, write_decisions
from autograder.store.receipts import Receipt, read_receipt
from autograder.store.sheet import Sheet, read_sheet
from autograder.store.times import to_utc, zone_named

SECONDS_A_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Lateness:
    late: bool = False
    seconds: float = 0.0
    penalties: dict[str, float] = field(default_factory=dict)
    """By notebook. Empty where no rule gives a penalty, which nbgrader tells from one of zero."""
    flags: list[str] = field(default_factory=list)
    is_settled: bool = True
    """False while a penalty is owed whose size is not known."""
    is_time_unknown: bool = False


class LatePolicy:
    def __init__(self, course: Course, assignment: str, sheet: Sheet, decisions: Decisions) -> None:
        self._assignment, self._sheet, self._decisions = assignment, sheet, decisions
        self._zone = zone_named(decisions.timezone) if decisions.timezone else None
        try:
            step = AssignLatePenalties(config=course.config, log=logging.getLogger(__name__))
            step.init_plugin()
        except Exception as error:
            raise CourseError(f"The late plugin does not load: {error}") from error
        self._plugin = step.plugin_inst
        is_idle = (
            type(self._plugin) is LateSubmissionPlugin and self._plugin.penalty_method == "none"
        )
        self._has_penalty = bool(decisions.percent_a_day) or not is_idle

    def judge(self, student: str, receipt: Receipt | None, *, is_held: bool = False) -> Lateness:
        submission = self._sheet.submissions.get(student)
        # For held work, the gradebook may still have the time of an earlier attempt.
        stored = submission.timestamp if submission and not (is_held and receipt) else None
        time = self._time(stored, receipt)
        if time is None or self._sheet.due is None:
            return self._without_a_clock(student, receipt, time)
        extension = submission.extension if submission else None
        if extension is None:
            extension = timedelta(seconds=self._decisions.extensions.get(student, 0))
        seconds = (time - self._sheet.due - extension).total_seconds()
        if seconds <= 0:
            return Lateness()
        totals = submission.totals() if submission and self._has_penalty else {}
        penalties = {name: self._penalty(student, total, seconds) for name, total in totals.items()}
        return Lateness(True, seconds, penalties)

    def _time(self, stored: datetime | None, receipt: Receipt | None) -> datetime | None:
        if receipt and receipt.stated_time:
            return datetime.fromisoformat(receipt.stated_time)
        if not receipt or not receipt.stamp:
            return stored
        stamp = datetime.fromisoformat(receipt.stamp)
        if stored not in (None, stamp):
            return stored
        # `course due` may have named the zone only after the work was collected.
        return to_utc(datetime.fromisoformat(receipt.time), self._zone) if self._zone else stamp

    def _without_a_clock(
        self, student: str, receipt: Receipt | None, time: datetime | None
    ) -> Lateness:
        if not receipt or not receipt.marked_late:
            is_vouched_for = receipt is not None and receipt.lms == "Canvas"
            is_unknown = self._sheet.due is not None and not is_vouched_for
            return Lateness(is_time_unknown=is_unknown)
        flag = f"{receipt.lms} marks this work late"
        if time is None:
            flag += ", but does not say by how much"
        if self._has_penalty:
            command = f"handed-in {self._assignment} {student}"
            if self._sheet.due is None:
                command = f"due {self._assignment}"
            flag += f". The penalty waits for `course {command} WHEN`"
        return Lateness(True, flags=[f"{flag}."], is_settled=not self._has_penalty)

    def _penalty(self, student: str, score: float, seconds: float) -> float:
        share = math.ceil(seconds / SECONDS_A_DAY) * self._decisions.percent_a_day / 100
        try:
            by_plugin = float(self._plugin.late_submission_penalty(student, score, seconds) or 0)
        except Exception as error:
            raise CourseError(f"The late plugin fails for {student}: {error!r}") from error
        return max(0.0, min(score, max(share * score, by_plugin)))


def store_penalties(course: Course, assignment: str) -> None:
    """Write the current penalties and extensions where `nbgrader export` reads them.

    The caller holds `course.exclusive(assignment)`.
    """
    decisions = read_decisions(course, assignment)
    with course.gradebook() as gradebook:
        sheet = read_sheet(gradebook, assignment)
        policy = LatePolicy(course, assignment, sheet, decisions)
        penalties, extensions = [], []
        for student, submission in sheet.submissions.items():
            owed = policy.judge(student, read_receipt(course, assignment, student)).penalties
            penalties += [
                {"id": key, "late_submission_penalty": owed.get(notebook)}
                for notebook, key in submission.notebook_ids.items()
            ]
            if student in decisions.extensions and submission.extension is None and sheet.due:
                extension = timedelta(seconds=decisions.extensions[student])
                extensions.append({"id": submission.id, "extension": extension})
        for table, rows in ((SubmittedNotebook, penalties), (SubmittedAssignment, extensions)):
            if rows:
                gradebook.db.execute(update(table), rows)
        gradebook.db.commit()
    if sheet.due and (moved := decisions.extensions.keys() & sheet.submissions):
        for student in moved:
            del decisions.extensions[student]
        write_decisions(course, assignment, decisions)


def refresh_penalties(course: Course, assignment: str) -> None:
    """Store the penalties, which marking changes, unless the course is busy or read-only."""
    with suppress(CourseError, OSError, OperationalError), course.exclusive(assignment):
        store_penalties(course, assignment)
