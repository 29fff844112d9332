"""What nbgrader_config.py says about grading: nbgrader's settings, and ours under `c.Grader`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import from_dict
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute, LimitOutput
from sqlalchemy import make_url
from traitlets import Dict, Enum, Float, Integer, List, TraitError, Unicode
from traitlets.config import Configurable

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.base.files import Files
from autograder.engine import runners
from autograder.engine.execution.executor import Executor
from autograder.engine.execution.isolation.visibility import prefix_parts
from autograder.engine.execution.job import Limits, Setup
from autograder.engine.repair import Cell
from autograder.engine.scoring import Scorer
from autograder.engine.scoring.protection import with_imports
from autograder.notebook.masters import Master
from autograder.store.course import Course
from autograder.store.source import supplied_files

STEPS = ("source", "source_with_tests", "submitted", "autograded", "feedback", "solution")


class Grader(Configurable):
    """The limits are described in docs/scores.md."""

    runner = Enum(["auto", "jupyter"], "auto").tag(config=True)
    notebook_timeout = Float(Limits.notebook_seconds, min=1).tag(config=True)
    memory_mb = Integer(Limits.memory_mb, min=64).tag(config=True)
    processes = Integer(Limits.processes, min=1).tag(config=True)
    disk_mb = Integer(Limits.disk_mb, min=1).tag(config=True)
    output_characters = Integer(Limits.output_characters, min=100).tag(config=True)
    output_mb = Integer(Limits.output_mb, min=1).tag(config=True)
    notebook_mb = Integer(50, min=1).tag(config=True)
    submission_mb = Integer(200, min=1).tag(config=True)
    submission_files = Integer(5000, min=1).tag(config=True)
    readable = List(Unicode()).tag(config=True)
    environment = Dict(Unicode()).tag(config=True)


@dataclass
class Settings:
    course: Course
    assignment: str
    masters: Sequence[Master]
    is_sandboxed: bool
    draws_figures: bool = True

    def __post_init__(self) -> None:
        config = self.course.config
        if unknown := set(config.Grader) - set(Grader.class_trait_names(config=True)):
            known = ", ".join(Grader.class_trait_names(config=True))
            raise CourseError(f"c.Grader.{unknown.pop()} is not a setting. These are: {known}.")
        try:
            self.grader = Grader(config=config)
            self.execute = Execute(config=config)
            self.autograde = Autograde(self.course.directory, config=config)
            self.output_lines = LimitOutput(config=config).max_lines
        except TraitError as error:
            raise CourseError(f"nbgrader_config.py: {error}") from error

    @cached_property
    def supplied(self) -> Files:
        return supplied_files(self.course, self.assignment)

    @cached_property
    def kernels(self) -> dict[str, str | None]:
        name, may_fork = self.execute.kernel_name, self.grader.runner == "auto"
        return {m.name: runners.choose_kernel(m, name, may_fork=may_fork) for m in self.masters}

    @cached_property
    def readable(self) -> list[Path]:
        return [
            (self.course.root / Path(path).expanduser()).resolve() for path in self.grader.readable
        ]

    @cached_property
    def setup(self) -> Setup:
        own = self.grader
        limits = Limits(
            own.notebook_timeout,
            own.memory_mb,
            own.processes,
            own.disk_mb,
            self.output_lines,
            own.output_characters,
            own.output_mb,
        )
        setup = Setup(
            limits,
            environment=runners.kernel_environment("autograde") | own.environment,
            is_sandboxed=self.is_sandboxed,
            draws_figures=self.draws_figures,
            readable=(*map(str, self.readable), *self._kernel_paths()),
            secret=tuple(map(str, self._secrets())),
        )
        return with_imports(setup, self.masters, self.supplied)

    @property
    def students_may_replace(self) -> list[str]:
        names = self.autograde.exclude_overwriting.get(self.assignment, [])
        return [Path(name).as_posix() for name in names]

    def timeout_of(self, cell: Cell) -> float | None:
        seconds = self.execute.timeout
        if self.execute.timeout_func:
            metadata = cell.master.cell["metadata"] if cell.master else {}
            node = {"cell_type": cell.cell_type, "source": cell.source, "metadata": metadata}
            seconds = self.execute.timeout_func(from_dict(node))
        return seconds if seconds and seconds > 0 else None

    def unused(self) -> list[str]:
        """Settings that replace parts of nbgrader's own loop, which does not run here."""
        replaced = ("sanitize_preprocessors", "autograde_preprocessors")
        names = [f"c.Autograde.{name}" for name in replaced if name in self.course.config.Autograde]
        if "kernel_manager_class" in self.course.config.Execute:
            names.append("c.Execute.kernel_manager_class")
        if self.course.directory.notebook_id != "*":
            names.append("c.CourseDirectory.notebook_id")
        return names

    @contextmanager
    def scorer(self, workers: int) -> Iterator[tuple[Scorer, Executor]]:
        can_fork = None in self.kernels.values()
        with Executor(self.setup, workers, can_fork=can_fork) as executor:
            scorer = Scorer(
                self.masters,
                self.supplied,
                executor.run,
                self.kernels,
                self.timeout_of,
                self.setup.imports,
                self.students_may_replace,
                self._released(),
            )
            yield scorer, executor

    def _released(self) -> Files:
        folder = self.course.folder("release", self.assignment)
        return {n: (folder / n).read_bytes() for n in self.supplied if (folder / n).is_file()}

    def _kernel_paths(self) -> list[str]:
        if not self.is_sandboxed:
            return []
        paths = []
        for name in set(filter(None, self.kernels.values())):
            own_folder, *prefixes = runners.kernel_folders(name)
            paths += [own_folder, *(part for prefix in prefixes for part in prefix_parts(prefix))]
        return sorted(paths)

    def _secrets(self) -> list[Path]:
        directory, home = self.course.directory, Path.home()
        steps = [self.course.root / getattr(directory, f"{step}_directory") for step in STEPS]
        database = make_url(directory.db_url).database or ""
        own = [self.course.root / name for name in ("records", "banks", database)]
        return [self.course.root, *steps, *own, materials.ASSIGNMENTS, home, home / ".local/share"]
