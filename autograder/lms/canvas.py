"""Canvas's download: `NAME[_LATE]_USER_ATTACHMENT_FILE`, all in one folder."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from statistics import median_low

from autograder.base.files import is_notebook
from autograder.lms.archive import Entry, is_work
from autograder.lms.identity import Identity, words
from autograder.lms.upload import Context, Upload

TAIL = r"(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
NAMED = re.compile(rf"(?P<late>_LATE|_late)?_(?P<user>\d{{1,20}})_{TAIL}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{1,20}})_{TAIL}")
COPY_SUFFIX = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$")


@dataclass(frozen=True)
class _Reading:
    name: str | None
    user: str
    attachment: str
    file: str
    is_late: bool


def read_canvas(entries: list[Entry], context: Context) -> list[Upload]:
    depth = min((len(e.path.parts) for e in entries if is_work(e.path)), default=1)
    readings = [(e, list(_readings(e.path.name))) for e in entries if len(e.path.parts) == depth]
    readings = [(entry, options) for entry, options in readings if options]
    if not readings:
        return []
    clear = [o[0] for _, o in readings if len(o) == 1] or [o[0] for _, o in readings]
    user_digits = median_low(len(reading.user) for reading in clear)
    attachment_digits = median_low(len(reading.attachment) for reading in clear)

    def doubt(reading: _Reading) -> tuple[bool, bool, int]:
        """Names and files may both hold `_123_`. Prefer the split that looks like the others."""
        return (
            reading.name is not None and not reading.is_late,
            reading.user not in context.known_keys,
            abs(len(reading.user) - user_digits) + abs(len(reading.attachment) - attachment_digits),
        )

    by_user = defaultdict(list)
    for entry, options in readings:
        reading = min(options, key=doubt)
        by_user[reading.user].append((entry, reading))
    shared = sum(len({reading.name for _, reading in files}) > 1 for files in by_user.values())
    if shared * 2 >= len(by_user):
        return []  # The numbers are no user ids: `ana_2026_10_hw.ipynb`, `bo_2026_10_hw.ipynb`.
    return [upload for files in by_user.values() for upload in _uploads(files, context)]


def _readings(name: str) -> Iterator[_Reading]:
    splits: list[tuple[str | None, re.Match[str] | None]] = [(None, ANONYMOUS.fullmatch(name))]
    splits += [
        (name[: gap.start()], NAMED.fullmatch(name, gap.start())) for gap in re.finditer("_", name)
    ]
    for person, match in splits:
        if match and not (person or "").endswith("_LATE"):
            file = match["file"] or match["typed"]
            yield _Reading(
                person, match["user"], match["attachment"] or "", file, bool(match["late"])
            )


def _uploads(files: list[tuple[Entry, _Reading]], context: Context) -> Iterator[Upload]:
    files.sort(key=lambda pair: int(pair[1].attachment or 0), reverse=True)
    newest = files[0][1]
    if newest.name is None:
        sender = Identity({f"Canvas/{context.assignment}": newest.user}, stem=f"anon_{newest.user}")
    else:
        stem = f"{'_'.join(words(newest.name))[:25]}_{newest.user}"
        sender = Identity({"lms": newest.user}, label=newest.name, stem=stem, number=newest.user)
    seen = set()
    for entry, reading in files:
        number = int(reading.attachment or 0)
        original = _original(PurePosixPath(reading.file), context)
        upload = Upload(
            entry,
            sender,
            original,
            prefix=entry.path.name.removesuffix(reading.file),
            order=number,
            marked_late=reading.is_late,
        )
        yield replace(upload, attempt=-1 / (number + 1)) if original in seen else upload
        seen.add(original)


def _original(path: PurePosixPath, context: Context) -> PurePosixPath:
    """Undo the `-1` that Canvas adds to a file uploaded again, where the name has a use."""
    stem = COPY_SUFFIX.sub("", path.stem)
    is_ours = is_notebook(path) and stem in context.notebooks and path.stem not in context.notebooks
    return PurePosixPath(stem + path.suffix) if is_ours or path.suffix == ".py" else path
