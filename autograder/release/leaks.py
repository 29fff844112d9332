"""Scans what is about to be handed out for solutions and hidden tests."""

import json
import re
from collections.abc import Iterator, Sequence
from posixpath import basename, normpath
from urllib.parse import unquote

from autograder.base.files import Files
from autograder.notebook import syntax
from autograder.notebook.cells import Json
from autograder.notebook.masters import Master, MasterCell
from autograder.release.unpacking import strings_in, texts_in

# Loose on purpose: nbgrader leaves a misspelt marker, and all that it was meant to hide, in place.
MARKER = re.compile(
    r"(#|=|%|//)\s*(BEGIN|START|END)[ _-]*(SOLUTION|HIDDEN|MARK[ _-]*SCHEME)"
    r"|\b(?-i:BEGIN) (SOLUTION|HIDDEN)",
    re.IGNORECASE,
)
MARKER_LINE = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
SHORTEST_SECRET = 20
SHOWS_ANSWER = "shows-answer"
"""The tag of a cell that gives an answer on purpose."""
PROMPT = re.compile(r"\byour\b|\b(here|this cell)\W*$", re.IGNORECASE)
IMPORT = re.compile(r"import \w|from [\w.]+ import ")
PICTURE = re.compile(r"""!\[[^]]*]\(<?([^)>"]+)|<img [^>]*?src=["']([^"']+)""")


def find_leaks(masters: Sequence[Master], files: Files) -> Iterator[str]:
    secrets = dict(_secrets(masters))
    own = {f"{master.name}.ipynb" for master in masters}
    leaks = (leak for name in files for leak in _leaks_in(name, files[name], secrets, name in own))
    yield from dict.fromkeys(leaks)


def pictures_of_solutions(masters: Sequence[Master], files: Files) -> list[str]:
    """The files that a solution or mark scheme shows as a picture, and that nothing else names."""
    cells = [cell for master in masters for cell in master.cells]
    prose = "\n".join(cell.solution for cell in cells if cell.cell_type == "markdown")
    shown = {normpath(unquote("".join(link).strip())) for link in PICTURE.findall(prose)}
    needed = (cell.solution if cell.cell_type == "code" else cell.released for cell in cells)
    elsewhere = unquote("\n".join(needed))
    return sorted(name for name in shown & files.keys() if basename(name) not in elsewhere)


def _leaks_in(name: str, content: bytes, secrets: dict[str, str], is_own: bool) -> Iterator[str]:
    for place, text in texts_in(name, content):
        if "[[answer]]" in text and place.partition(" in ")[0].endswith(".toml"):
            yield f"{place} is a bank, and would go out with its answers. It belongs in banks/."
        if marker := MARKER.search(text):
            line = text[marker.start() :].partition("\n")[0][:60]
            way_out = "Check the marker's spelling and cell" if is_own else f"Move {name} away"
            yield f"{place} would go out with {line!r} in it. {way_out}."
        if not is_own:
            yield from (f"{place} would give away {what}." for what in _found(secrets, text))
    if is_own:
        yield from _leaks_in_cells(name, json.loads(content), secrets)


def _leaks_in_cells(name: str, notebook: Json, secrets: dict[str, str]) -> Iterator[str]:
    texts = {
        number: "".join(strings_in([cell["source"], cell["metadata"], cell.get("outputs")]))
        for number, cell in enumerate(notebook["cells"], start=1)
        if SHOWS_ANSWER not in cell["metadata"].get("tags", [])
    }
    sources = ("".join(notebook["cells"][number - 1]["source"]) for number in texts)
    whole = [*texts.values(), *sources, *strings_in(notebook["metadata"])]
    for what in _found(secrets, "".join(whole)):
        cells = [number for number, text in texts.items() if secrets[what] in _squeeze(text)]
        way_out = (f" If cell {n} shows it on purpose, tag it {SHOWS_ANSWER}." for n in cells)
        yield f"{name} would give away {what}.{''.join(way_out)}"


def _found(secrets: dict[str, str], text: str) -> list[str]:
    squeezed = _squeeze(text)
    return [what for what, secret in secrets.items() if secret in squeezed]


def _secrets(masters: Sequence[Master]) -> Iterator[tuple[str, str]]:
    """What each secret is, and its text without white space."""
    public = {line.strip() for m in masters for c in m.code for line in c.released.split("\n")}
    for master in masters:
        for cell in master.cells:
            lines = _removed_lines(cell)
            is_common = _is_prompt(cell, lines) or _is_stock_code(cell, master, lines, public)
            if len(secret := _squeeze("".join(lines))) >= SHORTEST_SECRET and not is_common:
                where = f"{master.name}/{cell.name}" if len(masters) > 1 else cell.name
                yield f"the {'solution to' if cell.is_answer else 'hidden part of'} {where}", secret


def _removed_lines(cell: MasterCell) -> list[str]:
    """From the first line that the release removes to the last."""
    kept = {"", *(line.strip() for line in cell.released.split("\n"))}
    lines = [line.strip() for line in cell.solution.split("\n") if not MARKER_LINE.search(line)]
    removed = [number for number, line in enumerate(lines) if line not in kept]
    return list(filter(None, lines[removed[0] : removed[-1] + 1])) if removed else []


def _is_prompt(cell: MasterCell, lines: list[str]) -> bool:
    """An answer cell with no markers may hold words to the student in place of a solution."""
    if not cell.is_answer or MARKER_LINE.search(cell.solution):
        return False
    if cell.cell_type == "code":
        return all(line.startswith(("#", "raise NotImplementedError", "pass")) for line in lines)
    return len(lines) == 1 and bool(PROMPT.search(lines[0]))


def _is_stock_code(cell: MasterCell, master: Master, lines: list[str], public: set[str]) -> bool:
    """Imports, or one line that other cells use openly and that is not the answer itself."""
    if cell.cell_type != "code":
        return False
    work = [line for line in lines if not IMPORT.match(line)]
    if len(work) != 1:
        return not work
    bound = syntax.global_names(syntax.parse(work[0]))
    is_result = work[0].startswith("return") or bound & master.tested_names.get(cell, set())
    return work[0] in public and not is_result


def _squeeze(text: str) -> str:
    return "".join(text.split())
