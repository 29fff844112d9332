"""Reads the cells of a handed-in notebook, trusting nothing about its shape."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.notebook import syntax
from autograder.notebook.cells import Json, checksum
from autograder.notes import Held

MOST_CELLS = 5000
FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)


@dataclass(frozen=True, eq=False)
class StudentCell:
    cell_type: str
    source: str
    id: str
    tags: Json
    """Its nbgrader metadata, or what is left of it."""
    attachments: Json
    is_skipped: bool

    @property
    def claimed_name(self) -> str:
        return _typed(self.tags.get("grade_id"), str)

    @cached_property
    def code(self) -> str:
        """The code in a cell that may have been turned into Markdown."""
        fenced = FENCED.fullmatch(self.source.strip()) if self.cell_type != "code" else None
        return fenced[1] if fenced else self.source

    @cached_property
    def bound_names(self) -> set[str]:
        return syntax.global_names(syntax.parse(self.code))

    @cached_property
    def defined_names(self) -> set[str]:
        return syntax.defined_names(self.code) if self.bound_names else set()

    @cached_property
    def is_as_released(self) -> bool:
        """Whether it still matches its own checksum, whichever release it came from."""
        return self.tags.get("checksum") == checksum(self.source, self.cell_type, self.tags)


def read_cells(name: str, content: bytes) -> list[StudentCell]:
    if not content.strip():
        raise Held(name, "empty_file")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        has_conflict = b"\n<<<<<<< " in content
        raise Held(name, "merge_conflict" if has_conflict else "damaged_file") from error
    cells = _typed(notebook, dict).get("cells")
    if not isinstance(cells, list):
        raise Held(name, "not_a_notebook")
    if len(cells) > MOST_CELLS:
        raise Held(f"{len(cells)} cells in {name}; the limit is {MOST_CELLS}", "too_many")
    return [_read_cell(name, cell) for cell in cells]


def _read_cell(name: str, cell: Any) -> StudentCell:
    source = _typed(cell, dict).get("source")
    lines = [source] if isinstance(source, str) else source
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise Held(name, "damaged_file")
    text = "".join(lines).replace("\r\n", "\n").replace("\r", "\n")
    metadata = _typed(cell.get("metadata"), dict)
    cell_type = cell.get("cell_type")
    return StudentCell(
        cell_type=cell_type if cell_type in ("code", "markdown") else "raw",
        source=_valid_unicode(text),
        id=_typed(cell.get("id"), str) or _typed(metadata.get("id"), str),  # Colab moves it.
        tags={
            key: _valid_unicode(value) if isinstance(value, str) else value
            for key, value in _typed(metadata.get("nbgrader"), dict).items()
            if isinstance(value, str | bool | float)
            or (isinstance(value, int) and abs(value) < 1e9)
        },
        attachments=_typed(cell.get("attachments"), dict),
        is_skipped="skip-execution" in _typed(metadata.get("tags"), list),
    )


def _typed(value: Any, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()


def _valid_unicode(text: str) -> str:
    return text.encode(errors="replace").decode()
