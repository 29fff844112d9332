"""The manual marks that stand furthest from their neighbours', and how the markers differ."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.base.files import digest_of
from autograder.desk.audit.alike import NOTHING, Work
from autograder.desk.audit.marks import Contrast, MarkModel
from autograder.desk.audit.writing import OTHER_CODE
from autograder.store.course import Course
from autograder.store.history import read_history
from autograder.store.leads import read_leads
from autograder.store.standing import Grade, Standing

FEWEST_MARKS = 5
LEAST_DISTANCE = 0.4
SHARE_LISTED, FEWEST_LISTED = 0.05, 5
NORMAL_95 = 1.96


@dataclass(frozen=True)
class MarkedAnswer:
    student: str
    grade: Grade
    text: str
    marker: str

    @property
    def digest(self) -> str:
        return digest_of([self.student, self.grade.key, self.grade.manual, self.text])


@dataclass(frozen=True)
class Outlier:
    answer: MarkedAnswer
    distance: float
    """From what the other marks lead one to expect, as a share of the points."""
    neighbours: list[MarkedAnswer]


@dataclass(frozen=True)
class Tendency:
    marker: str
    marks: int
    difference: float
    margin: float
    """Both are shares of the points. The margin is half the width of a 95% interval."""

    @property
    def words(self) -> str:
        verdict = "is harsher" if self.difference < 0 else "is more generous"
        verdict = verdict if abs(self.difference) > self.margin else "does not clearly differ"
        low, high = self.difference - self.margin, self.difference + self.margin
        return (
            f"{self.marker} {verdict}: {self.difference:+.0%} of the points beside the others, "
            f"over {self.marks} marks (95% interval {low:+.0%} to {high:+.0%})."
        )


def second_look(
    course: Course, assignment: str, standings: Iterable[Standing], works: Mapping[str, Work]
) -> tuple[list[Outlier], list[Tendency]]:
    questions = defaultdict(list)
    for standing in standings:
        for answer in _marked_answers(course, standing, works):
            questions[answer.grade.key].append(answer)
    outliers, tendencies = judge_marks(list(questions.values()))
    confirmed = read_leads(course, assignment).confirmed
    return [each for each in outliers if each.answer.digest not in confirmed], tendencies


def judge_marks(
    questions: Sequence[Sequence[MarkedAnswer]],
) -> tuple[list[Outlier], list[Tendency]]:
    outliers = []
    contrasts: dict[str, list[tuple[int, Contrast]]] = defaultdict(list)
    for answers in questions:
        if len(answers) < FEWEST_MARKS:
            continue
        shares = [(answer.grade.manual or 0) / answer.grade.max_score for answer in answers]
        model = MarkModel([answer.text for answer in answers], shares)
        for place, distance in enumerate(abs(model.residuals)):
            if distance >= LEAST_DISTANCE:
                neighbours = [answers[other] for other in model.neighbours(place)]
                outliers.append(Outlier(answers[place], float(distance), neighbours))
        for marker in {answer.marker for answer in answers} - {""}:
            if not all(is_theirs := [answer.marker == marker for answer in answers]):
                contrasts[marker].append((sum(is_theirs), model.contrast(is_theirs)))
    most = max(FEWEST_LISTED, math.ceil(SHARE_LISTED * sum(map(len, questions))))
    tendencies = [_pooled(marker, found) for marker, found in sorted(contrasts.items())]
    return sorted(outliers, key=lambda outlier: -outlier.distance)[:most], tendencies


def _pooled(marker: str, contrasts: Sequence[tuple[int, Contrast]]) -> Tendency:
    """Each question counts by how well it pins the difference down."""
    information = sum(1 / contrast.variance for _, contrast in contrasts)
    difference = sum(c.difference / c.variance for _, c in contrasts) / information
    marks = sum(count for count, _ in contrasts)
    return Tendency(marker, marks, difference, NORMAL_95 / math.sqrt(information))


def _marked_answers(
    course: Course, standing: Standing, works: Mapping[str, Work]
) -> Iterable[MarkedAnswer]:
    if (work := works.get(standing.student)) is None:
        return
    history = read_history(course, standing.assignment, standing.student)
    for grade in standing.grades:
        is_marked = grade.manual is not None and not grade.is_lapsed
        if is_marked and grade.kind != "test" and grade.max_score:
            keys = [grade.key, *[f"{grade.notebook}/{OTHER_CODE}"] * (grade.kind == "task")]
            text = "\n\n".join(work.get(key, NOTHING).source for key in keys).strip()
            marker = history.mark(grade, standing.comments.get(grade.key, "")).by
            yield MarkedAnswer(standing.student, grade, text, marker)
