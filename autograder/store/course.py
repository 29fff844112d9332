"""An nbgrader course folder: its configuration and where things live in it."""

import glob
import logging
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from nbgrader.api import Base, Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import NullPool, create_engine, inspect
from traitlets.config import Application, Config

from autograder.base.errors import CourseError

Step = Literal["source", "release", "submitted", "autograded", "feedback"]
NO_STUDENT = "."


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
        excluded = {name.strip() for name in self.directory.student_id_exclude.split(",")}
        found = self._match(self.folder("submitted", assignment, "\0"))
        return {student: path for student, path in found.items() if student not in excluded}

    def gradebook(self) -> Gradebook:
        """Open the gradebook; use it in a `with` block."""
        _create_if_new(self.directory.db_url)
        return Gradebook(self.directory.db_url, self.directory.course_id or "default_course")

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


def _create_if_new(url: str) -> None:
    """nbgrader would do this by running `alembic`, which is slow and need not be on the PATH."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.runtime.migration import MigrationContext
            from alembic.script import ScriptDirectory

            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
