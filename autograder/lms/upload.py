"""One file that one student handed in."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.lms.archive import Entry
from autograder.lms.identity import Identity
from autograder.lms.timing import Timing

TIMESTAMP = PurePosixPath("timestamp.txt")


@dataclass(frozen=True)
class Context:
    """What we know of the course, which settles names that can be read in two ways."""

    assignment: str
    notebooks: frozenset[str]
    """Without `.ipynb`."""
    other_assignments: frozenset[str]
    known_keys: frozenset[str]
    """Every student's ids and usernames, case-folded."""
    test_users: frozenset[str] = frozenset()
    """The LMS's ids for the accounts with which teachers try a course out."""


@dataclass(frozen=True)
class Upload:
    entry: Entry
    sender: Identity
    path: PurePosixPath
    """Where it goes in the student's folder."""
    prefix: str = ""
    attempt: float = 0.0
    """A sender's uploads with the same number were handed in together; higher is later."""
    order: float = 0.0
    """Tells which of two downloads holds the newer work. Zero if the LMS gives nothing."""
    timing: Timing = field(default_factory=Timing)
    alias: PurePosixPath | None = None
    """Another name by which the notebook may ask for this file."""
    is_receipt: bool = False
    """The LMS wrote it, not the student."""
    is_rehearsal: bool = False
    """A teacher handed it in, to see what students see."""
