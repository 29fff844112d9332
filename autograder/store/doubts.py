"""Doubts, gathered by cause, and a person's decision that a score may stand in spite of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.notes import Note
from autograder.store.course import Course
from autograder.store.decisions import EVERYONE, Acceptance, deciding
from autograder.store.standing import Standing


@dataclass(frozen=True)
class Doubt:
    standing: Standing
    note: Note

    @property
    def points(self) -> float:
        return sum(self.note.stakes.values())


@dataclass(frozen=True)
class Cause:
    """The doubts of one kind about one cell."""

    name: str
    """What `course review --accept` takes, such as `missing-module@ps1/q1`."""
    doubts: list[Doubt]

    @property
    def heading(self) -> str:
        first = self.doubts[0]
        title = first.standing.titles.get(first.note.cell)
        return f"{first.note.cause}: {title}" if title else first.note.cause

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(doubt.standing.student for doubt in self.doubts))

    @property
    def way_out(self) -> str:
        first = self.doubts[0]
        student = first.standing.student if len(self.students) == 1 else "STUDENT"
        return first.note.way_out(first.standing.assignment, student)


def open_doubts(standings: Iterable[Standing]) -> list[Cause]:
    """The cause that touches the most students comes first."""
    return _by_cause(Doubt(s, note) for s in standings for note in s.weighing("doubt"))


def accepted_doubts(standings: Iterable[Standing]) -> list[Cause]:
    return _by_cause(Doubt(s, note) for s in standings for note in s.accepted)


def accept(
    course: Course, assignment: str, doubts: Sequence[Doubt], by: str = "", *, for_all: bool = False
) -> None:
    """Let the scores stand as they are. `for_all` covers later work too, if the doubt is shared."""
    when = datetime.now(UTC).isoformat(timespec="seconds")
    with deciding(course, assignment) as decisions:
        for doubt in doubts:
            whose = EVERYONE if for_all and doubt.note.is_shared else doubt.standing.work_id
            accepted = decisions.accepted.setdefault(whose, {})
            accepted[doubt.standing.digest_of(doubt.note)] = Acceptance(by, when)


def reopen(course: Course, assignment: str, doubts: Sequence[Doubt]) -> None:
    with deciding(course, assignment) as decisions:
        for doubt in doubts:
            for whose in (EVERYONE, doubt.standing.work_id):
                decisions.accepted.get(whose, {}).pop(doubt.standing.digest_of(doubt.note), None)


def _by_cause(doubts: Iterable[Doubt]) -> list[Cause]:
    groups = defaultdict(list)
    for doubt in doubts:
        cell = f"@{doubt.note.cell}" if doubt.note.cell in doubt.standing.titles else ""
        groups[doubt.note.kind.replace("_", "-") + cell].append(doubt)
    causes = [Cause(name, alike) for name, alike in sorted(groups.items())]
    return sorted(causes, key=lambda cause: -len(cause.students))
