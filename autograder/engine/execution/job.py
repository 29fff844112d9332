"""What an executor is given and what it gives back. All of it pickles."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from autograder.base.files import Files

MEGABYTE = 2**20
NOT_ANSWERED = "Not answered yet."
Output = dict[str, Any]
"""A cell output in nbformat's form."""


@dataclass(frozen=True)
class Limits:
    notebook_seconds: float = 900
    memory_mb: int = 2048
    processes: int = 128
    disk_mb: int = 512
    output_lines: int = 1000
    output_characters: int = 100_000
    """Of printed text, for each cell."""
    output_mb: int = 20
    """Of all output, figures included, for each notebook."""


@dataclass(frozen=True)
class Setup:
    """What all submissions to one assignment share. It holds no solution and no test."""

    limits: Limits = Limits()
    imports: tuple[str, ...] = ()
    """Dotted names to import before any submission runs."""
    judging_imports: tuple[str, ...] = ()
    """Those that the instructor's cells use, and so that students may not alter."""
    judging_attributes: tuple[str, ...] = ()
    answered_attributes: tuple[str, ...] = ()
    """What the answers are meant to attach to the instructor's own modules and their classes."""
    draws_figures: bool = True
    environment: dict[str, str] = field(default_factory=dict)
    is_sandboxed: bool = True
    is_for_many: bool = True
    """Whether enough notebooks will run to repay rehearsing the libraries first."""
    readable: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()
    """Folders that stay unreadable even if they lie inside a readable one."""


@dataclass(frozen=True)
class Step:
    source: str
    role: Literal["student", "given", "test"]
    timeout: float | None = None
    hidden_lines: tuple[int, ...] = ()
    protected_names: tuple[str, ...] = ()
    """Names that keep the instructor's meaning in this cell, whatever a student binds to them."""
    private_names: tuple[str, ...] = ()
    """A test's variables, whose values from hidden lines the student's code does not see."""
    released: str | None = None
    """The cell without its hidden lines, if those are to run in a throw-away copy of the kernel."""
    opening_lines: int = 0
    """How many lines at its top hold only visible statements."""
    is_needed_later: bool = False
    """Whether a later cell uses something that the visible lines below the opening set."""
    part: Literal["whole", "opening", "rest"] = "whole"
    seed: str = ""
    """Decides the random numbers that the cell draws, where the notebook sets no seed."""
    is_shown: bool = True
    """Whether its outputs will be kept, and so its figures are worth drawing."""
    is_last: bool = False
    """Whether no cell runs after it."""

    @property
    def opening(self) -> str:
        return "\n".join(self.source.split("\n")[: self.opening_lines])


@dataclass(frozen=True)
class Program:
    """One notebook, ready to run."""

    name: str
    steps: list[Step]
    kernel: str | None = None
    """A Jupyter kernel's name, or None for a fork of the warm process."""
    may_change_folder: bool = False


@dataclass(frozen=True)
class Job:
    programs: list[Program]
    files: Files
    supplied: tuple[str, ...] = ()
    """The instructor's own modules among the files."""
    kept: tuple[str, ...] = ()
    """Files that the instructor's cells see as they were, whatever the student's do to them."""


@dataclass(frozen=True)
class Failure:
    name: str
    message: str = ""
    line: str = ""
    """The instructor's line that failed."""
    is_hidden: bool = False
    hint: str = ""
    """The instructor's own words, safe to show even for a hidden test."""

    @property
    def is_unanswered(self) -> bool:
        return self.name == "NotImplementedError" or self.hint == NOT_ANSWERED


class PartResult(NamedTuple):
    """One named part of a test that gives partial credit."""

    name: str
    points: float
    earned: float
    failure: Failure | None


class Event(NamedTuple):
    """Something that a cell did or met. Most kinds are those of a note."""

    kind: str
    detail: str = ""
    line: int = 0
    """In a student's cell, where that is known."""


@dataclass(frozen=True)
class StepResult:
    outputs: list[Output] = field(default_factory=list)
    failure: Failure | None = None
    value: float | None = None
    """The number that a test ended in, if it did."""
    accident: str = ""
    """Why the grader stopped the cell, as in "ran past 30 s"."""
    events: list[Event] = field(default_factory=list)
    parts: list[PartResult] = field(default_factory=list)
    is_exposed: bool = False
    """Whether something of its hidden lines may have outlived the cell."""
    as_released: "StepResult | None" = None
    """How the cell went without its hidden lines, if they ran. Only its messages may be shown."""
    was_repeated: bool = False
    """Whether the kernel itself ran the visible lines below the opening."""

    @property
    def has_visible_failure(self) -> bool:
        """Whether it failed in words that the student would be shown."""
        failure = None if self.accident else self.failure
        return bool(failure and not failure.is_hidden and not failure.is_unanswered)


@dataclass(frozen=True)
class JobResult:
    steps: list[list[StepResult]]
    """For each program."""
    files: Files
    """What the folder held afterwards."""
    touched: frozenset[str]
    """The job's files that were written to or removed, even if they were then put back."""
    seconds: float
