"""Decides which of a student's attempts goes into `submitted/`, and keeps all the others."""

import shutil
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from typing import Literal

from autograder.base.files import folder_digest, replace_file
from autograder.lms.plain import TIMESTAMP
from autograder.lms.staging import free_path
from autograder.store.course import Course
from autograder.store.receipts import Receipt, read_receipt, write_receipt
from autograder.store.records import outdate_stock_grades
from autograder.store.times import to_utc

Outcome = Literal["new", "replaced", "unchanged", "older"]


def attempts_folder(course: Course, assignment: str) -> Path:
    return course.records_folder(assignment) / "attempts"


def content_digest(folder: Path) -> str:
    return folder_digest(folder, ignore=[TIMESTAMP.name])


@dataclass(frozen=True)
class Shelf:
    """One student's attempts at one assignment."""

    course: Course
    assignment: str
    student: str
    zone: tzinfo
    """For times that name none."""

    @property
    def current(self) -> Path:
        return self.course.folder("submitted", self.assignment, self.student)

    def offer(self, staged: Path, offered: Receipt, *, is_latest: bool) -> Outcome:
        """Take the attempt laid out in `staged`. Only a download's latest can come to count."""
        offered = self._stamped(offered, staged)
        held = read_receipt(self.course, self.assignment, self.student)
        if not self.current.is_dir() and is_latest:
            self._install(staged, replace(offered, earlier=held.earlier if held else []))
            return "new"
        held = held or Receipt(offered.lms, digest=content_digest(self.current))
        is_ordered = held.lms == offered.lms and bool(held.order and offered.order)
        is_newer = is_ordered and offered.order > held.order
        is_older = is_ordered and offered.order < held.order
        # Moodle's order is only a file's date, which may change with each download.
        is_again = is_newer and offered.lms != "Moodle"
        if is_latest and offered.digest == held.digest and not is_older and not is_again:
            self._refresh(held, offered)
            return "unchanged"
        if not is_latest or is_older or (offered.digest in held.earlier and not is_newer):
            if offered.digest not in (held.digest, *held.earlier):
                self._keep(staged, offered)
                self._write(replace(held, earlier=[*held.earlier, offered.digest]))
            return "unchanged" if offered.digest == held.digest else "older"
        outdate_stock_grades(self.course, self.assignment, self.student)
        self._keep(self.current, held)
        self._install(staged, replace(offered, earlier=[*held.earlier, held.digest]))
        return "replaced"

    def _stamped(self, receipt: Receipt, staged: Path) -> Receipt:
        receipt = replace(receipt, digest=content_digest(staged))
        if receipt.time:
            stamp = to_utc(datetime.fromisoformat(receipt.time), self.zone)
            receipt = replace(receipt, stamp=stamp.isoformat())
            _write_stamp(staged, receipt)
        return receipt

    def _refresh(self, held: Receipt, offered: Receipt) -> None:
        """Leave the files, which the instructor may have fixed, but learn a time or its zone."""
        has_zone = offered.time and datetime.fromisoformat(offered.time).tzinfo
        if not has_zone and held.time:
            offered = replace(offered, time=held.time, stamp=held.stamp)
        if offered.stamp != held.stamp:
            _write_stamp(self.current, offered)
        self._write(replace(offered, earlier=held.earlier, stated_time=held.stated_time))

    def _keep(self, folder: Path, receipt: Receipt) -> None:
        label = receipt.time[:19].replace(":", "-") or receipt.digest[:12]
        shelf = attempts_folder(self.course, self.assignment) / self.student
        shelf.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, free_path(shelf, PurePosixPath(label)))

    def _install(self, staged: Path, receipt: Receipt) -> None:
        # Receipt first: if we stop between the two, the missing folder makes the work new again.
        self._write(receipt)
        self.current.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, self.current)

    def _write(self, receipt: Receipt) -> None:
        write_receipt(self.course, self.assignment, self.student, receipt)


def _write_stamp(folder: Path, receipt: Receipt) -> None:
    stamp = datetime.fromisoformat(receipt.stamp).replace(tzinfo=UTC)
    replace_file(folder / TIMESTAMP, f"{stamp:%Y-%m-%d %H:%M:%S.%f %Z}".encode())
