"""Reading, hashing and safely replacing files."""

import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

Files = dict[str, bytes]
"""File contents by relative POSIX path."""
CLUTTER = (
    *(".git", ".venv", "venv", "__pycache__", ".ipynb_checkpoints"),
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
)
"""What tools leave in a student's folder. It is never part of the work."""


def is_notebook(path: str | PurePosixPath) -> bool:
    """Browsers save a notebook as `hw.ipynb.json` or `hw.ipynb.txt`. Hidden copies are none."""
    path = PurePosixPath(path)
    return ".ipynb" in path.name.lower() and not is_hidden(path)


def is_hidden(path: str | PurePosixPath) -> bool:
    return any(part.startswith(".") or part in CLUTTER for part in PurePosixPath(path).parts)


def walk(folder: Path, ignore: Sequence[str] = ()) -> Iterator[Path]:
    """Yield every entry below `folder` that is not a folder. Links are yielded, never followed."""
    for path in sorted(folder.iterdir()):
        if any(fnmatch(path.name, pattern) for pattern in ignore):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from walk(path, ignore)
        else:
            yield path


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def folder_digest(folder: Path, ignore: Sequence[str] = (), *, follow_links: bool = False) -> str:
    """Hash the names and contents of the files below `folder`."""
    digest = hashlib.sha256()
    for path in walk(folder, ignore):
        digest.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0")
        if path.is_file() if follow_links else is_plain_file(path):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def digest_of(value: object) -> str:
    """Hash plain data: text, numbers, and lists and dictionaries of them."""
    return hashlib.sha256(json.dumps(value, default=repr).encode()).hexdigest()


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def replace_file(path: Path, content: bytes) -> None:
    """Write `path` so that an interruption leaves the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def overlay(below: Files, above: Files) -> Files:
    """Lay one set of files over another. Where a file and a folder clash, `above` wins."""
    folders = {str(folder) for name in above for folder in PurePosixPath(name).parents}
    kept = {
        name: content
        for name, content in below.items()
        if name not in folders and not any(str(f) in above for f in PurePosixPath(name).parents)
    }
    return kept | above


def replace_folder(folder: Path, files: Files) -> None:
    """Make `folder` hold just `files`. It is untouched until all of them are written."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as aside:
        draft = Path(aside, "new")
        draft.mkdir()
        write_files(draft, files)
        if folder.exists():
            folder.rename(Path(aside, "old"))
        draft.rename(folder)


def remove(path: Path) -> None:
    """Delete a file or a tree, whatever permissions and depth its maker gave it."""
    if not stat.S_ISDIR(path.lstat().st_mode):
        path.unlink()
        return
    # Folders are moved up to the top as they are met, so no path grows long.
    path.chmod(0o700)
    pending = [path]
    while pending:
        folder = pending.pop()
        for child in list(folder.iterdir()):
            if not stat.S_ISDIR(child.lstat().st_mode):
                child.unlink()
                continue
            child.chmod(0o700)
            pending.append(child.rename(path / os.urandom(16).hex()))
        if folder != path:
            folder.rmdir()
    path.rmdir()
