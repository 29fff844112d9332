"""The parts of Canvas's answers that we use, under Canvas's own names."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Assignment:
    id: int
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    due_at: datetime | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymize_students: bool | None = False
    moderated_grading: bool | None = False
    grades_published: bool | None = True
    post_manually: bool | None = False


@dataclass(frozen=True)
class User:
    id: int
    name: str = ""
    sortable_name: str = ""
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None


@dataclass(frozen=True)
class Group:
    id: int
    name: str


@dataclass(frozen=True)
class Attachment:
    id: int
    display_name: str
    url: str = ""
    size: int | None = None


@dataclass(frozen=True)
class Comment:
    comment: str | None = None
    attachments: list[Attachment] = field(default_factory=list)


@dataclass(frozen=True)
class Attempt:
    attempt: int | None = None
    submitted_at: datetime | None = None
    submission_type: str | None = None
    body: str | None = None
    url: str | None = None
    attachments: list[Attachment] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Submission(Attempt):
    user_id: int
    cached_due_date: datetime | None = None
    """The student's own due date, after any override."""
    late: bool | None = False
    seconds_late: float | None = 0
    late_policy_status: str | None = None
    excused: bool | None = False
    score: float | None = None
    points_deducted: float | None = None
    grader_id: int | None = None
    submission_history: list[Attempt] = field(default_factory=list)
    submission_comments: list[Comment] = field(default_factory=list)
