"""Fetches an assignment's class and work, and takes them in as if they were a download."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.base.errors import CourseError
from autograder.lms.archive import DOWNLOAD_LIMIT, Entry, Listing, Unavailable
from autograder.lms.canvas_api.client import ADDRESS, Client, Refused
from autograder.lms.canvas_api.resources import Assignment, Attempt, Submission, User
from autograder.lms.download import Download
from autograder.lms.identity import Identity, spelling, split_name, words
from autograder.lms.intake import Collection, Options, intake
from autograder.lms.roster import Member
from autograder.lms.systems import canvas
from autograder.lms.timing import Timing
from autograder.lms.upload import Context, Upload
from autograder.store.changes import mirror_excusals, set_due
from autograder.store.course import Course
from autograder.store.decisions import read_decisions
from autograder.store.links import Link, linking, read_link
from autograder.store.sheet import read_sheet
from autograder.store.times import choose_zone, show_moment, to_utc

NEVER = datetime(2999, 1, 1, tzinfo=UTC)
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Pulled:
    title: str
    url: str
    collection: Collection
    other_due: str
    """Canvas's due date, if the instructor has set another here."""


def pull(
    course: Course,
    assignment: str,
    url: str = "",
    *,
    force: bool = False,
    progress: Progress = lambda done, total: None,
) -> Pulled:
    """Nothing is changed until all of it has arrived."""
    course.require(assignment)
    link = read_link(course, assignment)
    client = _connect(course, assignment, url or link.url)
    link = link if link.url == client.url else Link(link.columns, client.url)
    remote = client.assignment()
    if remote.anonymize_students:
        raise CourseError(
            f"{remote.name!r} is graded anonymously, and pulling it would show the names. "
            "Download its zip, and use `course collect`."
        )
    users, groups = {user.id: user for user in client.students()}, client.groups(remote)
    submissions = [s for s in client.submissions("submission_history") if s.user_id in users]
    if not remote.due_at:  # Each section has its own.
        own_dates = filter(None, (submission.cached_due_date for submission in submissions))
        remote = replace(remote, due_at=min(own_dates, default=None))
    members = {
        key: Member(_identity(user), groups[key].name if key in groups else "")
        for key, user in users.items()
    }

    with intake(course, assignment) as taker:
        files = _fetch(client, submissions, taker.scratch / "attachments", progress)
        context, senders = taker.context(list(members.values())), []
        for submission in submissions:
            member = members[submission.user_id]
            if uploads := list(_uploads(submission, member.who, files, context)):
                member.timing = _timing(submission, remote, link)
                senders.append(uploads)
        entries = {id(upload.entry): upload.entry for uploads in senders for upload in uploads}
        download = Download(canvas.NAME, Listing(list(entries.values())), senders)
        options = Options(groups=bool(groups) or None, force=force)
        collection = taker.take(download, list(members.values()), options)
        students = {who.keys.get("lms"): key for key, who in taker.directory.people.items()}

    # An excusal that we pushed is ours to take back.
    excused = [str(s.user_id) for s in submissions if s.excused]
    theirs = [students[user] for user in excused if canvas.EXCUSED not in link.sent.get(user, [])]
    mirror_excusals(course, assignment, canvas.NAME, theirs)
    other_due = _follow_due_date(course, assignment, remote.due_at, link.due)
    with linking(course, assignment) as stored:
        stored.url, stored.sent, stored.waived = client.url, link.sent, link.waived
        stored.due = to_utc(remote.due_at).isoformat() if remote.due_at else ""
        stored.pulled = {str(s.user_id): s.attempt or 0 for s in submissions}
    return Pulled(remote.name, client.url, collection, other_due)


def _connect(course: Course, assignment: str, url: str) -> Client:
    """Given no more than a course, take its assignment that has our assignment's name."""
    linked = (ADDRESS.match(read_link(course, name).url) for name in course.assignments())
    courses = {f"{address['site']}/courses/{address['course']}" for address in linked if address}
    if not url and len(courses) != 1:
        raise CourseError(
            f"Say where {assignment} is, once: `course pull {assignment} --canvas URL`, with the "
            "address of its page in Canvas."
        )
    client = Client(url or courses.pop())
    if not client.assignment_id:
        found = client.assignments()
        alike = [remote for remote in found if spelling(remote.name) == spelling(assignment)]
        if len(alike) != 1:
            folder = client.url.removesuffix("0")
            options = [f"  {folder}{remote.id}  {remote.name}" for remote in alike or found]
            question = f"Which assignment is {assignment}? Give its address with --canvas, once:"
            raise CourseError("\n".join([question, *options]))
        client.assignment_id = alike[0].id
    return client


def _identity(user: User) -> Identity:
    keys = {
        "lms": str(user.id),
        "login": user.login_id,
        "number": user.sis_user_id,
        "email": user.email,
    }
    first, last = split_name(user.sortable_name or user.name)
    stem = user.login_id or f"{'_'.join(words(f'{last}{first}'))[:25]}_{user.id}"
    known = {kind: key for kind, key in keys.items() if key}
    return Identity(known, first, last, stem=stem, number=str(user.id))


def _attempts(submission: Submission) -> list[Attempt]:
    """The oldest first. The history has a version for each change of grade, too."""
    versions = [*submission.submission_history, submission]
    attempts = {version.attempt or 0: version for version in versions if version.submitted_at}
    return [attempts[number] for number in sorted(attempts)]


def _timing(submission: Submission, remote: Assignment, link: Link) -> Timing:
    """A status that a teacher has set by hand outranks the dates."""
    due, time = submission.cached_due_date, submission.submitted_at
    status = submission.late_policy_status
    if link.waived.get(str(submission.user_id)) == submission.attempt:
        status = None
    if time and status in ("none", "extended"):
        return Timing(due=max(time, due or NEVER))
    if time and submission.seconds_late and (status == "late" or due is None):
        return Timing(due=time - timedelta(seconds=submission.seconds_late))
    ours, theirs = (date and date.replace(second=0) for date in (due, remote.due_at))
    return Timing(due=None if ours == theirs else due or NEVER)


def _fetch(
    client: Client, submissions: list[Submission], folder: Path, progress: Progress
) -> dict[int, Path]:
    """Download each attachment once. One that Canvas will not give costs only its own student."""
    attempts = (attempt for submission in submissions for attempt in _attempts(submission))
    wanted = {file.id: file for attempt in attempts for file in attempt.attachments}
    size = sum(file.size or 0 for file in wanted.values())
    DOWNLOAD_LIMIT.check("The work in Canvas", len(wanted), size)
    folder.mkdir(parents=True)
    files, refusal = {}, None
    for done, (key, attachment) in enumerate(wanted.items()):
        progress(done, len(wanted))
        try:
            client.download(attachment, folder / str(key))
            files[key] = folder / str(key)
        except Refused as error:
            refusal = error
    if refusal and not files:
        raise refusal
    return files


def _open(path: Path | None) -> IO[bytes]:
    if path is None:
        raise Unavailable
    return path.open("rb")


def _uploads(
    submission: Submission, who: Identity, files: dict[int, Path], context: Context
) -> Iterator[Upload]:
    """The files get the names that they have in Canvas's zip, so the two ways can be mixed."""
    sender = f"{''.join(words(who.last + who.first))}_{submission.user_id}_"
    highest = 0
    for attempt in _attempts(submission):
        base = partial(
            Upload,
            sender=who,
            attempt=attempt.attempt or 0,
            timing=Timing(attempt.submitted_at),
        )
        uploads = []
        for file in attempt.attachments:
            name, prefix = (
                file.display_name.replace("/", "_").replace("\\", "_"),
                f"{sender}{file.id}_",
            )
            entry = Entry(
                PurePosixPath(prefix + name), file.size or 0, partial(_open, files.get(file.id))
            )
            uploads.append(base(entry, path=PurePosixPath(name), prefix=prefix, order=file.id))
        if not uploads:
            text = (attempt.body or attempt.url or attempt.submission_type or "").encode()
            entry = Entry(PurePosixPath(f"{sender}text.html"), len(text), partial(io.BytesIO, text))
            uploads.append(base(entry, path=PurePosixPath("text.html"), prefix=sender))
        # A student can submit an old file again, but a later attempt must not seem older.
        least, highest = highest, max(highest, *(int(upload.order) for upload in uploads))
        for upload in canvas.with_own_names(uploads, context):
            yield replace(upload, order=max(upload.order, least))


def _follow_due_date(course: Course, assignment: str, theirs: datetime | None, before: str) -> str:
    """Take Canvas's date, unless the instructor has set another. Then return Canvas's in words."""
    ours = read_sheet(course, assignment).due
    if theirs is None or ours == to_utc(theirs):
        return ""
    if ours is None or ours.isoformat() == before:
        set_due(course, assignment, theirs.isoformat())
        return ""
    zone, _ = choose_zone(course, read_decisions(course, assignment).timezone)
    return show_moment(to_utc(theirs), zone)
