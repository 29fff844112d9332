"""A quick look into handed-in notebooks: which assignment they are, and what they answer."""

import codecs
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from autograder.base.files import digest_of, is_notebook, is_plain_file, walk
from autograder.notebook.cells import checksum, role_of
from autograder.store.course import Course

MAX_BYTES = 50_000_000
LEAST_SHARE = 0.3
"""A notebook with none of a master's cell ids is still a copy if it has this much of its text."""
UNNAMED = ""


@dataclass
class _Metadata:
    nbgrader: dict[str, Any] = field(default_factory=dict)


@dataclass
class _Cell:
    cell_type: str
    source: str | list[str] = ""
    metadata: _Metadata = field(default_factory=_Metadata)

    @property
    def name(self) -> str:
        return str(self.metadata.nbgrader.get("grade_id", ""))

    @property
    def is_answer(self) -> bool:
        return role_of(self.metadata.nbgrader) in ("answer", "written")

    @property
    def text(self) -> str:
        return " ".join("".join(self.source).split())

    @property
    def is_as_released(self) -> bool:
        tags = self.metadata.nbgrader
        return tags.get("checksum") == checksum("".join(self.source), self.cell_type, tags)


@dataclass
class _Notebook:
    cells: list[_Cell]

    @cached_property
    def ids(self) -> set[str]:
        return {cell.name for cell in self.cells if cell.name}

    @cached_property
    def marks(self) -> set[str]:
        """What a student's copy has in common with its master."""
        given = ("".join(cell.source) for cell in self.cells if not cell.is_answer)
        return self.ids | {line.strip() for text in given for line in text.splitlines()} - {""}


@dataclass(frozen=True)
class _Master:
    assignment: str
    name: str
    notebook: _Notebook
    texts: set[str]
    """Those of the cells as they were handed out."""

    def likeness(self, copy: _Notebook, stem: str) -> float:
        """Grows with what they share and with how much of the master that is. Zero if unrelated."""
        ours = self.notebook.marks
        shared = len(ours & copy.marks)
        is_related = self.notebook.ids & copy.ids or shared >= max(1, LEAST_SHARE * len(ours))
        return (shared + (stem == self.name)) ** 2 / (len(ours) + 1) if is_related else 0.0


@dataclass
class Contents:
    """What one attempt holds. Paths are relative to its folder."""

    answers: dict[str, set[str]] = field(default_factory=dict)
    """The answered cells, by master. A notebook that cannot be read may answer anything."""
    blanks: dict[str, set[str]] = field(default_factory=dict)
    """The cells for answers that are as they were handed out, by master."""
    notebooks: dict[str, Path] = field(default_factory=dict)
    """Where the answers are, by master."""
    others: list[Path] = field(default_factory=list)
    """All other files, but for untouched copies of the assignment."""
    foreign: list[str] = field(default_factory=list)
    """The assignment of each notebook that is another's, or an empty name if it is none of ours."""
    has_own_notebook: bool = False
    own_text: set[str] = field(default_factory=set)
    """Digests of all that the student wrote, which running or saving does not change."""


class Inspector:
    def __init__(self, course: Course, assignment: str) -> None:
        self._masters = [
            master for name in course.assignments() for master in _masters(course, name)
        ]
        self._ours = [master for master in self._masters if master.assignment == assignment]

    def inspect(self, folder: Path) -> Contents:
        contents = Contents()
        for path in filter(is_plain_file, walk(folder, ["timestamp.txt"])):
            relative = path.relative_to(folder)
            if not is_notebook(relative.as_posix()) or not path.stat().st_size:
                contents.others.append(relative)
            elif (notebook := _read(path)) and self._ours:
                self._add(contents, relative, notebook)
            else:
                contents.has_own_notebook = True
                contents.answers.setdefault(self._master_named(path.stem), set()).add(UNNAMED)
                contents.notebooks.setdefault(self._master_named(path.stem), relative)
                with path.open("rb") as file:
                    contents.own_text.add(hashlib.file_digest(file, "sha256").hexdigest())
        return contents

    def _master_named(self, stem: str) -> str:
        names = [master.name for master in self._ours]
        return stem if len(names) > 1 else next(iter(names), UNNAMED)

    def _add(self, contents: Contents, path: Path, notebook: _Notebook) -> None:
        def likeness(master: _Master) -> float:
            return master.likeness(notebook, path.stem)

        master, rival = max(self._ours, key=likeness), max(self._masters, key=likeness)
        has_rivals_text = notebook.marks & rival.notebook.marks - master.notebook.marks
        is_rivals = likeness(rival) > likeness(master) and has_rivals_text
        if is_rivals or not likeness(master):
            contents.others.append(path)
            contents.foreign += [rival.assignment] if is_rivals else [""] * bool(notebook.ids)
            return
        contents.has_own_notebook = True
        written = list(_written(notebook.cells, master))
        contents.own_text |= {digest_of(cell.text) for cell in written}
        if names := {cell.name if cell.is_answer else UNNAMED for cell in written}:
            contents.answers.setdefault(master.name, set()).update(names)
            contents.notebooks.setdefault(master.name, path)
            asked = {cell.name for cell in notebook.cells if cell.is_answer}
            contents.blanks[master.name] = asked - contents.answers[master.name]


def _written(cells: Iterable[_Cell], master: _Master) -> Iterator[_Cell]:
    for cell in cells:
        is_students = cell.is_answer or not cell.name
        if is_students and cell.text and cell.text not in master.texts and not cell.is_as_released:
            yield cell


def _masters(course: Course, assignment: str) -> Iterator[_Master]:
    for path in sorted(course.folder("source", assignment).glob("*.ipynb")):
        released = _read(course.folder("release", assignment) / path.name)
        if (notebook := released or _read(path)) and notebook.marks:
            texts = {cell.text for cell in notebook.cells if released or not cell.is_answer}
            yield _Master(assignment, path.stem, notebook, texts)


def _read(path: Path) -> _Notebook | None:
    """Outputs, which are most of a notebook, are skipped unparsed."""
    try:
        if path.stat().st_size > MAX_BYTES:
            return None
        return msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=_Notebook)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError):
        return None
