"""Sends final scores and feedback pages to Canvas, and reads them back."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from autograder.base.errors import CourseError
from autograder.lms.canvas_api.client import Client, Refused
from autograder.lms.canvas_api.plan import Change, Planner, Wish, grade_of
from autograder.lms.canvas_api.resources import Submission
from autograder.lms.directory import Directory
from autograder.lms.formats import number
from autograder.lms.scaling import scaled
from autograder.lms.systems.canvas import EXCUSED
from autograder.store.course import Course
from autograder.store.decisions import read_decisions
from autograder.store.lateness import policy_of
from autograder.store.links import linking, read_link
from autograder.store.standing import Standing

COMMENT = "Your feedback is attached. Download it, and open it in a browser."
BEFORE_PENALTY = "It shows your score before Canvas's late penalty."


class Push:
    def __init__(
        self,
        course: Course,
        assignment: str,
        *,
        scale: bool = False,
        overwrite: Collection[str] = (),
    ) -> None:
        course.require(assignment)
        self._course, self._assignment, self._scale = course, assignment, scale
        link = read_link(course, assignment)
        if not link.url:
            raise CourseError(
                f"{assignment} has not been pulled. Run `course pull {assignment} --canvas URL`."
            )
        self._client, self.url = Client(link.url), link.url
        self.remote = remote = self._client.assignment()
        if remote.grading_type not in ("points", "percent"):
            kind = remote.grading_type.replace("_", " ")
            raise CourseError(
                f"{remote.name!r} is graded as {kind}, which takes no number. In Canvas, set "
                "Display Grade as to Points."
            )
        if remote.moderated_grading and not remote.grades_published:
            raise CourseError(
                f"{remote.name!r} is moderated, and takes no grades until they are released."
            )
        self._planner = Planner(link, self._client.deducts_for_lateness(), overwrite)
        self._wishes: dict[int, Wish] = {}
        self._ties: list[list[int]] = []

    def plan(self, standings: list[Standing], notebooks: list[str]) -> list[Change]:
        """Compare with Canvas, and change nothing. The pages must be in the feedback folder."""
        course, assignment = self._course, self._assignment
        if unknown := set(self._planner.overwrite) - {s.student for s in standings}:
            raise CourseError(f"There is no student {min(unknown)!r}.")
        people = Directory(course, assignment).people
        found = {str(s.user_id): s for s in self._client.submissions("submission_comments")}
        has_penalty = policy_of(course, assignment).has_penalty
        excused_by = read_decisions(course, assignment).excused
        left = []
        for standing in standings:
            student = standing.student
            there = found.get(people[student].keys.get("lms", "")) if student in people else None
            if there and standing.is_excused and not excused_by[student]:
                self._wishes[there.user_id] = Wish(student, there.user_id, EXCUSED)
            elif there and standing.is_final:
                self._wishes[there.user_id] = self._wish(standing, there, notebooks, has_penalty)
            elif there or standing.has_feedback:
                reason = standing.status if there else "not assigned this in Canvas"
                left.append(Change(student, left_because=reason))

        is_one_grade = not self.remote.grade_group_students_individually
        groups, ties = self._client.groups(self.remote) if is_one_grade else {}, defaultdict(list)
        for submission in found.values():
            ties[groups.get(submission.user_id) or submission.user_id].append(submission)
        self._ties = [[submission.user_id for submission in tied] for tied in ties.values()]
        changes = [c for tied in ties.values() for c in self._planner.changes(self._wishes, tied)]
        return sorted([*changes, *left], key=lambda change: change.student)

    def send(self, changes: list[Change], progress: Callable[[int, int], None]) -> dict[str, str]:
        """Make the changes that `plan` gave. Return what is amiss, for each student."""
        agreed = {change.wish.user: change.wish for change in changes if change.wish}
        ties = [tied for tied in self._ties if agreed.keys() & tied]
        failures: dict[str, str] = {}
        with self._course.exclusive(self._assignment):
            try:
                for done, tied in enumerate(ties):
                    progress(done, len(ties))
                    failures |= self._send_to(tied, agreed)
                found = {s.user_id: s for s in self._client.submissions("submission_comments")}
            except CourseError as error:
                again = f"What was sent is kept. Run `course push {self._assignment}` to go on."
                raise CourseError(f"{error} {again}") from None
        for user, wish in agreed.items():
            if wish.student not in failures and (fault := self._fault(wish, found.get(user))):
                failures[wish.student] = fault
        return failures

    def _wish(
        self, standing: Standing, there: Submission, notebooks: list[str], has_penalty: bool
    ) -> Wish:
        score = scaled(standing, self.remote.points_possible or 0, "Canvas", scale=self._scale)
        folder = self._course.folder("feedback", self._assignment, standing.student)
        pages = [folder / f"{notebook}.html" for notebook in notebooks]
        digest = hashlib.sha256(b"".join(page.read_bytes() for page in pages)).hexdigest()
        version = f"(Version {digest[:8]})"
        is_settled = has_penalty or standing.lateness.is_in_time or bool(standing.given)
        return Wish(standing.student, there.user_id, number(score, 2), pages, version, is_settled)

    def _send_to(self, tied: list[int], agreed: dict[int, Wish]) -> dict[str, str]:
        """Look once more, since someone may have graded while we waited for a yes."""
        students = [agreed[user].student for user in tied if user in agreed]
        try:
            now = {user: self._client.submission(user) for user in tied}
            changes = self._planner.changes(self._wishes, list(now.values()))
            needed = [c for c in changes if c.is_needed and c.student in students]
            self._remember(needed, is_sure=False)
            for change in sorted(needed, key=lambda c: bool(c.wish and c.wish.grade != EXCUSED)):
                self._update(change, now)
            self._remember(needed, is_sure=True)
        except Refused as refusal:
            return dict.fromkeys(students, str(refusal))
        left = (change for change in changes if change.left_because and change.student in students)
        return {change.student: f"left, {change.left_because}" for change in left}

    def _update(self, change: Change, now: dict[int, Submission]) -> None:
        """One request carries the grade and the comment, so neither is seen without the other."""
        assert change.wish
        wish, fields = change.wish, dict[str, Any]()
        if wish.grade == EXCUSED:
            fields["submission"] = {"excuse": True}
        elif change.sets_grade or change.waives_penalty:
            fields["submission"] = {"posted_grade": wish.grade}
        if change.waives_penalty:
            fields["submission"]["late_policy_status"] = "none"
        if change.adds_comment:
            files = [self._client.upload_for_comment(wish.user, page) for page in wish.pages]
            text = [COMMENT, *[BEFORE_PENALTY] * change.is_penalised_there, wish.version]
            fields["comment"] = {"text_comment": " ".join(text), "file_ids": files}
            if attempt := now[wish.user].attempt:  # Otherwise it lands on the first attempt.
                fields["comment"]["attempt"] = attempt
        self._client.update(wish.user, fields)

    def _remember(self, changes: list[Change], *, is_sure: bool) -> None:
        """Until Canvas has answered, either the old grade or the new one may be there."""
        with linking(self._course, self._assignment) as link:
            for change in changes:
                assert change.wish
                user = str(change.wish.user)
                link.sent[user] = [change.wish.grade, *[change.before] * (not is_sure)]
                if change.waives_penalty:
                    link.waived[user] = link.pulled.get(user, 0)

    def _fault(self, wish: Wish, found: Submission | None) -> str:
        if found is None or grade_of(found) != wish.grade:
            return f"Canvas shows {(found and grade_of(found)) or 'no grade'}, not {wish.grade}."
        if wish.is_lateness_settled and found.points_deducted:
            return f"Canvas has taken {found.points_deducted:g} more off for lateness."
        if wish.pages and not ((comment := wish.comment_in(found)) and comment.attachments):
            return "Canvas does not show the feedback."
        return ""
