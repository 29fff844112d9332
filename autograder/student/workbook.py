"""Copies the course's notebooks to a student's own folder, never over their work."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from autograder.base import materials
from autograder.base.files import CLUTTER, replace_file, walk


@dataclass
class Copied:
    new: list[Path] = field(default_factory=list)
    beside: list[Path] = field(default_factory=list)
    """Newer versions of notebooks that the student has worked in, under another name."""


def copy_notebooks(folder: Path) -> Copied:
    """Each copy has an untouched twin in a hidden folder, which shows whether it was worked in."""
    copied = Copied()
    course = materials.notebooks_folder()
    for path in walk(course, CLUTTER) if course.is_dir() else ():
        content = path.read_bytes()
        first_choice = folder / path.relative_to(course)
        for attempt in count(1):
            suffix = f"-v{attempt}" if attempt > 1 else ""
            target = first_choice.with_stem(first_choice.stem + suffix)
            twin = target.parent / materials.ORIGINALS / target.name
            original = twin.read_bytes() if twin.exists() else None
            if target.exists() and original == content:
                break
            if not target.exists() or target.read_bytes() in (original, content):
                replace_file(target, content)
                replace_file(twin, content)
                (copied.beside if suffix else copied.new).append(target)
                break
    return copied
