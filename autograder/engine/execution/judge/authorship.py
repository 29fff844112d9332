"""Tells whose code a frame or a class is."""

import builtins
import os
import sys
from dataclasses import dataclass

globals()["__builtins__"] = dict(vars(builtins))

INSTRUCTOR_CELL = "<instructor's cell"


@dataclass
class Authorship:
    scratch: str = "\0"
    supplied: frozenset[str] = frozenset()
    """Full paths of the instructor's own modules."""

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

    def is_installed(self, kind: type) -> bool:
        """Whether a library defines this very class; `__module__` alone can be made up."""
        if not kind.__flags__ & (1 << 9):  # not a heap type, so written in C
            return True
        module = sys.modules.get(kind.__module__)
        if module is None or module.__name__ == "__main__":
            return False
        is_local = self.is_students(getattr(module, "__file__", None) or "")
        return not is_local and vars(module).get(kind.__name__) is kind


def file_of(function: object) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", "")
