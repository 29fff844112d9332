"""The one function that says where each student stands. It writes nothing."""

from dataclasses import replace
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.base.errors import CourseError
from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.decisions import EVERYONE, read_decisions
from autograder.store.groups import by_student, read_groups
from autograder.store.history import override_reasons
from autograder.store.lapses import lapse_of
from autograder.store.lateness import LatePolicy
from autograder.store.opinions import read_requests
from autograder.store.outline import Outline
from autograder.store.people import anonymous_ids
from autograder.store.records import Record, read_control, read_record, submission_digest
from autograder.store.scrutiny import odd_marks, with_faulty_tests
from autograder.store.sheet import Submission, read_sheet
from autograder.store.standing import Standing


def load_standings(course: Course, assignment: str, environment: str = "") -> list[Standing]:
    """Return a standing for everyone who is in the gradebook or handed in work, sorted by id.

    Each member of a group has a standing, with the group's scores. `distinct_work` gives one.

    `environment` is the digest of the conditions in which work would be graded now. Work that was
    graded in others keeps its score, but `needs_grading`.
    """
    course.require(assignment)
    reader = _Reader(course, assignment, environment)
    if not (reader.blanks or reader.sheet.submissions or environment):
        raise CourseError(
            f"The gradebook has no questions for {assignment}. Run `course grade {assignment}`."
        )
    holders = reader.holders()
    standings = [reader.from_grading(holder) for holder in sorted(set(holders.values()))]
    if reader.outline.matches((control := read_control(course, assignment)).source_digest):
        standings = with_faulty_tests(standings, control)
    work = {standing.student: reader.with_decisions(standing) for standing in standings}
    return [reader.share(student, work[holders[student]]) for student in sorted(holders)]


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
        self.requests = read_requests(course, assignment)
        self.groups = by_student(read_groups(course, assignment))

    def holders(self) -> dict[str, str]:
        """Each student, and the id under which their work lies."""
        names = {student: name for student, (name, _) in self.sheet.students.items()}
        anonymous = anonymous_ids(self.course, names)
        holders: dict[str, str] = {}
        for student in (names.keys() | self.folders) - self.course.excluded:
            if group := self.groups.get(student):
                holders |= {student: group.holder} if student in group.members else {}
            elif student in self.folders or self.assignment in anonymous.get(
                student, [self.assignment]
            ):
                holders[student] = student
        return holders

    def share(self, student: str, work: Standing) -> Standing:
        if student in self.decisions.excused:
            return replace(self._blank(student), is_excused=True)
        if not (group := self.groups.get(student)):
            return work
        own = self._blank(student)
        return replace(
            work,
            student=student,
            name=own.name,
            email=own.email,
            group=group.holder,
            group_name=group.name,
        )

    def _blank(self, student: str) -> Standing:
        name, email = self.sheet.students.get(student, ("", ""))
        return Standing(student, name, email, self.assignment, self.outline.titles, self.blanks)

    def from_grading(self, student: str) -> Standing:
        blank = self._blank(student)
        submission = self.sheet.submissions.get(student)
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
        standing = replace(
            blank,
            submission_digest=digest,
            needs_grading=bool(stale)
            or record.environment_digest != (self.environment or record.environment_digest)
            or (is_scored and not any(autograded.glob("*.ipynb"))),
            notes=record.notes,
        )
        if is_scored and submission:
            standing = self._scored(standing, record, submission)
        lateness = self.policy.judge(student, is_held=not is_scored)
        members = self.groups[student].members if student in self.groups else []
        apart = [member for member in members if member != student and member in self.folders]
        notes = [*lateness.notes, *(Note("member_has_own_work", detail=m) for m in apart)]
        return replace(
            standing,
            notes=[*standing.notes, *(_staked(note, standing) for note in notes)],
            lateness=lateness if is_scored else replace(lateness, penalties={}),
        )

    def with_decisions(self, standing: Standing) -> Standing:
        """Apply a given score, and set aside each doubt that a person has settled."""
        standing = self._with_given_score(standing)
        marked = {g.key for g in standing.grades if g.manual is not None and not g.is_lapsed}
        notes, accepted = [], []
        for note in standing.notes:
            if self._is_accepted(standing, note):
                accepted.append(note)
            elif not (note.waits_for_marks and note.stakes.keys() <= marked):
                notes.append(note)
        return replace(standing, notes=notes, accepted=accepted)

    def _is_accepted(self, standing: Standing, note: Note) -> bool:
        return note.weight == "doubt" and any(
            standing.digest_of(note) in self.decisions.accepted.get(whose, ())
            for whose in (standing.student, EVERYONE)
        )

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
        notes = [Note("flagged_by_hand", detail=notebook) for notebook in submission.flagged]
        for key, grade in submission.grades.items():
            if lapse := lapse_of(grade, record):
                notes.append(lapse)
                is_lapsed = lapse.kind == "answer_changed" and not self._is_accepted(
                    standing, lapse
                )
                grade = replace(grade, is_lapsed=is_lapsed)
            # The late penalty is a share of these.
            submission.grades[key] = replace(grade, verdict=record.verdicts.get(key, grade.verdict))
        grades = [submission.grades.get(blank.key, blank) for blank in self.blanks]
        lapsed = {grade.key for grade in grades if grade.is_lapsed}
        notes += [
            Note("second_opinion", g.key, stakes={g.key: g.max_score}, about=request.when)
            for g in grades
            if g.score is not None
            and (request := self.requests.get(g.key, {}).get(standing.student))
        ]
        reasons = override_reasons(self.course, self.assignment, standing.student, grades)
        comments = submission.comments | reasons
        return replace(
            standing,
            is_scored=True,
            grades=grades,
            comments={key: text for key, text in comments.items() if key not in lapsed},
            old_comments={key: text for key, text in comments.items() if key in lapsed},
            notes=[*standing.notes, *notes, *odd_marks(grades)],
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
        is_overtaken = standing.is_scored and given.graded_as not in (None, standing.test_scores)
        if is_overtaken and standing.score != given.points:
            notes[0] = Note(
                "given_overtaken", detail=state, about=f"{given} {standing.test_scores}"
            )
        return replace(standing, given=given, notes=notes)


def _staked(note: Note, standing: Standing) -> Note:
    """What went amiss in handing in may have cost each point that the grader did not give."""
    lost = {
        grade.key: grade.max_score - grade.auto
        for grade in standing.grades
        if grade.auto is not None and grade.auto < grade.max_score
    }
    staked = replace(note, stakes=lost)
    return note if staked.weight == note.weight else staked


def _is_newer(folder: Path | None, submission: Submission) -> bool:
    """nbgrader keeps no digest: only the timestamp shows that work has come in since it graded."""
    if folder is None or not (stamp := folder / "timestamp.txt").is_file():
        return False
    try:
        time = parse_utc(stamp.read_text(encoding="utf-8").strip() or None)
    except (ValueError, OverflowError):
        return True
    return time is not None and time != submission.timestamp
