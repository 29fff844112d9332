"""Scans what is about to be handed out for solutions and hidden tests."""

import json
import re
from collections.abc import Iterator, Sequence

from autograder.base.files import Files
from autograder.notebook.masters import Master, MasterCell

# Loose on purpose: nbgrader leaves a misspelt marker, and all that it was meant to hide, in place.
MARKER = re.compile(
    r"(#|=|%|//)\s*(BEGIN|START|END)[ _-]*(SOLUTION|HIDDEN|MARK[ _-]*SCHEME)"
    r"|\b(?-i:BEGIN) (SOLUTION|HIDDEN)",
    re.IGNORECASE,
)
MARKER_LINE = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
SHORTEST_SECRET = 20


def find_leaks(masters: Sequence[Master], files: Files) -> Iterator[str]:
    texts = {name: _text(name, content) for name, content in files.items()}
    for name, text in texts.items():
        if "[[answer]]" in text and name.endswith(".toml"):
            yield f"{name} is a bank, and would go out with its answers. It belongs in banks/."
        if marker := MARKER.search(text):
            line = text[marker.start() :].partition("\n")[0][:60]
            yield f"{name} would go out with {line!r} in it. Check the marker's spelling and cell."
    squeezed = {name: _squeeze(text) for name, text in texts.items()}
    for master in masters:
        for cell in master.cells:
            if len(secret := _removed_text(cell)) >= SHORTEST_SECRET:
                what = "solution to" if cell.is_answer else "hidden part of"
                for name in (name for name, text in squeezed.items() if secret in text):
                    yield f"{name} would give away the {what} {cell.name}."


def _text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
    return content.decode(errors="replace")


def _removed_text(cell: MasterCell) -> str:
    kept = {line.strip() for line in cell.released.split("\n")}
    lines = [line for line in cell.solution.split("\n") if not MARKER_LINE.search(line)]
    removed = [number for number, line in enumerate(lines) if line.strip() not in kept]
    return _squeeze("\n".join(lines[removed[0] : removed[-1] + 1])) if removed else ""


def _squeeze(text: str) -> str:
    return "".join(text.split())
