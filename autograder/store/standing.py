"""Where one student stands on one assignment: what every command shows or acts on."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from autograder.base.files import digest_of
from autograder.notes import Note, Verdict

DIGITS = 6  # Enough for any mark, and 0.1 + 0.2 comes out as 0.3.
Status = Literal["graded", "unmarked", "provisional", "held", "missing", "excused"]


@dataclass(frozen=True)
class Grade:
    """One cell that carries points, and what one student has for it."""

    notebook: str
    name: str
    kind: Literal["test", "written", "task"]
    max_score: float
    auto: float | None = None
    manual: float | None = None
    extra: float = 0.0
    needs_manual_grade: bool = False
    is_lapsed: bool = False
    """The manual mark was given for another answer, so this one awaits marking."""
    verdict: Verdict = field(default_factory=lambda: Verdict(0.0))

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"

    @property
    def is_marked(self) -> bool:
        return self.manual is not None or bool(self.extra)

    @property
    def score(self) -> float | None:
        """The manual mark, or else the automatic score, plus extra credit. None awaits marking."""
        if self.is_lapsed:
            return None
        score = self.auto if self.manual is None else self.manual
        return None if score is None else round(score + self.extra, DIGITS)


@dataclass(frozen=True)
class Lateness:
    is_late: bool = False
    seconds: float = 0.0
    penalties: dict[str, float] = field(default_factory=dict)
    """By notebook. Empty where no rule gives a penalty, which nbgrader tells from one of zero."""
    notes: list[Note] = field(default_factory=list)
    is_time_unknown: bool = False
    is_in_time: bool = False
    """Both the time and the deadline are known, and it was met."""
    free_days: int = 0
    """The free late days that it took."""


@dataclass(frozen=True)
class GivenScore:
    points: float
    comment: str
    submission_digest: str
    """The work that the score was given for. Empty if nothing had been handed in."""
    graded_as: dict[str, float] | None = None
    """What the tests had given the work by then, if that is known."""


@dataclass(frozen=True)
class Standing:
    student: str
    name: str
    email: str
    assignment: str
    titles: Mapping[str, str]
    """A reader's name for each cell, by `notebook/grade_id`."""
    grades: list[Grade]
    """In reading order. They have no scores unless `is_scored`."""
    submission_digest: str = ""
    is_scored: bool = False
    needs_grading: bool = False
    """`course grade` would run this work."""
    comments: dict[str, str] = field(default_factory=dict)
    old_comments: dict[str, str] = field(default_factory=dict)
    """Those that go with a lapsed mark."""
    notes: list[Note] = field(default_factory=list)
    accepted: list[Note] = field(default_factory=list)
    """The doubts in spite of which a person has let the score stand."""
    lateness: Lateness = Lateness()
    given: GivenScore | None = None
    """A score from `course score`, in place of the grades."""
    seconds: float = 0.0
    """How long the work took to run."""
    group: str = ""
    """The id under which the work lies, if it is a group's or came in anonymously."""
    group_name: str = ""
    is_excused: bool = False

    @property
    def work_id(self) -> str:
        """Whose folders, records and rows in the gradebook hold the work."""
        return self.group or self.student

    @property
    def has_feedback(self) -> bool:
        return self.status not in ("missing", "excused")

    @property
    def status(self) -> Status:
        if self.is_excused:
            return "excused"
        if not self.is_scored and not self.given:
            return "held" if self.weighing("hold") else "missing"
        if self.weighing("doubt"):
            return "provisional"
        return "unmarked" if self.unmarked else "graded"

    @property
    def is_final(self) -> bool:
        return self.status == "graded"

    @property
    def unmarked(self) -> list[Grade]:
        is_open = self.is_scored and not self.given
        return [grade for grade in self.grades if is_open and grade.score is None]

    @property
    def max_score(self) -> float:
        return round(sum(grade.max_score for grade in self.grades), DIGITS)

    @property
    def penalty(self) -> float:
        return 0.0 if self.given else round(sum(self.lateness.penalties.values(), 0.0), DIGITS)

    @property
    def score(self) -> float | None:
        """After the late penalty. None for held, missing and excused work."""
        if self.given:
            return self.given.points
        earned = sum(grade.score or 0.0 for grade in self.grades)
        return round(earned - self.penalty, DIGITS) if self.is_scored else None

    @property
    def flags(self) -> list[str]:
        """All that the instructor should read, the gravest first."""
        weights = ("doubt", "flag", "hold") if self.given else ("hold", "doubt", "flag")
        said = [self.told(note) for note in self.weighing(*weights)]
        return list(dict.fromkeys(said))

    @property
    def test_scores(self) -> dict[str, float]:
        return {g.key: g.auto for g in self.grades if g.kind == "test" and g.auto is not None}

    def digest_of(self, note: Note) -> str:
        """Hash what a decision on this note is about."""
        about = note.about or [self.submission_digest, sorted(note.stakes.items())]
        return digest_of([note.kind, note.cell, about])

    def weighing(self, *weights: str) -> list[Note]:
        return [note for weight in weights for note in self.notes if note.weight == weight]

    def told(self, note: Note) -> str:
        """The note in words, with its way out if it stops the work from having a score."""
        is_stuck = note.weight == "hold" and not self.given
        way_out = note.way_out(self.assignment, self.student) if is_stuck else ""
        return f"{note.words(self.titles)} {way_out}".strip()


def distinct_work(standings: Iterable[Standing]) -> list[Standing]:
    """One standing for each piece of work, whose `student` is the id under which it lies."""
    found: dict[str, Standing] = {}
    for standing in sorted(standings, key=lambda s: (s.work_id, s.student != s.work_id)):
        if standing.student == standing.work_id and not standing.is_excused:
            found[standing.student] = standing
        elif not standing.is_excused:
            work = replace(standing, student=standing.work_id, name="", email="")
            found.setdefault(work.student, work)
    return list(found.values())


def tally(standings: Iterable[Standing]) -> str:
    """How many students have each status, in the words that every command uses."""
    counts = Counter(standing.status for standing in standings)
    return ", ".join(f"{counts[s]} {s}" for s in get_args(Status) if counts[s]) or "none so far"
