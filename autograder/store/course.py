"""An nbgrader course folder: its configuration and where things live in it."""

import glob
import logging
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from nbgrader.api import Base, Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import Connection, Engine, NullPool, create_engine, inspect, make_url
from sqlalchemy.exc import DatabaseError
from traitlets.config import Application, Config

from autograder.base.errors import CourseError

Step = Literal["source", "release", "submitted", "autograded", "feedback"]
NO_STUDENT = "."
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Course:
    config: Config
    directory: CourseDirectory

    @classmethod
    def open(cls, folder: Path = Path()) -> "Course":
        """Load the course in `folder`, with the configuration that nbgrader would use there."""
        with chdir(folder):
            app = NbGrader(log_level=logging.ERROR, raise_config_file_errors=True)
            app.init_syspath()
            try:
                app.coursedir = CourseDirectory(parent=app)
                app.load_config_file()
                if Path(app.coursedir.root).resolve() != Path.cwd():
                    Application.load_config_file(app, "nbgrader_config.py", app.coursedir.root)
            except Exception as error:
                raise CourseError(f"nbgrader_config.py does not load: {error}") from error
            course = cls(app.config, app.coursedir)
            course.directory.root = str(course.root.resolve())
        if not (course.root / "nbgrader_config.py").exists() and not course.assignments():
            raise CourseError(
                f"{course.root} is not a course folder. Change to one, or run `course init DIR`."
            )
        return course

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    def folder(self, step: Step, assignment: str, student: str = NO_STUDENT) -> Path:
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def records_folder(self, assignment: str) -> Path:
        """Where we keep what nbgrader's gradebook has no column for."""
        return self.root / "records" / assignment

    def assignments(self) -> list[str]:
        return list(self._match(self.folder("source", "\0")))

    def require(self, assignment: str) -> None:
        if assignment not in (known := self.assignments()):
            raise CourseError(
                f"There is no assignment {assignment!r} in {self.directory.source_directory}/. "
                f"This course has: {', '.join(known) or 'none yet'}."
            )

    def submissions(self, assignment: str) -> dict[str, Path]:
        """Each student's folder in `submitted/`, but for those the configuration excludes."""
        found = self._match(self.folder("submitted", assignment, "\0"))
        return {student: path for student, path in found.items() if student not in self.excluded}

    @property
    def excluded(self) -> set[str]:
        return {name.strip() for name in self.directory.student_id_exclude.split(",")}

    @property
    def has_gradebook(self) -> bool:
        url = self._engine.url
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            return False  # Connecting would make the file.
        return bool(inspect(self._engine).get_table_names())

    @contextmanager
    def transaction(self, *, writes: bool = False) -> Iterator[Connection]:
        """Give a view of the gradebook that no one else changes meanwhile, and commit it."""
        with _in_plain_words(), self._engine.begin() as connection:
            if connection.dialect.name == "sqlite":  # Its driver begins only at the first write.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """Open nbgrader's own interface, for writing. It makes the gradebook if there is none."""
        with _in_plain_words():
            if not self.has_gradebook:
                self._create_gradebook()
            name = self.directory.course_id or "default_course"
            with Gradebook(self.directory.db_url, name) as gradebook:
                yield gradebook

    @contextmanager
    def exclusive(self, assignment: str) -> Iterator[None]:
        """Keep other commands from changing this assignment's work meanwhile."""
        lock = FileLock(self.root / "records" / f".{assignment}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise CourseError(
                f"Another `course` command is working on {assignment}. Try again when it ends."
            ) from None
        try:
            yield
        finally:
            lock.release()

    @staticmethod
    def _match(template: Path) -> dict[str, Path]:
        """Find the folders that fit `template`, by the name that stands where it has a NUL."""
        before, _, after = str(template).partition("\0")
        pattern = re.compile(f"{re.escape(before)}(.*){re.escape(after)}", re.DOTALL)
        paths = sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
        matches = ((pattern.fullmatch(path), Path(path)) for path in paths)
        return {match[1]: path for match, path in matches if match and path.is_dir()}

    @cached_property
    def _engine(self) -> Engine:
        url = make_url(self.directory.db_url)
        if url.get_backend_name() == "sqlite" and "timeout" not in url.query:
            url = url.update_query_dict({"timeout": str(PATIENCE_SECONDS)})
        return create_engine(url, poolclass=NullPool)

    def _create_gradebook(self) -> None:
        """nbgrader would run `alembic` for this, which is slow and need not be on the PATH."""
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        with self.transaction(writes=True) as connection:
            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


@contextmanager
def _in_plain_words() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if "no such" in (cause := str(error.orig)):
            advice = "It is from an older nbgrader: run `nbgrader db upgrade`."
        else:
            advice = "Nothing was changed by this step; try it again."
        raise CourseError(f"The gradebook cannot be used ({cause}). {advice}") from error
