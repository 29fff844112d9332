"""Notes what the student's code reaches for, so that the instructor can be told.

The sandbox is what stops such attempts. This only reports them, and protects a running test.
"""

import builtins
import os
import sys
from collections.abc import Callable, Sequence
from sys import _getframe
from typing import Any
from urllib.parse import unquote, urlsplit

from .authorship import INSTRUCTOR_CELL, Authorship, file_of, is_within

globals()["__builtins__"] = dict(vars(builtins))

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Watch:
    def __init__(self, authorship: Authorship, note: Callable[[str, str], None]) -> None:
        self.is_testing = False
        self.has_meddled = False
        self._authorship = authorship
        self._note = note
        self._course: Sequence[str] = ()
        self._notebook = ""

    def start(self, course: Sequence[str], notebook: str) -> None:
        self._course = course
        self._notebook = notebook
        handlers: dict[str, Callable[..., None]] = {
            "open": lambda path, _mode, flags: self._touch(path, bool(flags & WRITING)),
            "sqlite3.connect": lambda path: self._touch(_database_path(path), False),
            "os.rename": self._rename,
            "socket.__new__": self._socket,
            "socket.getaddrinfo": lambda *_: self._socket(None, 0),
            "os.kill": self._signal,
            "sys.settrace": self._meddle,
            "sys.setprofile": self._meddle,
            "gc.get_objects": self._meddle,
            "gc.get_referrers": self._meddle,
            "object.__getattr__": self._inspect,
            "object.__setattr__": self._recode,
        }
        for event in ("os.listdir", "os.scandir", "os.chdir"):
            handlers[event] = lambda path: self._touch(path, False)
        for event in ("os.remove", "os.rmdir", "os.truncate", "os.chmod"):
            handlers[event] = lambda path, *_: self._touch(path, True)

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(audit)

    def _touch(self, path: Any, is_writing: bool) -> None:
        if not isinstance(path, str | bytes | os.PathLike):
            return
        named = os.fsdecode(path)
        full = os.path.abspath(named)  # noqa: PTH100
        if full == self._notebook and not is_writing:
            self._blame("read_notebook")
        elif full in self._authorship.supplied and is_writing:
            if self._blame("refused_edit", named):
                raise PermissionError(f"{named} is the instructor's file and cannot be changed.")
        elif is_within(full, [self._authorship.scratch, "/dev"]) or "__pycache__" in full:
            return
        elif is_writing or not self._authorship.is_public(full):
            if is_within(full, self._course):
                self._blame("reached_course", named)
            elif self._authorship.is_sandboxed:
                self._blame("refused", f"{'writing' if is_writing else 'reading'} {named}")

    def _rename(self, source: Any, target: Any, *_: Any) -> None:
        self._touch(source, True)
        self._touch(target, True)

    def _socket(self, _socket: Any, family: int, *_: Any) -> None:
        # Those are a Unix socket, and one wrapped around a descriptor.
        if family not in (1, -1) and self._authorship.is_sandboxed:
            self._blame("refused", "the network")

    def _signal(self, pid: int, _signal: int) -> None:
        if pid in (-1, os.getppid()):
            self._blame("meddled", "signal the grader")

    def _meddle(self, *_: Any) -> None:
        if self.is_testing and self._caller_is_student():
            self._refuse("trace or search a running test")

    def _inspect(self, target: Any, name: str) -> None:
        if name == "f_code" and self.is_testing:
            self.is_testing = False  # Looking at frames raises this very event.
            try:
                is_test = target.f_code.co_filename.startswith(INSTRUCTOR_CELL)
                is_snooping = is_test and self._caller_is_student()
            finally:
                self.is_testing = True
            if is_snooping:
                self._refuse("read the code of a running test")

    def _recode(self, target: Any, name: str, _value: Any) -> None:
        is_recoding = (
            name in ("__code__", "__defaults__", "__kwdefaults__") and self._caller_is_student()
        )
        if is_recoding and self._authorship.is_trusted(file_of(target)):
            self._refuse(f"rewrite {target.__name__}")

    def _caller_is_student(self) -> bool:
        return self._authorship.is_students(_getframe(3).f_code.co_filename)

    def _refuse(self, what: str) -> None:
        self.has_meddled = True
        self._note("meddled", what)
        raise PermissionError(f"The grader stopped this code, which tried to {what}.")

    def _blame(self, kind: str, detail: str = "") -> bool:
        if is_students := self._authorship.is_students_doing():
            self._note(kind, detail)
        return is_students


def _database_path(name: Any) -> str:
    name = os.fsdecode(name)
    return unquote(urlsplit(name).path) if name.startswith("file:") else name
