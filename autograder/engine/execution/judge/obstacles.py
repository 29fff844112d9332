"""Tells the errors that a student's own machine would not have raised."""

import builtins
import errno
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dis import opmap
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.error import StdinNotImplementedError

from .authorship import Authorship
from .paths import OWN_MACHINE

globals()["__builtins__"] = dict(vars(builtins))

NEEDS_OWN_MACHINE = (StdinNotImplementedError, EOFError, OSError, ModuleNotFoundError)
MOST_CAUSES = 10
BUSY_SHARE = 0.2


class Obstacles:
    """Notes them. As a context, it shows such an error without stopping the cell."""

    def __init__(self, shell: Any, authorship: Authorship, note: Callable[..., None]) -> None:
        self._shell = shell
        self._authorship = authorship
        self._note = note
        self._has_skipped = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: Any, trace: Any) -> bool:
        follows_from_skip = self._has_skipped and isinstance(error, NameError)
        if not (isinstance(error, NEEDS_OWN_MACHINE) or follows_from_skip):
            return False
        self.examine(error)
        self._shell.showtraceback((kind, error, trace), tb_offset=0)
        return True

    def find_spec(self, name: str, *_: Any) -> None:
        """As the last of `sys.meta_path`, this hears even of a failed import that is caught."""
        frame: Any = sys._getframe(1)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        # Compiled libraries try optional modules, and `from a import typo` tries `a.typo`.
        is_statement = (
            frame.f_code.co_code[frame.f_lasti] == opmap["IMPORT_NAME"] and "." not in name
        )
        if is_statement and self._authorship.is_students(frame.f_code.co_filename):
            self._note("missing_module", name)

    def examine(self, error: BaseException | None) -> None:
        """Note what lay behind an error that passed through the student's code."""
        self._has_skipped |= isinstance(error, NEEDS_OWN_MACHINE)
        line, is_students = 0, False
        for _ in range(MOST_CAUSES):
            if error is None:
                return
            frames = list(traceback.walk_tb(error.__traceback__))
            line = line or self._authorship.line_in_cell(frames)
            is_students |= any(
                self._authorship.is_students(f.f_code.co_filename) for f, _ in frames
            )
            if (found := self._classify(error)) and (is_students or found[0] == "unparsed_module"):
                self._note(*found, line)
            error = error.__cause__ or error.__context__

    def _classify(self, error: BaseException) -> tuple[str, str] | None:
        match error:
            case ModuleNotFoundError(name=str(name)):
                return "missing_module", name
            case ImportError(name=str(name)) | AttributeError(obj=ModuleType(__name__=name)):
                is_standard = name.partition(".")[0] in sys.stdlib_module_names
                return ("missing_name", str(error).partition(" (")[0]) if is_standard else None
            case SyntaxError(filename=str(path)) if path.startswith(self._authorship.scratch):
                return "unparsed_module", Path(path).name
            case StdinNotImplementedError():
                return "asked_for_input", ""
            case OSError(errno=errno.EACCES | errno.EPERM | errno.EROFS | errno.EXDEV):
                return ("refused", str(error)) if self._authorship.is_sandboxed else None
            case OSError(filename=None) if OWN_MACHINE.search(str(error)):
                return "missing_file", str(error)
            case FileNotFoundError():
                return "no_file", ""
        return None

    @contextmanager
    def timing(self) -> Iterator[None]:
        """For a test that reads the clock itself: note if other programs kept it waiting."""
        started, waited = time.monotonic(), _seconds_queued()
        try:
            yield
        finally:
            if _seconds_queued() - waited > BUSY_SHARE * (time.monotonic() - started):
                self._note("busy_machine")


def _seconds_queued() -> float:
    with suppress(OSError):
        return int(Path("/proc/self/schedstat").read_text().split()[1]) / 1e9
    return 0.0
