"""Copies the course's notebooks to a student's own folder, never over their work.

Each copy has an untouched twin in a hidden folder, which shows whether it was worked in.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from autograder.base import materials
from autograder.base.files import CLUTTER, replace_file, walk
from autograder.engine.repair import read_cells
from autograder.notes import Held

VERSION = re.compile(r"-v\d+$")
NOTICE_ID = "newer-version"
NOTICE = """\
> **Use this version from now on.** The course has changed this notebook since you worked in \
{older}. Your work is still there, untouched. Copy across whatever you want to keep. If this is an \
exercise, hand in this file alone.\
"""


@dataclass
class Copied:
    new: list[Path] = field(default_factory=list)
    beside: list[Path] = field(default_factory=list)
    """Newer versions of notebooks that the student has worked in, under another name."""


def copy_notebooks(folder: Path) -> Copied:
    copied, current = Copied(), set()
    course = materials.notebooks_folder()
    for path in walk(course, CLUTTER):
        current.add(_update(folder / path.relative_to(course), path.read_bytes(), copied))
    # What the course no longer has goes, unless it holds work.
    for twins in {path.parent / materials.ORIGINALS for path in current}:
        for twin in twins.glob("*.ipynb"):
            copy = twins.parent / twin.name
            if copy not in current and copy.exists() and not _is_worked_in(copy):
                copy.unlink()
                twin.unlink()
    return copied


def newer_version(path: Path) -> Path | None:
    """The copy that an update put beside this one, if that still says to use it."""
    for other in _versions(path):
        if other != path and any(f"[{path.name}]" in text for text in _notices(other)):
            return other
    return None


def _update(first_choice: Path, content: bytes, copied: Copied) -> Path:
    """Return the copy that is of this version, which is made if there is none."""
    text = _text_of(content)
    for attempt in count(1):
        copy = first_choice.with_stem(first_choice.stem + f"-v{attempt}" * (attempt > 1))
        if not copy.exists():
            break
        if _original_of(copy) == content:
            return copy
        if not _is_worked_in(copy) or _text_of(copy.read_bytes()) == text:
            break
        if _text_of(_original_of(copy)) == text:  # Only its stored outputs have changed.
            return copy
    older = [
        other
        for other in _versions(first_choice)
        if other != copy and _is_worked_in(other) and _text_of(_original_of(other)) != text
    ]
    replace_file(copy, _with_notice(content, older) if older else content)
    replace_file(_twin_of(copy), content)
    (copied.beside if older else copied.new).append(copy)
    return copy


def _versions(path: Path) -> list[Path]:
    name = VERSION.sub("", path.stem)
    others = path.parent.glob(f"*{path.suffix}")
    return sorted(other for other in others if VERSION.sub("", other.stem) == name)


def _twin_of(copy: Path) -> Path:
    return copy.parent / materials.ORIGINALS / copy.name


def _original_of(copy: Path) -> bytes:
    return _twin_of(copy).read_bytes() if _twin_of(copy).exists() else b""


def _is_worked_in(copy: Path) -> bool:
    return _text_of(copy.read_bytes()) != _text_of(_original_of(copy))


def _text_of(content: bytes) -> object:
    """What was typed. Opening, running and saving a notebook change much else in its file."""
    try:
        cells = read_cells("", content)
    except Held:
        return content
    notice = re.escape(NOTICE).replace(re.escape("{older}"), r"\[.*\)")
    typed = (cell for cell in cells if cell.source.strip())
    return [(c.cell_type, c.source.strip()) for c in typed if not re.fullmatch(notice, c.source)]


def _notices(path: Path) -> list[str]:
    try:
        return [cell.source for cell in read_cells("", path.read_bytes()) if cell.id == NOTICE_ID]
    except Held:
        return []


def _with_notice(content: bytes, older: list[Path]) -> bytes:
    if isinstance(_text_of(content), bytes):
        return content
    notebook = json.loads(content)
    source = NOTICE.format(older=" and ".join(f"[{path.name}]({path.name})" for path in older))
    notice = {"cell_type": "markdown", "id": NOTICE_ID, "metadata": {}, "source": source}
    notebook["cells"].insert(0, notice)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
