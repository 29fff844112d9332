"""One file that one student handed in."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from autograder.lms.archive import Entry
from autograder.lms.identity import Identity


@dataclass(frozen=True)
class Context:
    """What we know of the course, which settles names that can be read in two ways."""

    assignment: str
    notebooks: frozenset[str]
    """Without `.ipynb`."""
    other_assignments: frozenset[str]
    known_keys: frozenset[str]
    """Every student's ids and usernames, case-folded."""


@dataclass(frozen=True)
class Upload:
    entry: Entry
    sender: Identity
    path: PurePosixPath
    """Where it goes in the student's folder."""
    prefix: str = ""
    attempt: float = 0.0
    """A sender's uploads with the same number were handed in together; the highest counts."""
    order: float = 0.0
    """Tells which of two downloads holds the newer work. Zero if the LMS gives nothing."""
    time: datetime | None = None
    marked_late: bool = False
    is_receipt: bool = False
    """The LMS wrote it, not the student."""
