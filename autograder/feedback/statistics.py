"""The figures in the report. Held and missing work counts in none of them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, quantiles

from autograder.store.standing import Mark, Result

Group = tuple[str, list[Result]]
"""Students, and what they have in common."""

MAX_BARS = 13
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
    cell: Mark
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


def questions(results: Sequence[Result]) -> list[Question]:
    marks: dict[str, list[tuple[Mark, Result]]] = defaultdict(list)
    cells = {mark.key: mark for result in results for mark in result.marks}
    for result in results:
        for mark in result.marks:
            # A score that the instructor gave outright leaves nothing to mark.
            if result.status == "graded" and not (result.is_given and mark.score is None):
                marks[mark.key].append((mark, result))
    return [_question(cell, marks[key]) for key, cell in cells.items()]


def is_struggling(result: Result) -> bool:
    """Judge graded work without its late penalty, and without what awaits marking."""
    marked = sum(m.max_score for m in result.marks if m.score is not None or result.is_given)
    return (result.score or 0) + result.penalty < marked / 2


def grouped(pairs: Iterable[tuple[str, Result]]) -> list[Group]:
    """Gather the students under each label, the most common label first."""
    groups: dict[str, dict[str, Result]] = defaultdict(dict)
    for label, result in pairs:
        groups[label][result.student] = result
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    return [(label, list(students.values())) for label, students in ranked]


def _question(cell: Mark, marks: list[tuple[Mark, Result]]) -> Question:
    scores = [mark.score for mark, _ in marks if mark.score is not None]
    mistakes = grouped(
        (mark.mistake or NO_REASON, result)
        for mark, result in marks
        if mark.score is not None and mark.score < mark.max_score
        if mark.mistake or cell.kind == "test"
    )
    return Question(cell, scores, waiting=len(marks) - len(scores), mistakes=mistakes)
