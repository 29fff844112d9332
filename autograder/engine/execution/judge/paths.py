"""Finds the file that a path meant on the student's own machine, and gives `/tmp` a private place.

Python's file functions are wrapped, so this serves pandas, NumPy, pathlib and handed-in modules.
"""

import builtins
import filecmp
import gc
import importlib
import os
import pkgutil
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import update_wrapper
from itertools import takewhile
from pathlib import Path
from typing import Any

from .authorship import Authorship, is_within

globals()["__builtins__"] = dict(vars(builtins))

OWN_MACHINE = re.compile(
    r"\b[A-Za-z]:[\\/]|\\\\\w|(?<![\w.])(~|/(Users|home|content|g?drive|mnt|Volumes|kaggle))\b|~[\\/]"
)
TMP = re.compile(r"(?<![\w./~-])/tmp(?:/([\w.-]*)|(?![\w.-]))")
# What each function does with its leading arguments. `open` reads or creates, by its mode.
PURPOSES = {
    **dict.fromkeys(("io.open", "os.open"), ("open",)),
    **dict.fromkeys(("os.stat", "os.lstat", "os.access", "sqlite3.connect"), ("probe",)),
    **dict.fromkeys(("os.chdir", "os.listdir", "os.scandir"), ("enter",)),
    **dict.fromkeys(("os.remove", "os.unlink", "os.rmdir", "os.truncate"), ("change",)),
    **dict.fromkeys(("os.chmod", "os.utime", "os.listxattr", "os.readlink"), ("change",)),
    **dict.fromkeys(("os.rename", "os.replace", "os.link", "os.symlink"), ("change", "create")),
    **dict.fromkeys(("os.system", "subprocess._fork_exec"), ("run",)),
    "os.mkdir": ("create",),
}


class Paths:
    def __init__(self, authorship: Authorship, note: Callable[[str, str], None]) -> None:
        self.test = ""
        """The running test's text. It may name a missing file on purpose."""
        self._authorship = authorship
        self._note = note
        self._folder = ""
        self._shared: Sequence[str] | None = None
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        _wrap_file_functions(self._translate)
        sys.path_hooks.insert(0, self._importer)

    def start(self, folder: Path, shared: Sequence[str] | None) -> None:
        """`shared` names what is real inside `/tmp`. It is None where there is no sandbox."""
        for path in sorted(folder.rglob("*")):
            if ".ipynb" not in path.name:
                self._by_name[_folded(path.name)].append(path.relative_to(folder))
        self._folder, self._shared = str(folder), shared

    def in_own_tmp(self, text: str) -> str:
        def moved(match: re.Match[str]) -> str:
            is_real = self._shared is None or match[1] in self._shared
            return match[0] if is_real else self._authorship.scratch + match[0]

        return TMP.sub(moved, text)

    def in_script(self, lines: list[str]) -> list[str]:
        is_script = lines and re.match(r"%%(bash|sh|script)\b", lines[0])
        return list(map(self.in_own_tmp, lines)) if is_script else lines

    def _translate(self, argument: Any, purpose: str) -> Any:
        if purpose == "run" and isinstance(argument, list | tuple):
            return [self._translate(word, purpose) for word in argument]
        named = os.fspath(argument) if isinstance(argument, os.PathLike) else argument
        if not (self._folder and named and isinstance(named, str)):
            return argument
        found = self.in_own_tmp(named) if purpose == "run" or named.startswith("/tmp") else named
        if found == named and purpose != "run":
            with suppress(OSError, ValueError):
                found = self._find(named, purpose) or named
        return argument if found == named else found

    def _find(self, named: str, purpose: str) -> str:
        scratch = self._authorship.scratch
        exists = _exists(named)
        if exists and (self._shared is None or not named.startswith(("/", ".."))):
            return ""
        full = os.path.abspath(named.replace("\\", "/"))  # noqa: PTH100
        if is_within(full, [scratch]):
            # Libraries look for their settings in the home folder's hidden ones.
            if exists or full.startswith(
                (f"{scratch}{os.sep}tmp", f"{scratch}{os.sep}home{os.sep}.")
            ):
                return ""
        elif self._authorship.is_public(full):
            return ""

        is_inside = is_within(full, [self._folder])
        if is_inside and (found := self._but_for_case(Path(full), is_new=purpose == "create")):
            if found == full and "\\" not in named:
                return ""
            if purpose == "read":
                self._note("found_file", f"{named} as {Path(found).relative_to(self._folder)}")
            return found
        if purpose == "change" or f"'{named}'" in self.test or f'"{named}"' in self.test:
            return ""
        is_own_machine = bool(OWN_MACHINE.search(named.removeprefix(scratch)))
        # Inside the folder, a path that is merely looked for may be one that is about to be made.
        is_loose = is_own_machine or not is_inside
        if purpose == "read" or (purpose == "probe" and _is_numpy_loading()):
            parent = Path(full).parent
            is_loose |= parent == Path.cwd() or not _exists(parent)
        matches = self._by_ending(Path(full)) if is_loose and purpose != "create" else []
        if len(matches) == 1:
            self._note("guessed_file", f"{named} as {matches[0].as_posix()}")
            return str(self._folder / matches[0])
        if purpose == "enter" and is_own_machine and not exists:
            return self._folder
        can_go_on = purpose == "probe" or (purpose == "create" and _exists(Path(full).parent))
        if matches or (is_own_machine and not can_go_on):
            self._note("missing_file", named)
        return ""

    def _but_for_case(self, full: Path, *, is_new: bool) -> str:
        """The path as Windows or macOS would follow it. A new file keeps its name."""
        found = Path(self._folder)
        for part in (full.parent if is_new else full).relative_to(found).parts:
            if not _exists(found / part):
                alike = [p.name for p in found.iterdir() if _folded(p.name) == _folded(part)]
                if len(alike) != 1:
                    return ""
                part = alike[0]
            found /= part
        return str(found / full.name if is_new else found)

    def _by_ending(self, full: Path) -> list[Path]:
        """The files and folders whose paths end most like this one, without mere copies."""

        def likeness(path: Path) -> tuple[int, bool]:
            pairs = zip(reversed(path.parts), reversed(full.parts), strict=False)
            shared = len(list(takewhile(lambda pair: len(set(map(_folded, pair))) == 1, pairs)))
            return shared, shared == len(path.parts)

        if not (namesakes := self._by_name.get(_folded(full.name))):
            return []
        best = max(map(likeness, namesakes))
        first, *others = (path for path in namesakes if likeness(path) == best)
        copy = self._folder / first
        return [first, *(p for p in others if not filecmp.cmp(copy, self._folder / p, False))]

    def _importer(self, entry: str) -> Any:
        """Serve an entry of `sys.path` as well."""
        if (found := self._translate(entry, "enter")) == entry:
            raise ImportError
        return pkgutil.get_importer(found)


class Wrapped:
    """A file function whose paths are translated. Like a builtin, it does not become a method."""

    def __init__(self, name: str, original: Any, translate: Callable[[Any, str], Any]) -> None:
        update_wrapper(self, original)
        self._name, self._original, self._translate = name, original, translate

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        purposes = PURPOSES[self._name]
        if purposes == ("open",):
            mode = arguments[1] if arguments[1:] else options.get("mode", options.get("flags", "r"))
            is_new = mode & os.O_CREAT if isinstance(mode, int) else "r" not in str(mode)
            purposes = ("create" if is_new else "read",)
        if not any(key.endswith("dir_fd") and fd is not None for key, fd in options.items()):
            arguments = (*map(self._translate, arguments, purposes), *arguments[len(purposes) :])
            for key in options.keys() & {"file", "path", "database"}:
                options[key] = self._translate(options[key], purposes[0])
        return self._original(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self._name,)


def _wrap_file_functions(translate: Callable[[Any, str], Any]) -> None:
    """Libraries keep these functions under names of their own, so every name is rebound."""
    originals = []
    for name in PURPOSES:
        with suppress(ImportError, AttributeError):  # Systems and versions differ.
            if function := pkgutil.resolve_name(name):
                originals.append((name, function))
    holders = gc.get_referrers(*(function for _, function in originals))
    wrapped = {id(function): Wrapped(name, function, translate) for name, function in originals}
    # Imports go on using the originals, and so does the translation itself.
    spared = [vars(importlib.import_module(name)) for name in (os.name, "_io")]
    for holder in holders:
        if type(holder) is dict and not any(holder is each for each in spared):
            holder.update({k: wrapped[id(v)] for k, v in list(holder.items()) if id(v) in wrapped})
        elif type(holder) is set:  # such as `os.supports_dir_fd`
            holder.update([wrapped[id(each)] for each in list(holder) if id(each) in wrapped])


def _exists(path: str | Path) -> bool:
    return sys.modules[os.name].access(path, os.F_OK)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_numpy_loading() -> bool:
    """NumPy's readers ask whether a file exists before they open it."""
    frame: Any = sys._getframe()
    while frame and not frame.f_code.co_filename.endswith("_datasource.py"):
        frame = frame.f_back
    return bool(frame)
