"""One student's standing on one assignment: what feedback, export and the report show."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Mark:
    """One cell that carries points."""

    notebook: str
    name: str
    kind: Literal["test", "written", "task"]
    max_score: float
    score: float | None
    """The manual mark, or else the automatic one, plus extra credit. None awaits marking."""
    message: str = ""
    mistake: str = ""

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"


@dataclass(frozen=True)
class Result:
    student: str
    name: str
    status: Literal["graded", "held", "missing"]
    score: float | None
    """After the late penalty. None for held and missing work."""
    max_score: float
    marks: list[Mark]
    comments: dict[str, str]
    """The marker's comments, by `notebook/grade_id`."""
    flags: list[str]
    repairs: list[str]
    late: bool
    seconds_late: float
    penalty: float
    is_final: bool
    """Graded, with nothing left to mark."""
    seconds: float
    """How long the submission took to run."""
    email: str = ""
    is_given: bool = False
    """The score was given with `course score`, so there may be no autograded notebook."""
    given_comment: str = ""
    """What the instructor wrote to the student with a given score."""
    is_time_unknown: bool = False
    """Handed in, but nothing says whether on time."""
