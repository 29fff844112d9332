"""What a push would change for each student, and whom it must leave alone."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.lms.canvas_api.resources import Comment, Submission
from autograder.lms.formats import number
from autograder.lms.systems.canvas import EXCUSED
from autograder.store.links import Link

CHANGED = "since the grade was set in Canvas (--overwrite STUDENT replaces it)"
NEWER = "since Canvas has newer work (run `course pull`)"
TIED = "since Canvas gives their whole group one grade, and another member's must differ or stay"


@dataclass(frozen=True)
class Wish:
    """What Canvas should hold for one student."""

    student: str
    user: int
    grade: str
    pages: list[Path] = field(default_factory=list)
    version: str = ""
    """Of the pages. The comment ends in it, so Canvas itself shows whether they are there."""
    is_lateness_settled: bool = False
    """The grade already allows for lateness, so Canvas must take nothing off."""

    def comment_in(self, submission: Submission) -> Comment | None:
        ours = (c for c in submission.submission_comments if self.version in (c.comment or ""))
        return next(ours, None)


@dataclass(frozen=True)
class Change:
    student: str
    wish: Wish | None = None
    before: str = ""
    sets_grade: bool = False
    adds_comment: bool = False
    waives_penalty: bool = False
    is_penalised_there: bool = False
    left_because: str = ""

    @property
    def is_needed(self) -> bool:
        return self.sets_grade or self.adds_comment or self.waives_penalty

    @property
    def aside(self) -> str:
        is_told = self.wish and self.left_because == CHANGED
        return (
            f" ({self.before or 'none'} there, {self.wish.grade} here)"
            if self.wish and is_told
            else ""
        )

    def words(self) -> str:
        parts = {
            f"{self.before or 'no grade'} -> {self.wish and self.wish.grade}": self.sets_grade,
            "feedback": self.adds_comment,
            "Canvas's own late penalty is turned off": self.waives_penalty,
            "Canvas will take off its own late penalty": self.is_penalised_there,
        }
        return ", ".join(text for text, applies in parts.items() if applies)


def grade_of(submission: Submission) -> str:
    """As it was entered, before Canvas's late penalty."""
    if submission.excused:
        return EXCUSED
    # With no grader, it is the zero that Canvas gives missing work by itself.
    if submission.score is None or submission.grader_id is None:
        return ""
    return number(submission.score + (submission.points_deducted or 0), 2)


@dataclass(frozen=True)
class Planner:
    link: Link
    canvas_deducts: bool
    overwrite: Collection[str]

    def change(self, wish: Wish, submission: Submission) -> Change:
        before, user = grade_of(submission), str(wish.user)
        change = Change(wish.student, wish, before)
        if wish.grade != EXCUSED and (submission.attempt or 0) != self.link.pulled.get(user, 0):
            return replace(change, left_because=NEWER)
        is_ours = before in (wish.grade, *self.link.sent.get(user, [""]))
        if not is_ours and wish.student not in self.overwrite:
            return replace(change, left_because=CHANGED)
        is_at_risk = bool(self.canvas_deducts and submission.late) and wish.grade != EXCUSED
        return replace(
            change,
            sets_grade=before != wish.grade,
            adds_comment=bool(wish.pages) and not wish.comment_in(submission),
            waives_penalty=is_at_risk and wish.is_lateness_settled,
            is_penalised_there=is_at_risk and not wish.is_lateness_settled,
        )

    def changes(self, wishes: dict[int, Wish], tied: list[Submission]) -> list[Change]:
        """`tied` is all who share one grade in Canvas: a group, or one student."""
        changes = [self.change(wishes[s.user_id], s) for s in tied if s.user_id in wishes]
        graded = [c for c in changes if c.wish and c.wish.grade != EXCUSED and not c.left_because]
        # A group's grade passes over those who are excused, or whom we excuse first.
        spared = {s.user_id for s in tied if s.excused}
        spared |= {c.wish.user for c in changes if c.wish and not c.left_because}
        grades = {c.wish.grade for c in graded if c.wish}
        grades |= {grade_of(s) for s in tied if s.user_id not in spared}
        if len(grades) > 1 and any(change.sets_grade for change in graded):
            return [Change(c.student, left_because=TIED) if c in graded else c for c in changes]
        return changes
