"""Who was late, and what it costs. Worked out on each reading, so that later marks count."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from nbgrader.api import Assignment, SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import bindparam, select, update

from autograder.base.errors import CourseError
from autograder.notes import Note
from autograder.store.allowances import read_allowances
from autograder.store.course import Course
from autograder.store.decisions import Decisions, deciding, read_decisions
from autograder.store.groups import by_student, read_groups
from autograder.store.receipts import DAMAGED, Receipt, read_receipt
from autograder.store.sheet import Sheet, read_sheet, sheet_in
from autograder.store.standing import Lateness
from autograder.store.times import choose_zone, to_utc

DAY = timedelta(days=1)
NO_RECEIPT = Receipt("")


@dataclass(frozen=True)
class _Delay:
    after_due: timedelta
    after_grace: timedelta
    """From the end of the deadline's minute and of the grace period."""

    @property
    def days_begun(self) -> int:
        return max(0, math.ceil(self.after_grace / DAY))


@dataclass(frozen=True)
class _Balance:
    """A student's free late days."""

    left: int
    unsure_of: str = ""
    """An assignment that may have taken some more."""


class LatePolicy:
    """Judges a piece of work, by the id under which it lies. A group is late as one."""

    def __init__(self, course: Course, assignment: str, sheet: Sheet, decisions: Decisions) -> None:
        self._course, self._assignment = course, assignment
        self._sheet, self._decisions = sheet, decisions
        self._groups = by_student(read_groups(course, assignment))
        self._allowances = read_allowances(course)
        self._balances: dict[str, _Balance] = {}
        try:
            step = AssignLatePenalties(config=course.config, log=logging.getLogger(__name__))
            step.init_plugin()
        except Exception as error:
            raise CourseError(f"The late plugin does not load: {error}") from error
        self._plugin = step.plugin_inst
        is_idle = (
            type(self._plugin) is LateSubmissionPlugin and self._plugin.penalty_method == "none"
        )
        self.has_penalty = bool(decisions.percent_a_day) or not is_idle

    def judge(self, work: str, *, is_held: bool = False) -> Lateness:
        receipt = read_receipt(self._course, self._assignment, work) or NO_RECEIPT
        delay = self._delay(work, receipt, is_held=is_held)
        lateness = self._judged(work, receipt, delay) if delay else self._without_a_clock(receipt)
        drafts = [Note("draft", detail=receipt.lms)] * receipt.is_draft
        return replace(lateness, notes=[*receipt.notes, *drafts, *lateness.notes])

    def balance_after(self, student: str) -> _Balance:
        """The free late days that the student has once this assignment has taken its share."""
        if student not in self._balances:
            work = self._groups[student].holder if student in self._groups else student
            balance = self._balance_before(student)
            is_judged = (
                student not in self._decisions.excused and work not in self._decisions.scores
            )
            if balance.left and self.has_penalty and is_judged and work in self._folders:
                receipt = read_receipt(self._course, self._assignment, work) or NO_RECEIPT
                if delay := self._delay(work, receipt):
                    balance = replace(balance, left=balance.left - self._free_days(work, delay))
                elif self._without_a_clock(receipt) != Lateness():
                    balance = replace(balance, unsure_of=self._assignment)
            self._balances[student] = balance
        return self._balances[student]

    def _members(self, work: str) -> list[str]:
        return self._groups[work].members if work in self._groups else [work]

    def _delay(self, work: str, receipt: Receipt, *, is_held: bool = False) -> _Delay | None:
        submission = self._sheet.submissions.get(work)
        # For held work, the gradebook may still have the time of an earlier attempt.
        stored = submission.timestamp if submission and not (is_held and receipt.names) else None
        time = self._time(stored, receipt)
        due = max(self._due_dates(work, receipt), default=None)
        if time is None or due is None:
            return None
        grace = timedelta(minutes=self._decisions.grace_minutes)
        return _Delay(time - due, time - due.replace(second=59, microsecond=999_999) - grace)

    def _time(self, stored: datetime | None, receipt: Receipt) -> datetime | None:
        if receipt.stated_time:
            return to_utc(datetime.fromisoformat(receipt.stated_time))
        if not receipt.stamp:
            return stored
        stamp = to_utc(datetime.fromisoformat(receipt.stamp))
        if stored not in (None, stamp):
            return stored
        # `course due` may have named the zone only after the work was collected.
        return self._in_utc(receipt.time) if self._decisions.timezone else stamp

    def _due_dates(self, work: str, receipt: Receipt) -> Iterator[datetime]:
        """Each date that the work may be held to. The latest counts."""
        if not (own := self._in_utc(receipt.due) if receipt.due else self._sheet.due):
            return
        if receipt.extended_to:
            yield self._in_utc(receipt.extended_to)
        for student in {work, *self._members(work)}:
            yield own + timedelta(seconds=self._allowances.extensions.get(student, 0))
            if (extension := self._extension(student)) and self._sheet.due:
                yield self._sheet.due + extension

    def _extension(self, student: str) -> timedelta | None:
        if student in self._decisions.extensions:
            return timedelta(seconds=self._decisions.extensions[student])
        submission = self._sheet.submissions.get(student)
        return submission.extension if submission else None

    def _in_utc(self, time: str) -> datetime:
        zone, _ = choose_zone(self._course, self._decisions.timezone)
        return to_utc(datetime.fromisoformat(time), zone)

    def _without_a_clock(self, receipt: Receipt) -> Lateness:
        if receipt.marked_late:
            kind = "late_by_unknown_time" if self.has_penalty else "marked_late"
            return Lateness(True, notes=[Note(kind, detail=receipt.lms)])
        if self._sheet.due is None or receipt.lms == "Canvas":  # It would have marked the work.
            return Lateness()
        notes = [Note("time_unknown")] * self.has_penalty
        notes += [Note("time_unread", detail=receipt.unread_time)] * bool(receipt.unread_time)
        return Lateness(notes=notes, is_time_unknown=True)

    def _judged(self, work: str, receipt: Receipt, delay: _Delay) -> Lateness:
        lateness = Lateness(True, delay.after_due.total_seconds())
        if not delay.days_begun:
            return Lateness(is_in_time=True)
        if not self.has_penalty:
            return lateness
        notes = []
        if free := self._free_days(work, delay):
            unsure = {self._balance_before(member).unsure_of for member in self._members(work)}
            notes += [Note("late_days_unsure", detail=name) for name in sorted(unsure) if name]
        if receipt is DAMAGED or receipt.unread_extension:
            unread = "its receipt" if receipt is DAMAGED else f"“{receipt.unread_extension}”"
            if not any(map(self._extension, {work, *self._members(work)})):
                notes.append(Note("deadline_unsure", detail=unread))
        submission = self._sheet.submissions.get(work)
        totals = submission.totals() if submission and delay.days_begun > free else {}
        rest = _Delay(delay.after_due - free * DAY, delay.after_grace - free * DAY)
        penalties = {name: self._penalty(work, total, rest) for name, total in totals.items()}
        return replace(lateness, penalties=penalties, notes=notes, free_days=free)

    def _penalty(self, work: str, score: float, delay: _Delay) -> float:
        share = delay.days_begun * self._decisions.percent_a_day / 100
        seconds = delay.after_due.total_seconds()
        try:
            by_plugin = float(self._plugin.late_submission_penalty(work, score, seconds) or 0)
        except Exception as error:
            raise CourseError(f"The late plugin fails for {work}: {error!r}") from error
        return max(0.0, min(score, max(share * score, by_plugin)))

    def _free_days(self, work: str, delay: _Delay) -> int:
        """A group has the days that all of its members have, and each of them spends those."""
        members = [m for m in self._members(work) if m not in self._decisions.excused]
        return min([delay.days_begun, *(self._balance_before(member).left for member in members)])

    def _balance_before(self, student: str) -> _Balance:
        days = self._allowances.late_days_of(student)
        return self._previous.balance_after(student) if days and self._previous else _Balance(days)

    @cached_property
    def _previous(self) -> "LatePolicy | None":
        """That of the assignment that was due just before. Days are spent in that order."""
        if not self._sheet.due:
            return None
        with self._course.transaction() as connection:
            dated = select(Assignment.duedate, Assignment.name).where(
                Assignment.duedate.is_not(None)
            )
            dates = [(due, name) for due, name in connection.execute(dated)]
        if not (earlier := [date for date in dates if date < (self._sheet.due, self._assignment)]):
            return None
        return policy_of(self._course, max(earlier)[1])

    @cached_property
    def _folders(self) -> set[str]:
        return set(self._course.submissions(self._assignment))


def policy_of(course: Course, assignment: str) -> LatePolicy:
    sheet, decisions = read_sheet(course, assignment), read_decisions(course, assignment)
    return LatePolicy(course, assignment, sheet, decisions)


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
        for student in sheet.submissions.keys() & decisions.extensions.keys() if sheet.due else ():
            extension = timedelta(seconds=decisions.extensions.pop(student))
            extensions.append(
                {"key": sheet.submissions[student].id, "extension": extension or None}
            )
        for table, rows in ((SubmittedNotebook, penalties), (SubmittedAssignment, extensions)):
            if rows:
                connection.execute(update(table).where(table.id == bindparam("key")), rows)
