"""Brightspace: a download of `N-N - Full Name - DATE/FILE`, and the export of grades."""

import re
from collections.abc import Iterator
from datetime import UTC
from pathlib import PurePosixPath

from autograder.base.errors import CourseError
from autograder.lms.archive import Entry
from autograder.lms.dates import read_time
from autograder.lms.roster import Itemised
from autograder.lms.systems.names import START, matches, named
from autograder.lms.table import Row
from autograder.lms.timing import Timing
from autograder.lms.upload import Context, Upload

NAME = "Brightspace"
FILE = re.compile(
    START + r"(?P<prefix>(?P<numbers>(?P<number>\d{1,20})-\d{1,20}) ?- (?P<name>[^/]+?) ?- "
    r"(?P<day>\d{4}-\d\d-\d\d|[^/-]*?\d{4})[^/\d]{1,5}"
    r"(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)"
    r"(?P<half>\s?[AaPp]\.?[Mm]\.?)?(?:/| ?- ))(?P<file>.+)"
)
COLUMN = re.compile(
    r"(?P<title>.+?) (?P<kind>(?P<points>Points) Grade|(Weighted|Text) Grade|\w+ Symbol)"
    r"(?: ?<(?P<details>.*)>)?",
    re.IGNORECASE,
)


def read_download(entries: list[Entry], context: Context) -> Iterator[Upload]:
    for entry, match in matches(FILE, entries):
        time = read_time(f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}")
        if time is None:  # Without it, a student's attempts have no order.
            raise CourseError(
                f"The date in {match['prefix']!r} is not one that we can read. "
                "Set Brightspace's language to English, and download again."
            )
        keys = {f"{NAME}/{context.assignment}": match["numbers"]}
        sender = named(match["name"], keys, match["number"], context)
        order = time.replace(tzinfo=UTC).timestamp()
        yield Upload(
            entry, sender, PurePosixPath(match["file"]), match["prefix"], order, order, Timing(time)
        )


class Grades(Itemised):
    lms = NAME
    upload_step = "import the file in Brightspace, under Grades"
    item = COLUMN

    def titles(self) -> dict[int, str]:
        """An item may be exported as points and again as a weight or a symbol."""
        items = self.items
        in_points = {item["title"] for item in items.values() if item["points"]}
        return {
            place: item["title"]
            for place, item in items.items()
            if item["points"] or item["title"] not in in_points
        }

    def column_key(self, place: int) -> str:
        return self.items[place]["title"]

    def scale(self, place: int) -> str:
        item = self.items[place]
        if not item["points"]:
            return item["kind"]
        kind = (item["details"] or "Numeric").split()[0]
        return "" if kind.casefold() == "numeric" or ":" in kind else kind

    def maximum(self, row: Row, place: int) -> str:
        stated = re.search(r"(?i)Max ?Points: ?([\d.,]+)", self.headings[place])
        return stated[1] if stated else ""
