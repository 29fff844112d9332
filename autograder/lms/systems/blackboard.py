"""Blackboard: a download of `TITLE_USERNAME_attempt_TIME_FILE`, and the Grade Center's file."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import PurePosixPath

from autograder.lms.archive import DAMAGE, Entry
from autograder.lms.identity import Identity, spelling, split_name
from autograder.lms.roster import Itemised
from autograder.lms.systems.names import START, matches
from autograder.lms.table import Row, decode
from autograder.lms.timing import Timing
from autograder.lms.upload import Context, Upload

NAME = "Blackboard"
FILE = re.compile(
    START + r"(?P<prefix>(?P<owner>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?:\.txt$|_(?P<file>.+))"
)
COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<details>[^][]*)\])? ?\| ?(?P<id>\d+)")
POINTS = re.compile(r"[^:]+: ?(?P<maximum>\d[\d.,]*) ?(?P<display>.*)")
SCORE = {"", "score", "points", "punktzahl", "punkte", "note", "puntuacion", "pontuacao"}
PREVIEW_USER = "_previewuser"
# The abbreviations that mean one offset only. CST, IST and BST each mean several.
HOURS_FROM_UTC = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
HOURS_FROM_UTC |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
HOURS_FROM_UTC |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
RECEIPT_BYTES = 4000


def read_download(entries: list[Entry], context: Context) -> Iterator[Upload]:
    found = matches(FILE, entries)
    receipts = {match["prefix"]: _text(entry) for entry, match in found if not match["file"]}
    owners = {match["owner"]: receipts.get(match["prefix"], "") for _, match in found}
    senders = _senders(owners, context)
    for entry, match in found:
        try:
            clock = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        order = clock.replace(tzinfo=UTC).timestamp()
        yield Upload(
            entry,
            senders[match["owner"]],
            PurePosixPath(match["file"] or "receipt.txt"),
            prefix=f"{match['prefix']}_",
            attempt=order,
            order=order,
            timing=Timing(_with_zone(clock, receipts.get(match["prefix"], ""))),
            is_receipt=not match["file"],
            is_rehearsal=match["owner"].endswith(PREVIEW_USER),
        )


def _senders(receipts: dict[str, str], context: Context) -> dict[str, Identity]:
    """Split each `TITLE_USERNAME`, in which both parts may hold underscores."""
    names, titles = {}, []
    for owner, receipt in receipts.items():
        signed = re.match(r"\s*[^:\n]+: *(.*) \((\S+)\)", receipt)
        if signed and owner.endswith(f"_{signed[2]}"):
            names[owner] = signed[1]
            titles.append(owner.removesuffix(signed[2]))
    shared = os.path.commonprefix(list(receipts))  # noqa: RUF071 (these are not paths)
    cuts = [shared[: gap.end()] for gap in re.finditer("_", shared)]
    titles += [
        cut
        for cut in cuts
        if spelling(cut) == spelling(context.assignment)
        or any(owner.removeprefix(cut).casefold() in context.known_keys for owner in receipts)
    ]
    title = next(iter(titles + cuts[::-1]), "")
    senders = {}
    for owner in receipts:
        login = owner.removeprefix(title)
        keys = {f"{NAME}/{context.assignment}": owner, "login": login}
        senders[owner] = Identity(keys, *split_name(names.get(owner, "")), stem=login)
    return senders


def _text(entry: Entry) -> str:
    with suppress(*DAMAGE), entry.open() as file:
        if decoded := decode(file.read(RECEIPT_BYTES)):
            return decoded[0]
    return ""


def _with_zone(clock: datetime, receipt: str) -> datetime:
    """Take the zone from the receipt's first time of day, which comes before any student's text."""
    shown = re.search(
        r"(\d\d?):(\d\d):\d\d(?: o'clock)?(?:\s[AP]M)?(?: ([A-Z]+)\b(?![+-]))?", receipt
    )
    is_same = shown and (int(shown[1]) % 12, int(shown[2])) == (clock.hour % 12, clock.minute)
    if shown and is_same and shown[3] in HOURS_FROM_UTC:
        return clock.replace(tzinfo=timezone(timedelta(hours=HOURS_FROM_UTC[shown[3]])))
    return clock


class GradeCenter(Itemised):
    lms = NAME
    upload_step = "upload the file in Blackboard's gradebook"
    item = COLUMN

    def identify(self, row: Row) -> Identity | None:
        return None if self.cell(row, "login").endswith(PREVIEW_USER) else super().identify(row)

    def column_key(self, place: int) -> str:
        return self.items[place]["id"]

    def scale(self, place: int) -> str:
        stated = POINTS.fullmatch(self.items[place]["details"] or "")
        return stated["display"] if stated and spelling(stated["display"]) not in SCORE else ""

    def maximum(self, row: Row, place: int) -> str:
        stated = POINTS.fullmatch(self.items[place]["details"] or "")
        return stated["maximum"] if stated else ""
