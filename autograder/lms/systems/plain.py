"""A download that no LMS made: a folder for each student, or files named after them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath

from nbgrader.utils import parse_utc

from autograder.base.files import is_notebook
from autograder.lms.archive import DAMAGE, Entry, is_work
from autograder.lms.identity import Identity
from autograder.lms.timing import Timing
from autograder.lms.upload import TIMESTAMP, Context, Upload

GAP = "[ _.-]+"


def read_download(entries: list[Entry], context: Context) -> list[Upload]:
    wrapper = _wrapper([entry.path for entry in entries if is_work(entry.path)], context)
    inside = [(e, e.path.relative_to(wrapper)) for e in entries if e.path.is_relative_to(wrapper)]
    placed = [*_in_folders(inside, context), *_loose(inside, context)]
    # A folder with no notebook is a student's only if we know the name: `data/` is not.
    owners = {owner for owner, entry, _ in placed if is_work(entry.path)}
    owners |= {owner for owner, _, _ in placed if owner.casefold() in context.known_keys}
    times = {owner: _time(entry) for owner, entry, path in placed if path == TIMESTAMP}
    uploads = []
    for owner, entry, path in placed:
        if owner in owners:
            keys = {f"folder/{context.assignment}": owner, "login": owner}
            keys |= {"email": owner} if "@" in owner else {}
            time = times.get(owner)
            order = time.timestamp() if time else 0.0
            sender, is_stamp = Identity(keys, label=owner, stem=owner), path == TIMESTAMP
            timing = Timing(time)
            uploads.append(
                Upload(entry, sender, path, order=order, timing=timing, is_receipt=is_stamp)
            )
    return uploads


def _wrapper(work: list[PurePosixPath], context: Context) -> PurePosixPath:
    """Find the folders around the whole class, without taking a lone student's for one."""
    wrapper = PurePosixPath()
    while len(tops := {path.parts[0] for path in work}) == 1 and len(work[0].parts) > 1:
        top = tops.pop()
        work = [path.relative_to(top) for path in work]
        own = [path for path in work if path.parent.name in ("", context.assignment)]
        own = [path for path in own if len(path.parts) <= 2 and is_notebook(path)]
        owners = {_owner(path.name, context)[0] for path in own}
        is_student = "" in owners or (len(work) == 1 and owners and not owners & context.known_keys)
        if top.casefold() in context.known_keys or (is_student and top != context.assignment):
            break
        wrapper /= top
    return wrapper


def _in_folders(
    files: list[tuple[Entry, PurePosixPath]], context: Context
) -> Iterator[tuple[str, Entry, PurePosixPath]]:
    for entry, path in files:
        owner, *rest = path.parts
        # nbgrader's own layout has a folder for each assignment in the student's.
        if len(rest) > 1 and rest[0] == context.assignment:
            yield owner, entry, PurePosixPath(*rest[1:])
        elif rest and not (len(rest) > 1 and rest[0] in context.other_assignments):
            yield owner, entry, PurePosixPath(*rest)


def _loose(
    files: list[tuple[Entry, PurePosixPath]], context: Context
) -> Iterator[tuple[str, Entry, PurePosixPath]]:
    loose = [entry for entry, path in files if len(path.parts) == 1]
    owners = {_owner(entry.path.name, context)[0] for entry in loose if is_work(entry.path)} - {""}
    for entry in loose:
        name = entry.path.name
        if is_work(entry.path):
            owner, name = _owner(name, context)
        else:
            cuts = [gap for gap in re.finditer(GAP, name) if name[: gap.start()] in owners]
            owner = name[: cuts[-1].start()] if cuts else ""
            name = name[cuts[-1].end() :] if cuts and "." in name[cuts[-1].end() :] else name
        if owner:
            yield owner, entry, PurePosixPath(name)


def _owner(name: str, context: Context) -> tuple[str, str]:
    """Split `ana_hw1.ipynb` or `hw1-ana.ipynb` into the student and the file's own name."""
    stem, suffix = re.split(r"(?i)(?=\.ipynb|\.zip$)", name, maxsplit=1)
    stem = re.sub(r" ?\(\d+\)$|-Copy\d+$", "", stem)
    owner, own_name = stem, name
    for title in [*sorted(context.notebooks, key=len, reverse=True), context.assignment]:
        word = re.escape(title)
        rest = re.sub(f"(?i)^{word}({GAP}|$)|{GAP}{word}$", "", owner)
        if rest != owner and title in context.notebooks and stem + suffix == name:
            own_name = title + suffix
        owner = rest
    return owner, own_name


def _time(entry: Entry) -> datetime | None:
    with suppress(ValueError, OverflowError, *DAMAGE), entry.open() as file:
        time: datetime = parse_utc(file.read(100).decode().strip())
        return time.replace(tzinfo=UTC)
    return None
