"""Recognises which LMS made a download, and reads the names of all but Canvas."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import PurePosixPath

from autograder.base.errors import CourseError
from autograder.lms.archive import DAMAGE, Entry, is_work
from autograder.lms.canvas import read_canvas
from autograder.lms.identity import Identity, split_name, words
from autograder.lms.table import decode
from autograder.lms.upload import Context, Upload
from autograder.store.times import parse_time

START = r"(?:^|(?<=/))"
MOODLE = re.compile(
    START + r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<number>\d{1,20}))?"
    r"_assignsubmission_(?:file|onlinetext|[a-z]+)(?:_?/|_))(?P<file>.+)"
)
BLACKBOARD = re.compile(
    START + r"(?P<prefix>(?P<owner>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?:\.txt$|_(?P<file>.+))"
)
BRIGHTSPACE = re.compile(
    START + r"(?P<prefix>(?P<numbers>(?P<number>\d{1,20})-\d{1,20}) ?- (?P<name>[^/]+?) ?- "
    r"(?P<day>\d{4}-\d\d-\d\d|[^/-]*?\d{4})[^/\d]{1,5}"
    r"(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)"
    r"(?P<half>\s?[AaPp]\.?[Mm]\.?)?(?:/| ?- ))(?P<file>.+)"
)
# The abbreviations that mean one offset only. CST, IST and BST each mean several.
HOURS_FROM_UTC = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
HOURS_FROM_UTC |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
HOURS_FROM_UTC |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
RECEIPT_BYTES = 4000


def recognise(entries: list[Entry], context: Context) -> tuple[str, list[Upload]] | None:
    """Name the LMS whose pattern fits the most files, and return those files."""
    readings = {
        "Moodle": list(_read_moodle(entries, context)),
        "Blackboard": list(_read_blackboard(entries, context)),
        "Brightspace": list(_read_brightspace(entries, context)),
    }
    lms, uploads = max(readings.items(), key=lambda reading: len(reading[1]))
    if uploads:
        return lms, uploads
    # Canvas's pattern is loose enough to fit a file of any other origin by chance.
    uploads = read_canvas(entries, context)
    work = sum(is_work(entry.path) for entry in entries)
    is_canvas = uploads and sum(is_work(upload.entry.path) for upload in uploads) * 2 >= work
    return ("Canvas", uploads) if is_canvas else None


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> list[tuple[Entry, re.Match[str]]]:
    return [(entry, match) for entry in entries if (match := pattern.search(str(entry.path)))]


def _named(name: str, keys: dict[str, str], number: str, context: Context) -> Identity:
    # Some sites put the username first.
    parts = re.fullmatch(r"([^\s_]+)( - |_| )(.+ .+)", name)
    if parts and (parts[2] == " - " or (not parts[1].istitle() and parts[1] in context.known_keys)):
        keys, name = keys | {"login": parts[1]}, parts[3]
    if name in ("Participant", ""):
        return Identity(keys, stem=f"participant_{number}")
    first, last = split_name(name.replace("_", " "))
    return Identity(keys, first, last, stem="_".join(words(f"{first} {last}")), number=number)


def _read_moodle(entries: list[Entry], context: Context) -> Iterator[Upload]:
    for entry, match in _matches(MOODLE, entries):
        keys = {f"Moodle/{context.assignment}": match["number"] or match["name"]}
        sender = _named(match["name"], keys, match["number"] or "", context)
        yield Upload(
            entry, sender, PurePosixPath(match["file"]), match["prefix"], 0, entry.modified
        )


def _read_brightspace(entries: list[Entry], context: Context) -> Iterator[Upload]:
    for entry, match in _matches(BRIGHTSPACE, entries):
        half = (match["half"] or "").replace(".", "")
        try:
            time = parse_time(f"{match['day']} {match['hour']}:{match['minute']}{half}")
        except CourseError:
            raise CourseError(
                f"The date in {match['prefix']!r} is not one that we can read. "
                "Set Brightspace's language to English, and download again."
            ) from None
        keys = {f"Brightspace/{context.assignment}": match["numbers"]}
        sender = _named(match["name"], keys, match["number"], context)
        order = time.replace(tzinfo=UTC).timestamp()
        yield Upload(
            entry, sender, PurePosixPath(match["file"]), match["prefix"], order, order, time
        )


def _read_blackboard(entries: list[Entry], context: Context) -> Iterator[Upload]:
    matches = _matches(BLACKBOARD, entries)
    receipts = {match["prefix"]: _text(entry) for entry, match in matches if not match["file"]}
    owners = {match["owner"]: receipts.get(match["prefix"], "") for _, match in matches}
    senders = _blackboard_senders(owners, context)
    for entry, match in matches:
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
            time=_with_zone(clock, receipts.get(match["prefix"], "")),
            is_receipt=not match["file"],
        )


def _blackboard_senders(receipts: dict[str, str], context: Context) -> dict[str, Identity]:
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
        if "".join(words(cut)) == "".join(words(context.assignment))
        or any(owner.removeprefix(cut).casefold() in context.known_keys for owner in receipts)
    ]
    title = next(iter(titles + cuts[::-1]), "")
    senders = {}
    for owner in receipts:
        login = owner.removeprefix(title)
        keys = {f"Blackboard/{context.assignment}": owner, "login": login}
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
