"""One thing that the grader has learned about a piece of work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from shlex import quote

from autograder.notes import handing_in, running, standing
from autograder.notes.kind import Weight

KINDS = handing_in.KINDS | running.KINDS | standing.KINDS


@dataclass(frozen=True)
class Note:
    kind: str
    cell: str = ""
    """`notebook/grade_id`, `notebook/#7` for a seventh cell that has no id, or empty."""
    detail: str = ""
    """A name, a path or a number. It may be a student's own text."""
    stakes: dict[str, float] = field(default_factory=dict)
    """The points that a person might give or take because of this, by `notebook/grade_id`."""
    about: str = ""
    """What a decision on this lapses with, where that is not the work and its stakes."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"{self.kind!r} is no kind of note")

    @property
    def weight(self) -> Weight:
        kind = KINDS[self.kind]
        return kind.weight if self.stakes else kind.unstaked or kind.weight

    @property
    def cause(self) -> str:
        return KINDS[self.kind].cause

    @property
    def is_shared(self) -> bool:
        return KINDS[self.kind].is_shared

    @property
    def waits_for_marks(self) -> bool:
        return bool(self.stakes) and self.weight == "doubt" and not KINDS[self.kind].is_about_a_mark

    def words(self, titles: Mapping[str, str] = {}) -> str:
        """Say it in a sentence. `titles` has a reader's name for each cell."""
        cell = titles.get(self.cell) or self.cell.rpartition("/")[2].removeprefix("#")
        return KINDS[self.kind].text.format(cell=cell, detail=self.detail)

    def way_out(self, assignment: str, student: str) -> str:
        return KINDS[self.kind].way_out.format(assignment=quote(assignment), student=quote(student))


class Held(Exception):
    """Stops one submission, which waits for a person instead of getting a zero."""

    def __init__(self, detail: str = "", kind: str = "cannot_be_scored") -> None:
        super().__init__(detail, kind)
        self.note = Note(kind, detail=detail)

    def __str__(self) -> str:
        return self.note.words()
