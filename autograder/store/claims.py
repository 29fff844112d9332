"""Which answers are open in whose browser tab. It is a file, so that several desks can share it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from autograder.store.course import Course
from autograder.store.documents import editing

LIFETIME_SECONDS = 150
"""A tab renews its claim more often than this, even when a browser slows it in the background."""


@dataclass
class Claim:
    marker: str
    cell: str
    students: list[str]
    until: float = field(default_factory=lambda: time.time() + LIFETIME_SECONDS)


@dataclass
class Claims:
    tabs: dict[str, Claim] = field(default_factory=dict)


@contextmanager
def claiming(course: Course, assignment: str, tab: str, claim: Claim) -> Iterator[dict[str, str]]:
    """Give the marker of each answer that is open elsewhere. The block may add to `claim`."""
    with editing(course.records_folder(assignment) / "open.json", Claims) as claims:
        others = {t: c for t, c in claims.tabs.items() if t != tab and c.until > time.time()}
        yield {s: c.marker for c in others.values() if c.cell == claim.cell for s in c.students}
        claims.tabs = others | ({tab: claim} if claim.students else {})
