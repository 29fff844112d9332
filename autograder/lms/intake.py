"""Takes a download into `submitted/`, and accounts for every file and student."""

import filecmp
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import is_notebook
from autograder.lms.answers import Inspector
from autograder.lms.archive import DAMAGE, DOWNLOAD_LIMIT, Entry
from autograder.lms.attempts import Attempt, Outcome, Shelf
from autograder.lms.directory import Directory
from autograder.lms.download import Download
from autograder.lms.roster import Member, Roster
from autograder.lms.senders import Router, Sender
from autograder.lms.staging import Stage, free_path
from autograder.lms.timing import Clock, of_group
from autograder.lms.upload import Context, Upload
from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.decisions import read_decisions
from autograder.store.groups import Group, by_student, read_groups, write_groups
from autograder.store.receipts import Receipt, content_digest
from autograder.store.times import choose_zone


@dataclass(frozen=True)
class Options:
    timezone: str = ""
    """That of the download's times. Without it, a zone given to `course due` later still counts."""
    groups: bool | None = None
    """Whether the class list's groups share their work. None judges that from the work."""
    force: bool = False
    """Collect even what looks like another assignment."""


@dataclass
class Collection:
    """What became of a download."""

    lms: str = ""
    files: int = 0
    """All of them: those placed, receipts, strays, refused ones and clutter."""
    strays: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    clutter: int = 0
    receipts: int = 0
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By the id under which the work lies."""
    groups: list[Group] = field(default_factory=list)
    earlier_attempts: int = 0
    marked_late: list[str] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    notes: list[tuple[str, Note]] = field(default_factory=list)
    """Each with the student whom it concerns, if it concerns one."""
    missing: list[str] = field(default_factory=list)
    not_on_roster: list[str] = field(default_factory=list)
    assumed_zone: str = ""
    """The zone in which times that named none were read."""


def unclaimed_folder(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "unclaimed"


@contextmanager
def intake(course: Course, assignment: str) -> Iterator["Intake"]:
    with course.exclusive(assignment), course.exclusive("the roster"):
        taker = Intake(course, assignment)
        shutil.rmtree(taker.scratch, ignore_errors=True)
        try:
            yield taker
        finally:
            shutil.rmtree(taker.scratch, ignore_errors=True)


class Intake:
    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self._inspector = Inspector(course, assignment)
        self._stage, self._folders = Stage(DOWNLOAD_LIMIT), count()
        self._set_apart: list[Entry] = []
        self.directory = Directory(course, assignment)
        self.scratch = course.records_folder(assignment) / ".incoming"
        self.summary = Collection()

    def context(self, members: list[Member], roster: Roster | None = None) -> Context:
        people = [*self.directory.people.values(), *(member.who for member in members)]
        masters = self._course.folder("source", self._assignment).glob("*.ipynb")
        return Context(
            self._assignment,
            frozenset(path.stem for path in masters),
            frozenset(self._course.assignments()) - {self._assignment},
            frozenset(key.casefold() for who in people for key in (who.stem, *who.keys.values())),
            frozenset(roster.test_users() if roster else ()),
        )

    def take(self, found: Download, members: list[Member], options: Options) -> Collection:
        course, assignment, summary = self._course, self._assignment, self.summary
        timezone = options.timezone or read_decisions(course, assignment).timezone
        zone, zone_words = choose_zone(course, timezone)
        clock = Clock(zone, is_sure=bool(options.timezone and found.lms))
        self._count_files(found)
        senders = [Sender(own[0].sender, list(self._attempts(own, clock))) for own in found.senders]
        if not options.force:
            self._refuse_other_assignment(senders)

        directory = self.directory
        known_keys = self.context(members).known_keys
        on_roster = directory.enrol([member.who for member in members], is_roster=True)
        listed, known = dict(zip(on_roster, members, strict=True)), set(directory.people)
        shelves = {student: self._shelf(student) for student in course.submissions(assignment)}
        router = Router(directory, shelves, read_groups(course, assignment), listed)
        routes = router.route(senders, options.groups)
        students = {sender.student for sender in senders if sender.student}
        directory.save({*on_roster, *students, *(g.holder for g in routes.groups if g.holder)})
        write_groups(course, assignment, routes.groups)

        for entry in self._set_apart:
            self._set_aside(entry)
        for sender in routes.left_behind:
            (attempt,) = sender.attempts
            copy = shutil.copytree(attempt.folder, self.scratch / str(next(self._folders)))
            self._shelf(sender.who.stem).keep(attempt)
            attempt.folder = copy
        groups = {group.holder: group for group in routes.groups if group.holder}
        for holder in sorted(routes.senders.keys() | groups):
            sharers = groups[holder].members if holder in groups else [holder]
            timing = of_group([listed[student].timing for student in sharers if student in listed])
            for attempt in (a for sender in routes.senders[holder] for a in sender.attempts):
                attempt.receipt = clock.stamped(attempt.receipt, timing)
            apart = [shelves[s] for s in sharers if s != holder and s in shelves]
            self._shelve(holder, routes.senders[holder], apart)

        summary.assumed_zone = zone_words * clock.has_assumed
        summary.groups = [group for group in groups.values() if group.name]
        summary.notes += [("", note) for note in routes.notes]
        self._call_the_roll(students, routes.groups, set(listed))
        summary.notes += self._unsure_matches(senders, known, known_keys)
        return summary

    def _call_the_roll(self, senders: set[str], groups: list[Group], listed: set[str]) -> None:
        named = {student for student, who in self.directory.people.items() if not who.is_anonymous}
        handed_in = {*self._course.submissions(self._assignment), *by_student(groups)}
        self.summary.missing = sorted(named - handed_in)
        self.summary.not_on_roster = sorted(senders & named - listed) if listed else []

    def _unsure_matches(
        self, senders: list[Sender], known: set[str], known_keys: frozenset[str]
    ) -> Iterator[tuple[str, Note]]:
        """`known` and `known_keys` are from before the senders were enrolled."""
        for sender in senders:
            login = sender.who.keys.get("login")
            if login and sender.student in known and login.casefold() not in known_keys:
                yield sender.student, Note("matched_by_name", detail=login)
        newcomers = {sender.student for sender in senders if sender.student} - known
        for student, others in self.directory.namesakes(newcomers, {*self.summary.missing}).items():
            yield student, Note("may_be_namesake", detail=" or ".join(others))

    def _count_files(self, found: Download) -> None:
        listing, summary = found.listing, self.summary
        self._set_apart += found.strays
        summary.lms, summary.refused, summary.clutter = found.lms, listing.refused, listing.clutter
        summary.files = len(listing.entries) + len(listing.refused) + listing.clutter
        summary.strays = [str(entry.path) for entry in self._set_apart]

    def _shelf(self, student: str) -> Shelf:
        return Shelf(self._course, self._assignment, student, self._inspector)

    def _attempts(self, uploads: list[Upload], clock: Clock) -> Iterator[Attempt]:
        """Lay out each of a sender's attempts in a folder of its own, the newest first."""
        uploads = sorted(uploads, key=lambda upload: (-upload.attempt, upload.path, upload.order))
        for _, group in groupby(uploads, lambda upload: upload.attempt):
            together = list(group)
            # A receipt with no files beside it holds what the student typed in.
            files = [upload for upload in together if not upload.is_receipt] or together
            receipts = [u.entry for u in together if u.is_receipt and files is not together]
            self._set_apart += receipts
            self.summary.receipts += len(receipts)
            folder = self.scratch / str(next(self._folders))
            notes = self._stage.fill(folder, [(upload.path, upload.entry) for upload in files])
            main = max(files, key=lambda upload: is_notebook(upload.path))
            receipt = Receipt(
                self.summary.lms,
                main.prefix,
                [str(upload.entry.path) for upload in together],
                marked_late=any(upload.timing.marked_late for upload in together),
                order=max(upload.order for upload in together),
                digest=content_digest(folder),
                notes=notes,
            )
            for upload in sorted(files, key=lambda upload: -upload.order):
                original, alias = folder / upload.path, folder / (upload.alias or upload.path)
                if original.is_file() and not alias.exists():
                    shutil.copyfile(original, alias)
            yield Attempt(folder, clock.stamped(receipt, main.timing), self._inspector)

    def _refuse_other_assignment(self, senders: list[Sender]) -> None:
        strangers, ours = Counter[str](), 0
        for sender in senders:
            contents = [attempt.contents for attempt in sender.attempts]
            if any(each.has_own_notebook for each in contents):
                ours += 1
            else:
                strangers.update([name for each in contents for name in each.foreign][:1])
        if strangers.total() <= ours or strangers == {"": 1}:
            return
        ((name, _),) = strangers.most_common(1)
        raise CourseError(
            f"This looks like the work for {name or 'another assignment'}, not for "
            f"{self._assignment}: {strangers.total()} of {len(senders)} handed in its notebook. "
            "Nothing was collected. If it is the right download, add --force."
        )

    def _shelve(self, holder: str, senders: list[Sender], apart: list[Shelf]) -> None:
        """`apart` is what members handed in before they were known to be a group."""
        for sender in senders:
            for attempt in sender.attempts:
                attempt.sender = sender.student
        attempts = [attempt for sender in senders for attempt in sender.attempts]
        self.summary.earlier_attempts += len(attempts) - len(senders)
        own = [replace(held, sender=shelf.student) for shelf in apart if (held := shelf.held())]
        if not (attempts := attempts + own):
            return
        if len(senders) + len(own) > 1:
            attempts.sort(key=lambda attempt: -attempt.receipt.order)
        shelf = self._shelf(holder)
        self.summary.outcomes[holder], receipt = shelf.take(attempts)
        for attempt in own:
            if attempt.folder.exists():
                shelf.keep(attempt)
        self.summary.notes += [(holder, note) for note in receipt.notes]
        self.summary.marked_late += [holder] * receipt.marked_late
        self.summary.drafts += [holder] * receipt.is_draft

    def _set_aside(self, entry: Entry) -> None:
        """Keep a file that is nobody's work, unless an earlier collection already has."""
        folder = unclaimed_folder(self._course, self._assignment)
        target = free_path(folder, entry.path)
        try:
            entry.copy_to(target)
        except DAMAGE:
            target.unlink(missing_ok=True)
            self.summary.notes.append(("", Note("file_damaged", detail=str(entry.path))))
            return
        first = folder / entry.path
        if target != first and first.is_file() and filecmp.cmp(target, first, shallow=False):
            target.unlink()
