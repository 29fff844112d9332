"""Finds each of the assignment's notebooks among the files handed in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.base.files import Files, is_hidden, is_notebook, overlay
from autograder.engine.repair.matching import Matching
from autograder.engine.repair.reading import read_cells
from autograder.notebook.masters import Master
from autograder.notes import Held, Note

MOST_CANDIDATES = 50
# A browser's or Jupyter's copy, or one in a folder, suggests that there were others to choose from.
ONE_OF_SEVERAL = re.compile(r"\(\d+\)|\bcopy|/", re.IGNORECASE)
EXPORTS = (".pdf", ".html", ".docx", ".zip")


@dataclass
class Located:
    matchings: dict[str, Matching] = field(default_factory=dict)
    """By the master's name. A notebook that was not handed in is absent."""
    files: Files = field(default_factory=dict)
    """As the notebooks expect to find them: beside themselves, under their right names."""
    notes: list[Note] = field(default_factory=list)
    other_versions: dict[str, dict[str, Matching]] = field(default_factory=dict)
    """By the master's name and then by path: what was handed in too, and answers differently."""


def locate(masters: Sequence[Master], files: Files) -> Located:
    expected = {f"{master.name}.ipynb" for master in masters}
    strays, unreadable = _read_strays(masters, files, expected)
    located = Located(files=dict(files))
    chosen = {}
    for master in masters:
        name = f"{master.name}.ipynb"
        candidates = {path: m for path, m in strays.items() if m.master is master}
        if name in files:
            candidates = {name: Matching(master, read_cells(name, files[name])), **candidates}
        if paths := _versions(name, candidates, unreadable):
            chosen[name] = paths[0]
            located.matchings[master.name] = candidates[paths[0]]
            located.other_versions[master.name] = {path: candidates[path] for path in paths[1:]}

    missing = sorted(expected - set(chosen))
    unused = [path for path in files if is_notebook(path) and path not in {*strays, *expected}]
    exports = {name.replace(".ipynb", suffix).lower() for name in missing for suffix in EXPORTS}
    is_exported = any(PurePosixPath(path).name.lower() in exports for path in files)
    if missing and (unreadable or unused or is_exported or not chosen):
        listed = [name for name in files if name != "timestamp.txt"]
        listed[5:] = ["..."] if listed[5:] else []
        detail = f"{missing[0]} (there are {', '.join(listed) or 'none'})"
        raise unreadable[0] if unreadable else Held(detail, "not_found")
    located.notes += [Note("not_handed_in", detail=name) for name in missing]

    for name, path in chosen.items():
        if path != name:
            kind = "copy_graded" if ONE_OF_SEVERAL.search(path) else "renamed"
            located.notes.append(Note(kind, detail=f"{path} was graded as {name}"))
            located.files = overlay(located.files, _moved_up(files, PurePosixPath(path).parent))
            located.files[name] = files[path]
    return located


def _read_strays(
    masters: Sequence[Master], files: Files, expected: set[str]
) -> tuple[dict[str, Matching], list[Held]]:
    """Match each other notebook to the master that it most resembles."""
    paths = [
        path
        for path, content in files.items()
        if path not in expected
        and not is_hidden(path)
        and (is_notebook(path) or _reads_as_notebook(content))
    ]
    if len(paths) > MOST_CANDIDATES:
        raise Held(f"{len(paths)} notebooks; the limit is {MOST_CANDIDATES}", "too_many")
    strays, unreadable = {}, []
    for path in paths:
        try:
            cells = read_cells(path, files[path])
        except Held as reason:
            unreadable.append(reason)
            continue
        stem = PurePosixPath(path).name.lower()
        best = max(
            (Matching(master, cells) for master in masters),
            key=lambda m: (m.evidence, stem.startswith(m.master.name.lower())),
        )
        if best.evidence:
            strays[path] = best
    return strays, unreadable


def _reads_as_notebook(content: bytes) -> bool:
    """A program that only mentions these keys does not begin with a brace."""
    start = content[:1000].lstrip(b"\xef\xbb\xbf \t\r\n")
    return start.startswith(b"{") and b'"cells"' in start and b'"nbformat"' in content


def _versions(name: str, candidates: dict[str, Matching], unreadable: list[Held]) -> list[str]:
    """The paths of the notebooks that differ. The first is the one to grade."""
    fitting = {path: m for path, m in candidates.items() if m.evidence}
    if candidates and not fitting:
        raise Held(name, "wrong_file")
    answered = [path for path, matching in fitting.items() if not matching.is_untouched]
    if fitting and not answered and unreadable:
        raise Held(unreadable[0].note.detail, "blank_beside_damaged")
    versions: dict[tuple[str, ...], str] = {}
    for path in answered or list(fitting)[:1]:
        versions.setdefault(tuple(cell.source for cell in fitting[path].cells), path)
    paths = list(versions.values())
    if len(paths) > 1 and paths[0] != name:
        raise Held(" and ".join(paths), "several_versions")
    return paths


def _moved_up(files: Files, folder: PurePosixPath) -> Files:
    """The files in a nested notebook's folder, named as if that folder were the top."""
    paths = (PurePosixPath(name) for name in files)
    inside = {str(p.relative_to(folder)): files[str(p)] for p in paths if p.is_relative_to(folder)}
    inside.pop("timestamp.txt", None)
    return inside
