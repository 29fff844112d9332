"""The files of a download, read so that none lands outside its folder or fills the disk."""

import os
import re
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.base.errors import CourseError
from autograder.base.files import CLUTTER, is_notebook, is_plain_file, walk


class Unavailable(Exception):
    """The LMS lists a file, but does not give it."""


DAMAGE = (Unavailable, BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
IS_ENCRYPTED, IS_UTF8 = 0x1, 0x800
MAX_DEPTH, MAX_PATH_BYTES = 30, 700


@dataclass(frozen=True)
class Limit:
    files: int
    size: int

    def check(self, name: str, files: int, size: int) -> None:
        if files > self.files:
            raise CourseError(f"{name} holds {files:,} files; the limit is {self.files:,}.")
        if size > self.size:
            raise CourseError(
                f"{name} unpacks to {size / 1e6:,.0f} MB; the limit is {self.size / 1e6:,.0f} MB."
            )


DOWNLOAD_LIMIT = Limit(files=50_000, size=2_000_000_000)
STUDENT_ZIP_LIMIT = Limit(files=2_000, size=200_000_000)


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    modified: float = 0.0

    def copy_to(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with self.open() as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """A name and the reason."""
    clutter: int = 0

    def add(self, name: str, entry: Callable[[PurePosixPath], Entry], fault: str = "") -> None:
        path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
            fault = "it points outside the folder"
        elif set(CLUTTER) & set(path.parts) or path.name.startswith("._"):
            self.clutter += 1
            return
        elif not 0 < len(path.parts) <= MAX_DEPTH or len(os.fsencode(name)) > MAX_PATH_BYTES:
            fault = "its name is empty or too long"
        if fault:
            self.refused.append(f"{name}: {fault}")
        else:
            self.entries.append(entry(path))


def is_zip(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".zip"


def is_work(path: PurePosixPath) -> bool:
    return is_notebook(path) or is_zip(path)


def list_download(path: Path, stack: ExitStack) -> Listing:
    if not path.exists():
        raise CourseError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return list_zip(stack.enter_context(path.open("rb")), path.name, DOWNLOAD_LIMIT)
    listing = Listing()
    for file in walk(path):
        status = file.lstat()
        entry = partial(Entry, size=status.st_size, open=partial(FileIO, file))
        fault = "" if is_plain_file(file) else "it is a link or a device, not a file"
        listing.add(file.relative_to(path).as_posix(), entry, fault)
        DOWNLOAD_LIMIT.check(str(path), len(listing.entries), 0)
    DOWNLOAD_LIMIT.check(str(path), 0, sum(entry.size for entry in listing.entries))
    return listing


def list_zip(file: IO[bytes], name: str, limit: Limit) -> Listing:
    """The sizes are the declared ones, and zipfile never reads past those."""
    try:
        archive = ZipFile(file)
    except (*DAMAGE, ValueError):
        raise CourseError(f"{name} is not a zip file, or is cut short.") from None
    infos = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    DOWNLOAD_LIMIT.check(name, len(infos), 0)
    listing = Listing()
    for info in infos:
        opener = partial(archive.open, info)
        entry = partial(Entry, size=info.file_size, open=opener, modified=_modified(info))
        listing.add(_name(info), entry, _fault(info))
    limit.check(name, len(listing.entries), sum(entry.size for entry in listing.entries))
    return listing


def _name(info: ZipInfo) -> str:
    if not info.flag_bits & IS_UTF8:
        # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _modified(info: ZipInfo) -> float:
    try:
        return datetime(*info.date_time, tzinfo=UTC).timestamp()
    except ValueError:
        return 0.0


def _fault(info: ZipInfo) -> str:
    if stat.S_ISLNK(info.external_attr >> 16):
        return "it is a link, not a file"
    if info.flag_bits & IS_ENCRYPTED:
        return "it needs a password"
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "it is not compressed as an ordinary zip is"
    return "it is damaged" if info.header_offset < 0 else ""
