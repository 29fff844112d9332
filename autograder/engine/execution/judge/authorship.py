"""Tells whose code a frame or a class is."""

import builtins
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import FrameType

globals()["__builtins__"] = dict(vars(builtins))

INSTRUCTOR_CELL = "<instructor's cell"
# Libraries look here for processors, fonts and settings.
ROUTINE = ("/proc", "/sys", "/dev", "/usr", "/lib", "/etc", "/run", "/var/lib", "/var/cache")


@dataclass
class Authorship:
    scratch: str = "\0"
    supplied: frozenset[str] = frozenset()
    """Full paths of the instructor's own modules."""
    readable: tuple[str, ...] = ()
    is_sandboxed: bool = False

    def is_public(self, path: str) -> bool:
        """Whether any notebook may look there."""
        return is_within(path, (*ROUTINE, *self.readable))

    def line_in_cell(self, frames: Iterable[tuple[FrameType, int]]) -> int:
        """The line that the outermost of these frames has reached in a student's cell, or 0."""
        tops = ((f.f_code.co_filename, n) for f, n in frames if f.f_code.co_name == "<module>")
        return next((line for file, line in tops if self.is_students(file)), 0)

    def is_supplied(self, filename: object) -> bool:
        """An entry such as `./lib` in `sys.path` shows in the names of the files found there."""
        return isinstance(filename, str) and os.path.normpath(filename) in self.supplied

    def is_students(self, filename: str) -> bool:
        is_local = filename.startswith(("<ipython-input", self.scratch + os.sep))
        return is_local and not self.is_supplied(filename)

    def is_instructors(self, filename: str) -> bool:
        return filename.startswith(INSTRUCTOR_CELL) or self.is_supplied(filename)

    def is_trusted(self, filename: str) -> bool:
        """Whether the code is the instructor's or a library's. What `exec` made is neither."""
        is_a_file = os.path.isabs(filename) or filename.startswith("<frozen")  # noqa: PTH117
        return self.is_instructors(filename) or (is_a_file and not self.is_students(filename))

    def is_students_doing(self) -> bool:
        """Whether the student's code, and not an import or the instructor's, led to this call."""
        frame: FrameType | None = sys._getframe()
        while frame:
            filename = frame.f_code.co_filename
            if self.is_students(filename):
                return True
            if self.is_instructors(filename) or "importlib._bootstrap" in filename:
                break
            frame = frame.f_back
        return False

    def is_installed(self, kind: type) -> bool:
        """Whether a library defines this very class; `__module__` alone can be made up."""
        if not kind.__flags__ & (1 << 9):  # not a heap type, so written in C
            return True
        module = sys.modules.get(kind.__module__)
        if module is None or module.__name__ == "__main__":
            return False
        is_local = self.is_students(getattr(module, "__file__", None) or "")
        return not is_local and vars(module).get(kind.__name__) is kind


def is_within(path: str, folders: Sequence[str]) -> bool:
    return any(path == folder or path.startswith(folder + os.sep) for folder in folders)


def file_of(function: object) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", "")
