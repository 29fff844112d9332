"""A quick reading of an assignment's source: what could change a score, and its cells' names."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.base.files import digest_of, folder_digest, is_hidden
from autograder.notebook.cells import Json, role_of
from autograder.store.course import Course

HEADING = re.compile(r"^#{2,6} +(.+)", re.MULTILINE)
DECORATION = re.compile(r"[`*$]|\([\d.]+ (?:point|mark|pt)s?\)")
GENERATED_ID = re.compile(r"cell-[0-9a-f]{6,}")
LONGEST_TITLE = 60


@dataclass(frozen=True)
class Outline:
    course: Course
    assignment: str

    @cached_property
    def paths(self) -> list[Path]:
        notebooks = self.course.folder("source", self.assignment).glob("*.ipynb")
        return sorted(path for path in notebooks if not is_hidden(path.name))

    @cached_property
    def digest(self) -> str:
        """Outputs, prompts' numbers and kernel metadata change with each save, and are left out."""
        cells = {name: list(map(_essence, cells)) for name, cells in self._notebooks.items()}
        return digest_of([cells, self._folder_digest("*.ipynb", ".*.ipynb")])

    def matches(self, stored: str) -> bool:
        return stored == self.digest or stored == self._format_1_digest

    @cached_property
    def headings(self) -> dict[str, str]:
        """What each named cell stands under, by `notebook/grade_id`, in reading order."""
        headings = {}
        for notebook, cells in self._notebooks.items():
            heading = prompt = ""
            for cell in cells:
                tags = cell["metadata"].get("nbgrader", {})
                if cell["cell_type"] == "markdown" and not tags.get("solution"):
                    # What follows a delimiter may be a mark scheme.
                    text = "".join(cell["source"]).partition("BEGIN ")[0].strip()
                    heading = [heading, *HEADING.findall(text)][-1]
                    prompt = text.partition("\n")[0] or prompt
                if name := tags.get("grade_id"):
                    words = heading or (prompt if GENERATED_ID.fullmatch(name) else "")
                    words = DECORATION.sub("", words).strip(" #=")
                    cut = f"{words[:LONGEST_TITLE].rstrip()}…"
                    headings[f"{notebook}/{name}"] = min(words, cut, key=len)
        return headings

    @cached_property
    def titles(self) -> dict[str, str]:
        """A name for each named cell that a reader knows, and that no other cell has."""
        titles, seen = {}, Counter[str]()
        for key, heading in self.headings.items():
            notebook, _, name = key.partition("/")
            if heading and GENERATED_ID.fullmatch(name):
                seen[heading] += 1
                title = f"“{heading}”" + (f" ({seen[heading]})" if seen[heading] > 1 else "")
            else:
                title = f"“{heading}” ({name})" if heading else name
            titles[key] = f"{title} of {notebook}" if len(self.paths) > 1 else title
        return titles

    @cached_property
    def _notebooks(self) -> dict[str, list[Json]]:
        return {path.stem: _cells(path.read_bytes()) for path in self.paths}

    @cached_property
    def _format_1_digest(self) -> str:
        return self._folder_digest()

    def _folder_digest(self, *ignore: str) -> str:
        folder = self.course.folder("source", self.assignment)
        return folder_digest(folder, [*self.course.directory.ignore, *ignore], follow_links=True)


def _cells(content: bytes) -> list[Json]:
    try:
        cells = json.loads(content)["cells"]
        list(map(_essence, cells))
    except (ValueError, KeyError, TypeError, AttributeError):  # `course grade` says what is wrong.
        return [{"cell_type": "raw", "metadata": {}, "source": hashlib.sha256(content).hexdigest()}]
    return [cell for cell in cells if cell["source"] or cell["metadata"].get("nbgrader")]


def _essence(cell: Json) -> list[object]:
    tags, text = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
    role = role_of(tags)
    named = [tags.get("grade_id"), float(tags.get("points") or 0)] if role != "plain" else []
    return [cell["cell_type"], text, role, *named, sorted(cell["metadata"].get("tags", []))]
