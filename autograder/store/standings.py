"""The one function that says where each student stands. It writes nothing."""

from dataclasses import replace
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.base.errors import CourseError
from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.decisions import read_decisions
from autograder.store.lateness import LatePolicy
from autograder.store.outline import Outline
from autograder.store.records import Record, read_record, submission_digest
from autograder.store.sheet import Submission, read_sheet
from autograder.store.standing import Grade, Standing


def load_standings(course: Course, assignment: str, environment: str = "") -> list[Standing]:
    """Return a standing for everyone who is in the gradebook or handed in work, sorted by id.

    `environment` is the digest of the conditions in which work would be graded now. Work that was
    graded in others keeps its score, but `needs_grading`.
    """
    course.require(assignment)
    reader = _Reader(course, assignment, environment)
    if not (reader.blanks or reader.sheet.submissions or environment):
        raise CourseError(
            f"The gradebook has no questions for {assignment}. Run `course grade {assignment}`."
        )
    students = (reader.sheet.students.keys() | reader.folders) - course.excluded
    return [reader.standing(student) for student in sorted(students)]


class _Reader:
    def __init__(self, course: Course, assignment: str, environment: str) -> None:
        self.course, self.assignment, self.environment = course, assignment, environment
        self.sheet = read_sheet(course, assignment)
        self.outline = Outline(course, assignment)
        # The gradebook keeps no positions.
        places = {key: place for place, key in enumerate(self.outline.titles)}
        self.blanks = sorted(
            self.sheet.blanks.values(), key=lambda g: (g.notebook, places.get(g.key, 0), g.name)
        )
        self.folders = course.submissions(assignment)
        self.decisions = read_decisions(course, assignment)
        self.policy = LatePolicy(course, assignment, self.sheet, self.decisions)

    def standing(self, student: str) -> Standing:
        name, email = self.sheet.students.get(student, ("", ""))
        blank = Standing(student, name, email, self.assignment, self.outline.titles, self.blanks)
        return self._with_given_score(self._from_grading(blank))

    def _from_grading(self, blank: Standing) -> Standing:
        student, submission = blank.student, self.sheet.submissions.get(blank.student)
        record = read_record(self.course, self.assignment, student)
        autograded = self.course.folder("autograded", self.assignment, student)
        if student not in self.folders and (record or not (submission and autograded.is_dir())):
            return replace(blank, notes=[Note("work_gone")] if record else [])
        try:
            digest = self._digest(student, record)
        except (OSError, RecursionError) as error:
            return replace(blank, notes=[Note("folder_unreadable", detail=str(error))])

        if stale := self._staleness(student, record, digest, autograded):
            record = Record("held", notes=[Note(stale)])
        record = record or Record("graded")
        is_scored = record.status == "graded"
        lateness = self.policy.judge(student, is_held=not is_scored)
        standing = replace(
            blank,
            submission_digest=digest,
            needs_grading=bool(stale)
            or record.environment_digest != (self.environment or record.environment_digest)
            or (is_scored and not any(autograded.glob("*.ipynb"))),
            notes=[*record.notes, *lateness.notes],
            lateness=lateness if is_scored else replace(lateness, penalties={}),
        )
        return self._scored(standing, record, submission) if is_scored and submission else standing

    def _digest(self, student: str, record: Record | None) -> str:
        if student not in self.folders:
            return ""
        earlier = record or self.decisions.scores.get(student)
        stored = earlier.submission_digest if earlier else ""
        return submission_digest(self.course, self.assignment, student, stored)

    def _staleness(self, student: str, record: Record | None, digest: str, autograded: Path) -> str:
        """The kind of note that says why what is stored no longer counts, if it does not."""
        submission = self.sheet.submissions.get(student)
        if record is None:
            if not submission or not autograded.is_dir():
                return "not_graded"
            return "work_changed" if _is_newer(self.folders.get(student), submission) else ""
        if record.status == "interrupted":
            return "interrupted"
        if record.submission_digest != digest:
            return "work_changed"
        if not self.outline.matches(record.source_digest):
            return "source_changed"
        if record.status == "held":
            return ""
        scores = {key: grade.auto for key, grade in submission.grades.items()} if submission else {}
        is_ours = all(scores.get(key) == verdict.score for key, verdict in record.verdicts.items())
        return "" if submission and is_ours else "overwritten"

    def _scored(self, standing: Standing, record: Record, submission: Submission) -> Standing:
        def grade(blank: Grade) -> Grade:
            stored = submission.grades.get(blank.key, blank)
            return replace(stored, verdict=record.verdicts.get(blank.key, blank.verdict))

        flagged = [Note("flagged_by_hand", detail=notebook) for notebook in submission.flagged]
        return replace(
            standing,
            is_scored=True,
            grades=list(map(grade, self.blanks)),
            comments=submission.comments,
            notes=[*standing.notes, *flagged],
            seconds=record.seconds,
        )

    def _with_given_score(self, standing: Standing) -> Standing:
        if not (given := self.decisions.scores.get(standing.student)):
            return standing
        if given.submission_digest != standing.submission_digest:
            note = Note("given_for_other_work", detail=f"{given.points:g}")
            return replace(standing, notes=[*standing.notes, note])
        state = standing.status if standing.score is None else f"graded at {standing.score:g}"
        notes = [Note("given", detail=state), *standing.weighing("hold", "repair")]
        return replace(standing, given=given, notes=notes)


def _is_newer(folder: Path | None, submission: Submission) -> bool:
    """nbgrader keeps no digest: only the timestamp shows that work has come in since it graded."""
    if folder is None or not (stamp := folder / "timestamp.txt").is_file():
        return False
    try:
        time = parse_utc(stamp.read_text(encoding="utf-8").strip() or None)
    except (ValueError, OverflowError):
        return True
    return time is not None and time != submission.timestamp
