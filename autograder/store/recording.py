"""Records an outcome so that an interruption leaves it wholly recorded or not at all.

The files are written aside first, which is where a full disk shows. They are swapped in inside the
gradebook's transaction. The record says "interrupted" from just before that until just after, so
even a kill within those moments is noticed, never exported, and redone by the next run.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from autograder.base.files import remove, write_files
from autograder.store.course import Course
from autograder.store.lapses import with_lapses
from autograder.store.records import Record, read_record, record_path, write_record
from autograder.store.scores import Outcome, ScoreWriter
from autograder.store.sheet import sheet_in

GROUP_SHARED = 0o2770


class Recorder:
    def __init__(self, course: Course, assignment: str, permissions: int) -> None:
        self._course, self._assignment, self._permissions = course, assignment, permissions
        with course.gradebook() as gradebook:
            self._writer = ScoreWriter(gradebook, assignment)

    def record(self, outcome: Outcome) -> None:
        student = outcome.student
        folder = self._course.folder("autograded", self._assignment, student)
        draft, old = (folder.with_name(f".{folder.name}.{state}") for state in ("new", "old"))
        try:
            _discard(draft, old)
            if outcome.files:
                self._write_draft(draft, outcome)
            with (
                _uninterrupted(),
                self._pending(student) as (before, finish),
                _swapping(folder, draft, old) as swap,
                self._course.transaction(writes=True) as connection,
            ):
                # Under the write lock, so that no mark is given to the old answer unseen.
                stored = sheet_in(connection, self._assignment, student).submissions.get(student)
                record = with_lapses(outcome, before, stored.grades if stored else {}, folder)
                self._writer.write(connection, replace(outcome, record=record))
                swap()
                finish(record)
        finally:
            _discard(draft, old)
            with suppress(OSError):
                folder.parent.rmdir()  # Only if nothing is in it.

    def _write_draft(self, draft: Path, outcome: Outcome) -> None:
        write_files(draft, outcome.files)
        for name in outcome.files:
            (draft / name).chmod(self._permissions)
        if self._course.directory.groupshared:
            for folder in (draft.parent.parent, draft.parent, draft, *draft.rglob("*/")):
                with suppress(PermissionError):  # A colleague's folder is theirs to share.
                    folder.chmod(folder.stat().st_mode | GROUP_SHARED)

    @contextmanager
    def _pending(self, student: str) -> Iterator[tuple[Record, Callable[[Record], None]]]:
        """Give the old record, and a function that names the one to write when the block ends."""
        where = (self._course, self._assignment, student)
        before = read_record(*where)
        pending = replace(before or Record("interrupted"), status="interrupted")
        finished: list[Record] = []
        write_record(*where, pending)
        try:
            yield pending, finished.append
        except BaseException:
            with suppress(OSError):
                write_record(*where, before) if before else record_path(*where).unlink()
            raise
        write_record(*where, finished[0])


@contextmanager
def _swapping(folder: Path, draft: Path, old: Path) -> Iterator[Callable[[], None]]:
    """Give a function that puts `draft` in place of `folder`; a failure in the block undoes it."""
    done: list[tuple[Path, Path]] = []

    def swap() -> None:
        for source, target in ((folder, old), (draft, folder)):
            if source.exists():
                source.rename(target)
                done.append((target, source))

    try:
        yield swap
    except BaseException:
        for source, target in reversed(done):
            source.rename(target)
        raise


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C and `kill` back until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _discard(*folders: Path) -> None:
    for folder in folders:
        if folder.exists():
            remove(folder)
