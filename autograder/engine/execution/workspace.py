"""The scratch folder in which one notebook at a time runs."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.files import Files, remove, write_files

BY_PRODUCTS = ("__pycache__", ".ipynb_checkpoints")
DEEPEST_KEPT = 32
SMALLEST_FILE = 4096
TICK_SECONDS = 0.01


@dataclass(frozen=True)
class Workspace:
    root: Path
    _stamps: dict[str, object] = field(default_factory=dict, compare=False)

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @property
    def shared_memory(self) -> Path:
        return self.root / "shm"

    @property
    def notebook_folder(self) -> Path:
        return self.scratch / "work"

    def create(self) -> None:
        for folder in (self.scratch, self.shared_memory):
            folder.mkdir(parents=True, exist_ok=True)

    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self.scratch / "home"),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.scratch / "tmp")),
            "PWD": str(self.notebook_folder),
        }

    def reset(self, files: Files, home_files: Files) -> None:
        """Leave nothing of the last notebook, and put `files` in place."""
        for folder in (self.scratch, self.shared_memory):
            folder.chmod(0o700)
            for path in folder.iterdir():
                remove(path)
        for name in ("work", "home", "tmp"):
            (self.scratch / name).mkdir()
        write_files(self.notebook_folder, files)
        write_files(self.scratch / "home", home_files)
        self._stamps.clear()
        self._stamps.update({name: _stamp(self.notebook_folder / name) for name in files})

    def touched(self) -> set[str]:
        """Name the files from `reset` that have been written to or removed since."""
        return {n for n, was in self._stamps.items() if _stamp(self.notebook_folder / n) != was}

    def is_as_reset(self) -> bool:
        return not self.touched() and len(list(_plain_files(self.notebook_folder))) == len(
            self._stamps
        )

    def settle(self) -> None:
        """Wait until a further write would show: older systems stamp files by a coarse clock."""
        stamps = (stamp for path, _ in _plain_files(self.root) if (stamp := _stamp(path)))
        newest = max((stamp[-1] for stamp in stamps), default=0)
        time.sleep(min(max(newest / 1e9 + TICK_SECONDS - time.time(), 0), TICK_SECONDS))

    def fingerprint(self) -> set[tuple[object, ...]]:
        """Something that differs once any file, link or folder here has changed."""
        return {
            (entry.path, entry.is_dir(follow_symlinks=False) or _stamp(entry.path))
            for entry in _entries(self.root)
        }

    def harvest(self, most_bytes: int) -> Files:
        """Read back the folder's plain files. Links are not followed: they could lead anywhere."""
        files: Files = {}
        if self.notebook_folder.is_symlink():
            return files
        for path, size in _plain_files(self.notebook_folder):
            name = path.relative_to(self.notebook_folder)
            if size <= most_bytes and not any(part in BY_PRODUCTS for part in name.parts):
                with suppress(OSError):
                    files[name.as_posix()] = path.read_bytes()
                    most_bytes -= max(size, SMALLEST_FILE)
        return files

    def bytes_used(self) -> int:
        return sum(max(size, SMALLEST_FILE) for _, size in _plain_files(self.root))


def _stamp(path: str | Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def _entries(folder: str | Path, depth: int = DEEPEST_KEPT) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if depth and entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path, depth - 1)


def _plain_files(folder: Path) -> Iterator[tuple[Path, int]]:
    for entry in _entries(folder):
        with suppress(OSError):
            if entry.is_file(follow_symlinks=False):
                yield Path(entry), entry.stat(follow_symlinks=False).st_size
