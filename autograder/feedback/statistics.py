"""The figures in the report. Held and missing work counts in none of them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, quantiles

from autograder.store.standing import Grade, Standing

Group = tuple[str, list[Standing]]
"""Students, and what they have in common."""

MAX_BARS = 13
MOST_MISTAKES = 5
NO_REASON = "Lost points; no reason was recorded."


@dataclass(frozen=True)
class Bar:
    label: str
    count: int


@dataclass(frozen=True)
class Spread:
    lowest: float
    lower_quartile: float
    median: float
    upper_quartile: float
    highest: float
    mean: float


@dataclass(frozen=True)
class Question:
    cell: Grade
    scores: list[float]
    waiting: int
    mistakes: list[Group]

    @property
    def passed(self) -> int:
        return sum(score >= self.cell.max_score for score in self.scores)

    @property
    def partly(self) -> int:
        return sum(0 < score < self.cell.max_score for score in self.scores)

    @property
    def mean(self) -> float:
        return fmean(self.scores)


def spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    cuts = quantiles(values, method="inclusive") if len(values) > 1 else [values[0]] * 3
    return Spread(min(values), cuts[0], cuts[1], cuts[2], max(values), fmean(values))


def histogram(scores: Sequence[float], max_score: float) -> list[Bar]:
    """Count the scores in bars of a round width. Each bar starts at its label."""
    top = max([max_score, *scores])
    scale = 10 ** max(0, math.floor(math.log10(top / MAX_BARS))) if top > 0 else 1
    width = next(step * scale for step in (1, 2, 5, 10, 20) if top // (step * scale) < MAX_BARS)
    counts = [0] * (int(top // width) + 1)
    for score in scores:
        counts[int(max(score, 0) // width)] += 1
    return [Bar(str(index * width), count) for index, count in enumerate(counts)]


def questions(standings: Sequence[Standing]) -> list[Question]:
    grades: dict[str, list[tuple[Grade, Standing]]] = defaultdict(list)
    cells = {grade.key: grade for standing in standings for grade in standing.grades}
    for standing in standings:
        for grade in standing.grades:
            # A score that the instructor gave outright leaves nothing to mark.
            if standing.is_scored and not (standing.given and grade.score is None):
                grades[grade.key].append((grade, standing))
    return [_question(cell, grades[key]) for key, cell in cells.items()]


def commonest_mistakes(asked: Sequence[Question]) -> list[tuple[Grade, Group]]:
    """The mistakes that students share, whatever the question, the most common first."""
    shared = [
        (question.cell, (label, students))
        for question in asked
        for label, students in question.mistakes
        if len(students) > 1 and label != NO_REASON
    ]
    return sorted(shared, key=lambda mistake: -len(mistake[1][1]))[:MOST_MISTAKES]


def is_struggling(standing: Standing) -> bool:
    """Judge graded work without its late penalty, and without what awaits marking."""
    marked = sum(m.max_score for m in standing.grades if m.score is not None or standing.given)
    return (standing.score or 0) + standing.penalty < marked / 2


def grouped(pairs: Iterable[tuple[str, Standing]]) -> list[Group]:
    """Gather the students under each label, the most common label first."""
    groups: dict[str, dict[str, Standing]] = defaultdict(dict)
    for label, standing in pairs:
        groups[label][standing.student] = standing
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    return [(label, list(students.values())) for label, students in ranked]


def _question(cell: Grade, grades: list[tuple[Grade, Standing]]) -> Question:
    scores = [grade.score for grade, _ in grades if grade.score is not None]
    mistakes = grouped(
        (grade.verdict.mistake or NO_REASON, standing)
        for grade, standing in grades
        if grade.score is not None and grade.score < grade.max_score
        if grade.verdict.mistake or cell.kind == "test"
    )
    return Question(cell, scores, waiting=len(grades) - len(scores), mistakes=mistakes)
