"""Who was late, and what it costs. Worked out on each reading, so that later marks count."""

import logging
import math
from dataclasses import replace
from datetime import datetime, timedelta

from nbgrader.api import SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import bindparam, update

from autograder.base.errors import CourseError
from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.decisions import Decisions, deciding
from autograder.store.receipts import Receipt, read_receipt
from autograder.store.sheet import Sheet, sheet_in
from autograder.store.standing import Lateness
from autograder.store.times import to_utc, zone_named

SECONDS_A_DAY = 24 * 60 * 60


class LatePolicy:
    def __init__(self, course: Course, assignment: str, sheet: Sheet, decisions: Decisions) -> None:
        self._course, self._assignment = course, assignment
        self._sheet, self._decisions = sheet, decisions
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

    def judge(self, student: str, *, is_held: bool = False) -> Lateness:
        receipt = read_receipt(self._course, self._assignment, student)
        lateness = self._judge(student, receipt, is_held)
        flags = [Note("worded_flag", detail=flag) for flag in (receipt.flags if receipt else [])]
        return replace(lateness, notes=[*flags, *lateness.notes])

    def _judge(self, student: str, receipt: Receipt | None, is_held: bool) -> Lateness:
        submission = self._sheet.submissions.get(student)
        # For held work, the gradebook may still have the time of an earlier attempt.
        stored = submission.timestamp if submission and not (is_held and receipt) else None
        time = self._time(stored, receipt)
        if time is None or self._sheet.due is None:
            return self._without_a_clock(receipt)
        extension = (submission.extension if submission else None) or timedelta()
        if student in self._decisions.extensions:
            extension = timedelta(seconds=self._decisions.extensions[student])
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

    def _without_a_clock(self, receipt: Receipt | None) -> Lateness:
        if not receipt or not receipt.marked_late:
            is_vouched_for = receipt is not None and receipt.lms == "Canvas"
            is_unknown = self._sheet.due is not None and not is_vouched_for
            return Lateness(is_time_unknown=is_unknown)
        kind = "late_by_unknown_time" if self._has_penalty else "marked_late"
        return Lateness(True, notes=[Note(kind, detail=receipt.lms)])

    def _penalty(self, student: str, score: float, seconds: float) -> float:
        share = math.ceil(seconds / SECONDS_A_DAY) * self._decisions.percent_a_day / 100
        try:
            by_plugin = float(self._plugin.late_submission_penalty(student, score, seconds) or 0)
        except Exception as error:
            raise CourseError(f"The late plugin fails for {student}: {error!r}") from error
        return max(0.0, min(score, max(share * score, by_plugin)))


def store_penalties(course: Course, assignment: str) -> None:
    """Write the current penalties and extensions where `nbgrader export` reads them."""
    if not course.has_gradebook:
        return
    with deciding(course, assignment) as decisions, course.transaction(writes=True) as connection:
        sheet = sheet_in(connection, assignment)
        policy = LatePolicy(course, assignment, sheet, decisions)
        penalties, extensions = [], []
        for student, submission in sheet.submissions.items():
            owed = policy.judge(student).penalties
            penalties += [
                {"key": key, "late_submission_penalty": owed.get(notebook)}
                for notebook, key in submission.notebook_ids.items()
            ]
            if student in decisions.extensions and sheet.due:
                extension = timedelta(seconds=decisions.extensions.pop(student))
                extensions.append({"key": submission.id, "extension": extension or None})
        for table, rows in ((SubmittedNotebook, penalties), (SubmittedAssignment, extensions)):
            if rows:
                connection.execute(update(table).where(table.id == bindparam("key")), rows)
