"""Decides which of a student's attempts goes into `submitted/`, and keeps all the others."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from autograder.base.files import is_notebook, replace_file
from autograder.lms.answers import Contents, Inspector
from autograder.lms.staging import free_path
from autograder.lms.upload import TIMESTAMP
from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.receipts import DAMAGED, Receipt, content_digest, read_receipt, write_receipt
from autograder.store.records import outdate_stock_grades

Outcome = Literal["new", "replaced", "unchanged", "older", "without answers"]


def attempts_folder(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "attempts"


@dataclass(eq=False)
class Attempt:
    folder: Path
    receipt: Receipt
    inspector: Inspector
    sender: str = ""

    @cached_property
    def contents(self) -> Contents:
        return self.inspector.inspect(self.folder)


@dataclass(frozen=True)
class Shelf:
    """One student's or one group's attempts at one assignment."""

    course: Course
    assignment: str
    student: str
    inspector: Inspector

    @property
    def current(self) -> Path:
        return self.course.folder("submitted", self.assignment, self.student)

    def held(self) -> Attempt | None:
        if not self.current.is_dir():
            return None
        receipt = read_receipt(self.course, self.assignment, self.student)
        if receipt is None or receipt is DAMAGED:
            receipt = Receipt("", digest=content_digest(self.current))
        return Attempt(self.current, receipt, self.inspector)

    def take(self, attempts: list[Attempt]) -> tuple[Outcome, Receipt]:
        """Take a download's attempts, newest first. The newest that has any answers counts."""
        offered, held = counting(attempts), self.held()
        outcome = _outcome(offered, held) if held else "new"
        winner = offered if held is None or outcome == "replaced" else held
        stored = read_receipt(self.course, self.assignment, self.student) or Receipt("")
        seen = {winner.receipt.digest, *stored.earlier, *([held.receipt.digest] if held else [])}
        losers = [held] if held and outcome == "replaced" else []
        for attempt in attempts:
            if attempt.receipt.digest not in seen:
                seen.add(attempt.receipt.digest)
                losers.append(attempt)
        if held and losers:
            outdate_stock_grades(self.course, self.assignment, self.student)

        receipt = winner.receipt
        if held and outcome in ("unchanged", "replaced"):
            receipt = _renewed(held.receipt, offered.receipt, is_same=outcome == "unchanged")
        notes = [note for loser in losers for note in _make_up(winner, loser, held)]
        receipt = replace(
            receipt,
            earlier=[*stored.earlier, *(loser.receipt.digest for loser in losers)],
            notes=[*receipt.notes, *(n for i, n in enumerate(notes) if n not in notes[:i])],
        )
        for loser in losers:
            self.keep(loser)
        if receipt.stamp and (winner is not held or receipt.stamp != winner.receipt.stamp):
            stamp = datetime.fromisoformat(receipt.stamp).replace(tzinfo=UTC)
            replace_file(winner.folder / TIMESTAMP, f"{stamp:%Y-%m-%d %H:%M:%S.%f %Z}".encode())
        # Receipt first: if we stop between the two, the missing folder makes the work new again.
        write_receipt(self.course, self.assignment, self.student, receipt)
        if winner is not held:
            self.current.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(winner.folder, self.current)
        return outcome, receipt

    def keep(self, attempt: Attempt) -> None:
        label = attempt.receipt.time[:19].replace(":", "-") or attempt.receipt.digest[:12]
        shelf = attempts_folder(self.course, self.assignment) / self.student
        shelf.mkdir(parents=True, exist_ok=True)
        shutil.move(attempt.folder, free_path(shelf, PurePosixPath(label)))


def counting(attempts: list[Attempt]) -> Attempt:
    return next((attempt for attempt in attempts if attempt.contents.answers), attempts[0])


def _recency(one: Receipt, other: Receipt) -> int:
    """1 if `one` is the newer, -1 if it is the older, and 0 if nothing tells."""
    if one.lms != other.lms or not (one.order and other.order):
        return 0
    # On Canvas, a file that is submitted again keeps its number.
    ours, theirs = ((r.order, r.time[:19] if one.time and other.time else "") for r in (one, other))
    return (ours > theirs) - (ours < theirs)


def _outcome(offered: Attempt, held: Attempt) -> Outcome:
    recency = _recency(offered.receipt, held.receipt)
    if offered.receipt.digest == held.receipt.digest:
        # Moodle's order is only a file's date, which may change with each download.
        is_again = recency > 0 and offered.receipt.lms != "Moodle"
        return "replaced" if is_again else "unchanged"
    was_passed_over = offered.receipt.digest in held.receipt.earlier
    if offered.contents.answers and not held.contents.answers and not was_passed_over:
        return "replaced"
    if recency < 0 or (was_passed_over and not recency):
        return "older"
    return (
        "without answers" if held.contents.answers and not offered.contents.answers else "replaced"
    )


def _renewed(held: Receipt, offered: Receipt, *, is_same: bool) -> Receipt:
    """Keep what the LMS said earlier, where this download is silent about it."""
    is_silent = not (offered.time or offered.unread_time or offered.is_draft)
    if is_silent:
        offered = replace(
            offered,
            due=held.due,
            extended_to=held.extended_to,
            unread_extension=held.unread_extension,
        )
    if not is_same:
        return offered
    if _recency(offered, held) < 0:
        return held
    if is_silent:
        offered = replace(offered, is_draft=held.is_draft, unread_time=held.unread_time)
    if is_silent or offered.time == held.time[:19]:  # The same time, less its zone.
        offered = replace(offered, time=held.time, stamp=held.stamp)
    return replace(offered, stated_time=held.stated_time, notes=held.notes or offered.notes)


def _make_up(winner: Attempt, loser: Attempt, held: Attempt | None) -> Iterator[Note]:
    """Add to the attempt that counts what only an earlier one has, and say what is passed over."""
    ours, theirs = winner.contents, loser.contents
    if not ours.answers:
        return
    extra = [path for path in theirs.others if not (winner.folder / path).exists()]
    if not theirs.answers and _recency(loser.receipt, winner.receipt) >= (loser is held):
        if unused := [p for p in theirs.others if p in extra or is_notebook(p.as_posix())]:
            yield Note("later_files", detail=_names(unused))
        else:
            yield Note("later_attempt_blank")
        return
    if theirs.answers and winner.sender and loser.sender not in ("", winner.sender):
        if ours.own_text != theirs.own_text:
            yield Note("members_differ", detail=winner.sender)
    elif dropped := sorted(
        name
        for master, names in theirs.answers.items()
        for name in names & ours.blanks.get(master, set())
    ):
        yield Note("fewer_answers", detail=", ".join(dropped))
    lacking = {
        master: path for master, path in theirs.notebooks.items() if master not in ours.answers
    }
    if lacking or not theirs.answers:
        parts = [*lacking.values(), *(path for path in extra if not is_notebook(path.as_posix()))]
        for path in parts:
            target = free_path(winner.folder, PurePosixPath(path.as_posix()))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(loser.folder / path, target)
        ours.answers |= {master: theirs.answers[master] for master in lacking}
        yield from [Note("from_earlier_attempt", detail=_names(parts))] * bool(parts)


def _names(paths: list[Path]) -> str:
    return ", ".join(path.as_posix() for path in paths[:5]) + ", ..." * (len(paths) > 5)
