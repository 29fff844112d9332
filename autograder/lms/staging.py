"""Lays out one attempt in a folder, unpacking the student's own zips."""

import re
from itertools import count
from pathlib import Path, PurePosixPath

from autograder.base.errors import CourseError
from autograder.lms.archive import (
    DAMAGE,
    STUDENT_ZIP_LIMIT,
    Entry,
    Limit,
    is_work,
    is_zip,
    list_zip,
)
from autograder.lms.upload import TIMESTAMP
from autograder.notes import Note

MAX_NESTING = 3
MAX_NAME_BYTES = 200


class Stage:
    """All of a download's inner zips share one allowance, so that many small bombs fail too."""

    def __init__(self, allowance: Limit) -> None:
        self._left = allowance

    def fill(self, folder: Path, files: list[tuple[PurePosixPath, Entry]]) -> list[Note]:
        """Write the files into `folder`, and return what the instructor should be told."""
        folder.mkdir(parents=True)
        notes: list[Note] = []
        self._write(folder, files, notes, MAX_NESTING)
        return notes

    def _write(
        self, folder: Path, files: list[tuple[PurePosixPath, Entry]], notes: list[Note], depth: int
    ) -> None:
        written = []
        for path, entry in files:
            target = free_path(folder, path)
            try:
                entry.copy_to(target)
            except DAMAGE:
                target.unlink(missing_ok=True)
                notes.append(Note("file_damaged", detail=str(path)))
            else:
                written += [target] if is_zip(path) else []
        for archive in written:
            try:
                self._unpack(archive, notes, depth)
            except CourseError as error:
                notes.append(Note("not_unpacked", detail=str(error)))

    def _unpack(self, archive: Path, notes: list[Note], depth: int) -> None:
        if depth == 0:
            raise CourseError(f"{archive.name} lies inside {MAX_NESTING} other zips.")
        with archive.open("rb") as file:
            listing = list_zip(file, archive.name, STUDENT_ZIP_LIMIT)
            notes += [Note("left_in_zip", detail=f"{archive.name}: {r}") for r in listing.refused]
            paths = [entry.path for entry in listing.entries]
            if not any(is_work(path) or path.suffix == ".py" for path in paths):
                return  # Data, which the notebook may read as a zip.
            size = sum(entry.size for entry in listing.entries)
            self._left.check(f"With the zips before it, {archive.name}", len(paths), size)
            self._left = Limit(self._left.files - len(paths), self._left.size - size)
            while len({p.parts[0] for p in paths}) == 1 and all(len(p.parts) > 1 for p in paths):
                paths = [PurePosixPath(*path.parts[1:]) for path in paths]
            self._write(
                archive.parent, list(zip(paths, listing.entries, strict=True)), notes, depth - 1
            )
        if not listing.refused:
            archive.unlink()


def free_path(folder: Path, path: PurePosixPath) -> Path:
    """Find a place for `path` below `folder` that no other file has."""
    *parents, name = [_safe_name(part) for part in path.parts] or ["file"]
    if not parents and name.lower() == TIMESTAMP.name:
        name = f"uploaded_{name}"  # Grading believes this file, so a student may not write it.
    for parent in parents:
        folder = _first_free(folder / parent, may_be_folder=True)
    return _first_free(folder / name, may_be_folder=False)


def _first_free(path: Path, *, may_be_folder: bool) -> Path:
    option, numbers = path, count(2)
    while option.exists() and not (may_be_folder and option.is_dir()):
        option = path.with_name(f"{path.stem} ({next(numbers)}){path.suffix}")
    return option


def _safe_name(name: str) -> str:
    # Cutting off an LMS's prefix can leave `..` behind.
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*]|^\.+$', "_", name)
    return name.encode(errors="replace")[-MAX_NAME_BYTES:].decode(errors="ignore")
