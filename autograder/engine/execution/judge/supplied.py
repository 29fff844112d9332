"""Shows the instructor's cells the supplied files that a student's code has changed or removed."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .authorship import Authorship


class SuppliedFiles:
    """Make it before any student's cell runs. Those cells go on seeing their own changes."""

    def __init__(
        self, names: Sequence[str], authorship: Authorship, note: Callable[[str, str], None]
    ) -> None:
        self._originals = {Path.cwd() / name: (name, Path(name).read_bytes()) for name in names}
        self._authorship = authorship
        self._note = note
        self._is_guarding = False
        if names:
            sys.addaudithook(self._before_opening)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        with ExitStack() as put_back:
            for path in filter(self._is_changed, self._originals):
                if path.exists() or path.is_symlink():
                    students = path.replace(path.with_name(f".{path.name}.students"))
                    put_back.callback(students.replace, path)
                else:
                    put_back.callback(path.unlink, missing_ok=True)
                self._restore(path)
            self._is_guarding = True
            put_back.callback(setattr, self, "_is_guarding", False)
            yield

    def _before_opening(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A function that the running test has called may have changed the file since."""
        if event != "open" or not self._is_guarding or isinstance(arguments[0], int):
            return
        self._is_guarding = False  # Looking at the file raises this very event.
        try:
            path = Path(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100
            is_read = not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            is_tests = path in self._originals and not self._authorship.is_students_doing()
            if is_read and is_tests and self._is_changed(path):
                self._restore(path)
        finally:
            self._is_guarding = True

    def _is_changed(self, path: Path) -> bool:
        return not (path.is_file() and path.read_bytes() == self._originals[path][1])

    def _restore(self, path: Path) -> None:
        name, content = self._originals[path]
        self._note("original_used", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(content)
