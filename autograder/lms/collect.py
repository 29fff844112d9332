"""Takes a download into `submitted/`, and accounts for every file and student."""

import filecmp
import shutil
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import groupby
from pathlib import Path, PurePosixPath

from autograder.base.errors import CourseError
from autograder.base.files import is_notebook
from autograder.lms.archive import DAMAGE, DOWNLOAD_LIMIT, Entry
from autograder.lms.attempts import Outcome, Shelf
from autograder.lms.directory import Directory
from autograder.lms.download import Download, open_download
from autograder.lms.identity import Identity
from autograder.lms.roster import Roster, distinct_members, read_roster
from autograder.lms.staging import Stage, free_path
from autograder.lms.upload import Context, Upload
from autograder.store.course import Course
from autograder.store.receipts import Receipt
from autograder.store.times import choose_zone, parse_time


@dataclass
class Collection:
    """What became of a download."""

    lms: str
    files: int
    """All of them: those placed, receipts, strays, refused ones and clutter."""
    strays: list[str]
    refused: list[str]
    clutter: int
    receipts: int = 0
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    earlier_attempts: int = 0
    marked_late: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    not_on_roster: list[str] = field(default_factory=list)
    assumed_zone: str = ""
    """The zone in which times that named none were read."""


def unclaimed_folder(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "unclaimed"


def collect(
    course: Course,
    assignment: str,
    download: Path,
    roster: Path | None = None,
    *,
    timezone: str = "",
    likely_timezone: str = "",
) -> Collection:
    """Collect a zip or a folder. Nothing is written until it and the roster have been read.

    `timezone` is the zone of the download's times. Without it, they are read in `likely_timezone`
    or the course's zone, and a zone given to `course due` later still corrects them.
    """
    course.require(assignment)
    own_folders = (course.root, course.root / course.directory.submitted_directory)
    if any(folder.is_relative_to(download.resolve()) for folder in own_folders):
        raise CourseError(f"{download} holds the course's own folders. Give the download alone.")
    zone, zone_words = choose_zone(course, timezone or likely_timezone)
    class_list = read_roster(roster, assignment) if roster else None
    members = distinct_members(class_list) if class_list else []
    participant = f"Moodle/{assignment}"
    with course.exclusive(assignment), course.exclusive("the roster"), ExitStack() as stack:
        directory = Directory(course, assignment)
        listed = [who for _, who in members]
        context = _context(course, assignment, directory, listed)
        found = open_download(download, context, stack)
        senders = [uploads[0].sender for uploads in found.senders]
        _forget_other_assignment(listed, senders, participant)
        on_roster = directory.enrol(listed, is_roster=True)
        known = set(directory.people)
        students = directory.enrol(senders)
        directory.save([*on_roster, *students])

        collector = _Collector(course, assignment, found, zone, stack)
        summary = collector.summary
        times = _worksheet_times(class_list, participant) if class_list else {}
        for student, sender, uploads in zip(students, senders, found.senders, strict=True):
            time = times.get(sender.keys.get(participant, ""))
            named_zone = zone if timezone and found.lms else None
            uploads = [_timed(upload, time, named_zone) for upload in uploads]
            if any(upload.time and not upload.time.tzinfo for upload in uploads):
                summary.assumed_zone = zone_words
            login = sender.keys.get("login")
            if login and student in known and login.casefold() not in context.known_keys:
                summary.flags.append(f"{student}: matched by name alone to the username {login}.")
            collector.take(student, uploads)
        handed_in = {*course.submissions(assignment), *students}
        summary.missing = sorted(directory.people.keys() - handed_in)
        summary.not_on_roster = sorted(set(students) - set(on_roster)) if roster else []
        summary.flags += _doubts(directory, set(students) - known, set(summary.missing))
        return summary


def _timed(upload: Upload, fallback: datetime | None, zone: tzinfo | None) -> Upload:
    time = upload.time or fallback
    return replace(upload, time=time.replace(tzinfo=zone) if time and zone else time)


def _context(
    course: Course, assignment: str, directory: Directory, listed: list[Identity]
) -> Context:
    people = [*directory.people.values(), *listed]
    keys = {key.casefold() for who in people for key in (who.stem, *who.keys.values())}
    notebooks = {path.stem for path in course.folder("source", assignment).glob("*.ipynb")}
    others = set(course.assignments()) - {assignment}
    return Context(assignment, frozenset(notebooks), frozenset(others), frozenset(keys))


def _forget_other_assignment(listed: list[Identity], senders: list[Identity], kind: str) -> None:
    """Last week's Moodle worksheet still lists the class, but its numbers mean nothing now."""
    numbers = {who.keys[kind] for who in senders if kind in who.keys}
    if numbers.isdisjoint(who.keys.get(kind) for who in listed):
        for who in listed:
            who.keys.pop(kind, None)


def _worksheet_times(roster: Roster, kind: str) -> dict[str, datetime]:
    """Moodle's download has no times, but its worksheet does."""
    times = {}
    for row, who in roster.members:
        if kind in who.keys and any(map(str.isdigit, cell := roster.cell(row, "time"))):
            with suppress(CourseError):
                times[who.keys[kind]] = parse_time(cell)
    return times


def _doubts(directory: Directory, newcomers: set[str], missing: set[str]) -> list[str]:
    return [
        f"{student}: this may be the work of {' or '.join(others)}. The name alone cannot tell."
        for student, others in directory.namesakes(newcomers, missing).items()
    ]


class _Collector:
    def __init__(
        self, course: Course, assignment: str, found: Download, zone: tzinfo, stack: ExitStack
    ) -> None:
        self._course, self._assignment, self._zone = course, assignment, zone
        self._stage = Stage(DOWNLOAD_LIMIT)
        self._scratch = course.records_folder(assignment) / ".incoming"
        stack.callback(shutil.rmtree, self._scratch, ignore_errors=True)
        listing = found.listing
        self.summary = Collection(
            found.lms,
            files=len(listing.entries) + len(listing.refused) + listing.clutter,
            strays=[str(entry.path) for entry in found.strays],
            refused=listing.refused,
            clutter=listing.clutter,
        )
        for entry in found.strays:
            self._set_aside(entry)

    def take(self, student: str, uploads: list[Upload]) -> None:
        shelf = Shelf(self._course, self._assignment, student, self._zone)
        uploads = sorted(uploads, key=lambda upload: (-upload.attempt, upload.path, upload.order))
        attempts = [list(group) for _, group in groupby(uploads, lambda upload: upload.attempt)]
        for attempt in attempts:
            is_latest = attempt is attempts[0]
            receipt = self._lay_out(attempt)
            if is_latest and len(attempts) > 1 and not self._has_notebook():
                hint = "The latest attempt has no notebook. See records/{}/attempts/{}/."
                receipt.flags.append(hint.format(self._assignment, student))
            outcome = shelf.offer(self._scratch, receipt, is_latest=is_latest)
            if is_latest:
                self.summary.outcomes[student] = outcome
                self.summary.flags += [f"{student}: {flag}" for flag in receipt.flags]
                self.summary.marked_late += [student] * receipt.marked_late
        self.summary.earlier_attempts += len(attempts) - 1

    def _lay_out(self, attempt: list[Upload]) -> Receipt:
        # A receipt with no files beside it holds what the student typed in.
        files = [upload for upload in attempt if not upload.is_receipt] or attempt
        for upload in attempt:
            if upload.is_receipt and files is not attempt:
                self.summary.receipts += 1
                self._set_aside(upload.entry)
        shutil.rmtree(self._scratch, ignore_errors=True)
        flags = self._stage.fill(self._scratch, [(upload.path, upload.entry) for upload in files])
        main = max(files, key=lambda upload: is_notebook(upload.path))
        return Receipt(
            lms=self.summary.lms,
            prefix=main.prefix,
            names=[str(upload.entry.path) for upload in attempt],
            marked_late=any(upload.marked_late for upload in attempt),
            time=main.time.isoformat() if main.time else "",
            order=max(upload.order for upload in attempt),
            flags=flags,
        )

    def _has_notebook(self) -> bool:
        return any(is_notebook(PurePosixPath(path.name)) for path in self._scratch.rglob("*"))

    def _set_aside(self, entry: Entry) -> None:
        """Keep a file that is nobody's work, unless an earlier collection already has."""
        folder = unclaimed_folder(self._course, self._assignment)
        target = free_path(folder, entry.path)
        try:
            entry.copy_to(target)
        except DAMAGE:
            target.unlink(missing_ok=True)
            self.summary.flags.append(f"{entry.path} is damaged in the zip and was left out.")
            return
        first = folder / entry.path
        if target != first and first.is_file() and filecmp.cmp(target, first, shallow=False):
            target.unlink()
