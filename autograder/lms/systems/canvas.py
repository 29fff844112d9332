"""Canvas: a download of `NAME[_LATE]_USER_ATTACHMENT_FILE`, and the gradebook's export."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from statistics import median_low

from autograder.base.files import is_notebook
from autograder.lms.archive import Entry, is_work
from autograder.lms.identity import Identity, spelling, words
from autograder.lms.roster import Roster
from autograder.lms.table import Row, Table
from autograder.lms.timing import Timing
from autograder.lms.upload import Context, Upload

NAME = "Canvas"
EXCUSED = "EX"
TAIL = r"(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
NAMED = re.compile(rf"(?P<late>_LATE|_late)?_(?P<user>\d{{1,20}})_{TAIL}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{1,20}})_{TAIL}")
COPY_SUFFIX = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
COLUMN = re.compile(r"(?P<title>.*?) ?[(\uff08](?P<id>\d+)[)\uff09]")
TEST_STUDENT = {"studenttest", "teststudent"}


@dataclass(frozen=True)
class FileName:
    name: str | None
    user: str
    attachment: str
    file: str
    is_late: bool


def read_download(entries: list[Entry], context: Context) -> list[Upload]:
    depth = min((len(e.path.parts) for e in entries if is_work(e.path)), default=1)
    readings = [(e, list(read_name(e.path.name))) for e in entries if len(e.path.parts) == depth]
    readings = [(entry, options) for entry, options in readings if options]
    if not readings:
        return []
    clear = [o[0] for _, o in readings if len(o) == 1] or [o[0] for _, o in readings]
    user_digits = median_low(len(reading.user) for reading in clear)
    attachment_digits = median_low(len(reading.attachment) for reading in clear)

    def doubt(reading: FileName) -> tuple[bool, bool, int]:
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


def read_name(name: str) -> Iterator[FileName]:
    """Yield each way in which the name can be read."""
    splits: list[tuple[str | None, re.Match[str] | None]] = [(None, ANONYMOUS.fullmatch(name))]
    splits += [
        (name[: gap.start()], NAMED.fullmatch(name, gap.start())) for gap in re.finditer("_", name)
    ]
    for person, match in splits:
        if match and not (person or "").endswith("_LATE"):
            file = match["file"] or match["typed"]
            yield FileName(
                person, match["user"], match["attachment"] or "", file, bool(match["late"])
            )


def _uploads(files: list[tuple[Entry, FileName]], context: Context) -> list[Upload]:
    newest = max((name for _, name in files), key=lambda name: int(name.attachment or 0))
    if newest.name is None:
        sender = Identity({f"{NAME}/{context.assignment}": newest.user}, stem=f"anon_{newest.user}")
    else:
        stem = f"{'_'.join(words(newest.name))[:25]}_{newest.user}"
        sender = Identity({"lms": newest.user}, label=newest.name, stem=stem, number=newest.user)
    is_named_so = spelling(newest.name or "") in TEST_STUDENT
    uploads = [
        Upload(
            entry,
            sender,
            PurePosixPath(name.file),
            prefix=entry.path.name.removesuffix(name.file),
            order=int(name.attachment or 0),
            timing=Timing(marked_late=name.is_late),
            is_rehearsal=is_named_so or newest.user in context.test_users,
        )
        for entry, name in files
    ]
    return with_own_names(uploads, context)


def with_own_names(submission: list[Upload], context: Context) -> list[Upload]:
    """Undo the `-1` that Canvas adds to a file uploaded again.

    Where that leaves two files with one name, the submission with the older in place of the newer
    is an earlier attempt.
    """
    newest: dict[PurePosixPath, Upload] = {}
    earlier = []
    for upload in sorted(submission, key=lambda upload: -upload.order):
        path = upload.path
        bare = PurePosixPath(COPY_SUFFIX.sub("", path.stem) + path.suffix)
        is_ours = bare.stem in context.notebooks and path.stem not in context.notebooks
        if (is_notebook(path) and is_ours) or path.suffix == ".py":
            upload = replace(upload, path=bare)
        elif bare != path and not is_notebook(path):
            # Only the notebook knows whether it reads `rain-1.csv` or `rain.csv`.
            upload = replace(upload, alias=bare)
        if newest.setdefault(upload.path, upload) is not upload:
            earlier.append(upload)
    return [*newest.values()] + [
        replace(upload, attempt=old.attempt - (1 + place) / (1 + len(earlier)), order=old.order)
        for place, old in enumerate(earlier)
        for upload in (newest | {old.path: old}).values()
    ]


def attachments(prefix: str, names: list[str]) -> dict[str, str]:
    """Each file's own name by its prefix, given the prefix of one. Typed text is no attachment."""
    if not (sender := re.fullmatch(r"(.*_[^_]+_)\d+_", prefix)):
        return {}
    pattern = re.compile(rf"({re.escape(sender[1])}\d+_)(.+)")
    found = (pattern.fullmatch(PurePosixPath(name).name) for name in names)
    return {match[1]: match[2] for match in found if match}


class Gradebook(Roster):
    lms = NAME
    excusal = EXCUSED
    upload_step = "import the file in Canvas, under Grades"

    def __init__(self, table: Table, assignment: str) -> None:
        super().__init__(table, assignment)
        if "id" in self.columns:
            self.columns["lms"] = self.columns.pop("id")
        self.columns.pop("group", None)  # A teacher's own column of notes.
        self._points = [r for r in table.body[:5] if "pointspossible" in map(spelling, r.cells)]

    def fits(self) -> bool:
        headings = set(map(spelling, self.headings))
        is_named = "student" in headings or {"LastName", "FirstName"} <= {*self.headings}
        is_ours = "sisloginid" in headings or (is_named and "section" in headings)
        return is_ours and "id" in headings

    def identify(self, row: Row) -> Identity | None:
        who = super().identify(row)
        return who if who and "lms" in who.keys and not self._is_test_student(row) else None

    def test_users(self) -> Iterable[str]:
        return [self.cell(row, "lms") for row in self.table.body if self._is_test_student(row)]

    def _is_test_student(self, row: Row) -> bool:
        """In another language it has another name, but it comes last and its login is a hash."""
        name = self.cell(row, "name") or self.cell(row, "last") + self.cell(row, "first")
        hashed = [r for r in self.table.body[-2:] if len(self.cell(r, "login")) == 40]
        is_last = hashed == [row] == self.table.body[-1:]
        return spelling(name) in TEST_STUDENT or (is_last and self.cell(row, "login").isalnum())

    def titles(self) -> dict[int, str]:
        found = enumerate(map(COLUMN.fullmatch, self.headings))
        return {place: match["title"] for place, match in found if match} or super().titles()

    def column_key(self, place: int) -> str:
        match = COLUMN.fullmatch(self.headings[place])
        return match["id"] if match else self.headings[place]

    def scale(self, place: int) -> str:
        cells = (row.cell(place) for row, _ in self.people if not self.reason_to_leave(row, place))
        grades = {cell for cell in cells if re.fullmatch(r"[A-F][+-]?|(in)?complete", cell)}
        return ", ".join(sorted(grades))

    def maximum(self, row: Row, place: int) -> str:
        return self._points[0].cell(place) if self._points else ""

    def reason_to_leave(self, row: Row, place: int) -> str:
        is_closed = row.cell(place).upper() == "N/A"
        return "not open to grading in Canvas" if is_closed else super().reason_to_leave(row, place)

    def filled(self, place: int, values: Mapping[int, str]) -> bytes:
        """Canvas takes every cell that differs from its own, so an old one would undo new marks."""
        identity = {*self.columns.values()} | {
            place
            for place, heading in enumerate(self.headings)
            if heading in ("Integration ID", "Root Account")
        }
        changed = [row for row in self.table.body if row.line in values]
        return self.table.rewritten(
            place,
            values,
            dropped={*range(len(self.headings))} - identity - {place},
            rows=[self.table.header, *self._points, *changed],
        )
