"""Joins the gradebook, the records and the instructor's decisions into one result a student."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from shlex import quote

from nbgrader.utils import parse_utc

from autograder.base.errors import CourseError
from autograder.notes import Verdict
from autograder.store.course import Course
from autograder.store.decisions import GivenScore, read_decisions
from autograder.store.lateness import Lateness, LatePolicy
from autograder.store.receipts import read_receipt
from autograder.store.records import Record, read_record, source_digest, submission_digest
from autograder.store.sheet import Submission, read_sheet
from autograder.store.standing import Mark, Result

DIGITS = 6  # Enough for any mark, and 0.1 + 0.2 comes out as 0.3.


def load_results(course: Course, assignment: str) -> list[Result]:
    """Return a result for everyone who is in the gradebook or handed in work, sorted by id."""
    course.require(assignment)
    reader = _Reader(course, assignment)
    excluded = {name.strip() for name in course.directory.student_id_exclude.split(",")}
    students = (reader.sheet.students.keys() | reader.folders) - excluded
    return [reader.result(student) for student in sorted(students)]


class _Reader:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.regrade = f"Run `course grade {assignment}`."
        with course.gradebook() as gradebook:
            self.sheet = read_sheet(gradebook, assignment)
        if not self.sheet.cells and not self.sheet.submissions:
            raise CourseError(f"The gradebook has no questions for {assignment}. {self.regrade}")
        self.cells = _in_reading_order(self.sheet.cells, course.folder("source", assignment))
        self.folders = course.submissions(assignment)
        self.source_digest = source_digest(course, assignment)
        self.decisions = read_decisions(course, assignment)
        self.policy = LatePolicy(course, assignment, self.sheet, self.decisions)

    def result(self, student: str) -> Result:
        is_in = student in self.folders
        digest = submission_digest(self.course, self.assignment, student) if is_in else ""
        result = self._from_grading(student, digest)
        if given := self.decisions.scores.get(student):
            return self._with_given_score(result, given, digest)
        return result

    def _from_grading(self, student: str, digest: str) -> Result:
        record = read_record(self.course, self.assignment, student)
        name, email = self.sheet.students.get(student, ("", ""))
        missing = Result(
            student=student,
            name=name,
            email=email,
            status="missing",
            score=None,
            max_score=round(sum(cell.max_score for cell in self.cells), DIGITS),
            marks=self.cells,
            comments={},
            flags=[],
            repairs=[],
            late=False,
            seconds_late=0.0,
            penalty=0.0,
            is_final=False,
            seconds=0.0,
        )
        if student not in self.folders and (record or not self._is_autograded(student)):
            gone = "Work that was handed in before is no longer in the submitted folder."
            return replace(missing, flags=[gone] if record else [])

        receipt = read_receipt(self.course, self.assignment, student)
        reasons = self._reasons_to_hold(student, record, digest)
        lateness = self.policy.judge(student, receipt, is_held=bool(reasons))
        handed_in = replace(
            missing,
            status="held",
            flags=[*reasons, *(receipt.flags if receipt else []), *lateness.flags],
            late=lateness.late,
            seconds_late=lateness.seconds,
            is_time_unknown=lateness.is_time_unknown,
        )
        return (
            handed_in if reasons else self._scored(handed_in, record or Record("graded"), lateness)
        )

    def _scored(self, result: Result, record: Record, lateness: Lateness) -> Result:
        submission = self.sheet.submissions[result.student]
        marks = [_mark(cell, submission, record) for cell in self.cells]
        penalty = sum(lateness.penalties.values())
        flagged = [f"{notebook} is flagged in Formgrader." for notebook in submission.flagged]
        return replace(
            result,
            status="graded",
            score=round(sum(submission.totals().values(), 0.0) - penalty, DIGITS),
            marks=marks,
            comments=submission.comments,
            flags=[*record.flags, *result.flags, *flagged],
            repairs=record.repairs,
            penalty=round(float(penalty), DIGITS),
            is_final=lateness.is_settled and all(mark.score is not None for mark in marks),
            seconds=record.seconds,
        )

    def _is_autograded(self, student: str) -> bool:
        folder = self.course.folder("autograded", self.assignment, student)
        return student in self.sheet.submissions and folder.is_dir()

    def _reasons_to_hold(self, student: str, record: Record | None, digest: str) -> list[str]:
        changed = f"The work has changed since it was graded. {self.regrade}"
        if record is None:
            if not self._is_autograded(student):
                return [f"Not graded yet. {self.regrade}"]
            is_newer = _is_newer(self.folders.get(student), self.sheet.submissions[student])
            return [changed] if is_newer else []
        if record.status == "interrupted":
            return [f"Grading was interrupted. {self.regrade}"]
        if record.submission_digest != digest:
            return [changed]
        if record.source_digest != self.source_digest:
            return [f"The assignment has changed since this was graded. {self.regrade}"]
        if record.status == "held":
            way_out = (
                f"Fix the work and run `course grade {self.assignment}`, "
                f"or run `course score {self.assignment} {quote(student)} POINTS`."
            )
            return [*record.flags, way_out]
        if student not in self.sheet.submissions:
            return [
                f"The gradebook has lost this work. Run `course grade {self.assignment} --force`."
            ]
        return []

    def _with_given_score(self, result: Result, given: GivenScore, digest: str) -> Result:
        if given.submission_digest != digest:
            command = f"course score {self.assignment} {quote(result.student)} --clear"
            flag = (
                f"The score of {given.points:g} that you gave was for other work and does not "
                f"count. Drop it with `{command}`."
            )
            return replace(result, flags=[*result.flags, flag], is_final=False)
        state = f"graded at {result.score:g}" if result.score is not None else result.status
        reason = result.flags[:1] if result.status == "held" else []
        return replace(
            result,
            status="graded",
            score=given.points,
            flags=[f"You gave this score with `course score`; the work is {state}.", *reason],
            penalty=0.0,
            is_final=True,
            is_given=True,
            given_comment=given.comment,
        )


def _in_reading_order(cells: list[Mark], source: Path) -> list[Mark]:
    """The gradebook keeps no positions, so they come from the master notebooks."""
    positions: dict[str, int] = {}
    for notebook in {cell.notebook for cell in cells}:
        with suppress(OSError, ValueError, KeyError):
            for cell in json.loads((source / f"{notebook}.ipynb").read_bytes())["cells"]:
                name = cell["metadata"].get("nbgrader", {}).get("grade_id")
                positions.setdefault(f"{notebook}/{name}", len(positions))
    return sorted(cells, key=lambda cell: (cell.notebook, positions.get(cell.key, 0), cell.name))


def _mark(cell: Mark, submission: Submission, record: Record) -> Mark:
    score = submission.scores.get(cell.notebook, {}).get(cell.name)
    verdict = record.verdicts.get(cell.key, Verdict(0.0))
    return replace(
        cell,
        score=None if score is None else round(score, DIGITS),
        message=verdict.message,
        mistake=verdict.mistake,
    )


def _is_newer(folder: Path | None, submission: Submission) -> bool:
    """nbgrader keeps no digest: only the timestamp shows that work has come in since it graded."""
    if folder is None or not (stamp := folder / "timestamp.txt").is_file():
        return False
    try:
        time = parse_utc(stamp.read_text(encoding="utf-8").strip() or None)
    except (ValueError, OverflowError):
        return True
    return time is not None and time != submission.timestamp
