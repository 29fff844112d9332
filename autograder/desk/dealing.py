"""Hands out a question's answers: alike ones in turn, identical ones as one, each to one tab."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.base.files import digest_of
from autograder.desk.answers import Answer, Excerpt, load_answers, markable, read_answer
from autograder.desk.libraries import load_libraries
from autograder.desk.questions import Question
from autograder.notes import Note
from autograder.store.claims import Claim, claiming
from autograder.store.column import Column, read_column
from autograder.store.course import Course
from autograder.store.history import Mark
from autograder.store.lapses import lapse_of
from autograder.store.opinions import Request, read_requests
from autograder.store.standing import Grade, Standing

FEWEST_TO_LOOK_AHEAD = 5
"""With fewer answers free, a tab that took one in advance could leave a marker idle."""


@dataclass(frozen=True)
class Pile:
    """Answers that are marked as one. What is shown is the first."""

    answers: list[Answer]
    excerpt: Excerpt
    grade: Grade
    mark: Mark
    is_lapsed: bool
    """The mark was given for an earlier answer."""
    request: Request | None
    is_waiting: bool
    open_with: str
    """Another marker who has it open."""
    left_out: int
    """How many more could be in the pile."""


@dataclass(frozen=True)
class Hand:
    """What a tab says when it asks for an answer."""

    tab: str
    holding: list[str] = field(default_factory=list)
    """The students whose answers it has open, or has marked and not yet saved."""
    skipped: list[str] = field(default_factory=list)
    after: str = ""
    is_ahead: bool = False
    is_alone: bool = False
    """Identical answers are to come one by one."""


def handle_of(student: str) -> str:
    """Stands for a student in an address, where their id would show."""
    return digest_of(student)[:12]


def open_requests(
    course: Course, assignment: str, work: Mapping[str, Standing]
) -> dict[str, dict[str, Request]]:
    """The requests for a second opinion, but for those on marks that were let stand."""
    return {
        key: {
            student: request
            for student, request in asked.items()
            if student in work
            and (key, request.when) not in ((n.cell, n.about) for n in work[student].accepted)
        }
        for key, asked in read_requests(course, assignment).items()
    }


class Dealer:
    def __init__(
        self,
        course: Course,
        assignment: str,
        question: Question,
        standings: Sequence[Standing],
        earlier: "Dealer | None" = None,
    ) -> None:
        self.course, self.assignment, self.question = course, assignment, question
        self.standings = {standing.student: standing for standing in markable(standings)}
        known: dict[str, Answer] = (
            earlier.answers if earlier and earlier.question is question else {}
        )
        answers = load_answers(course, assignment, question, standings, known)
        # Ids follow the alphabet or the register, and handles follow nothing.
        answers.sort(key=lambda answer: handle_of(answer.student))
        self.answers: dict[str, Answer] = {answer.student: answer for answer in answers}
        self.order: list[str] = (
            earlier.order if earlier and self.answers == known else self._order()
        )

    def _order(self) -> list[str]:
        load_libraries()
        from autograder.desk.similarity import alike_together

        alike: dict[str, list[Answer]] = {}
        for answer in self.answers.values():
            alike.setdefault(answer.identity, []).append(answer)
        piles = sorted(alike.values(), key=len, reverse=True)
        if self.question.kind != "test":
            piles = [piles[place] for place in alike_together([pile[0].text for pile in piles])]
        return [answer.student for pile in piles for answer in pile]

    def view(self) -> "View":
        column = read_column(self.course, self.assignment, self.question.key)
        requests = open_requests(self.course, self.assignment, self.standings)
        return View(self, column, requests.get(self.question.key, {}))

    def deal(self, marker: str, hand: Hand) -> tuple[Pile | None, "View"]:
        claim, order = Claim(marker, self.question.key, list(hand.holding)), self.order
        with claiming(self.course, self.assignment, hand.tab, claim) as elsewhere:
            view = self.view()  # Under the lock: a tab gives an answer up only once it is saved.
            view.elsewhere = elsewhere
            if hand.after in self.answers:
                start = order.index(hand.after)
            else:  # Markers begin far apart, so that each gets a run of alike answers.
                start = random.randrange(len(order)) if elsewhere and order else 0
            taken = {*elsewhere, *hand.holding, *hand.skipped}
            free = [s for s in order[start:] + order[:start] if s not in taken]
            free = [student for student in free if view.is_for(marker, student)]
            if not free or (hand.is_ahead and len(free) < FEWEST_TO_LOOK_AHEAD):
                return None, view
            pile = view.pile(free[0], [] if hand.is_alone else set(free))
            claim.students += [answer.student for answer in pile.answers]
        return pile, view

    def fetch(
        self, marker: str, hand: Hand, student: str, among: Collection[str]
    ) -> tuple[Pile, "View"]:
        """Open a student's answer, marked or not, with those `among` others that match it."""
        claim = Claim(marker, self.question.key, list(hand.holding))
        with claiming(self.course, self.assignment, hand.tab, claim) as elsewhere:
            view = self.view()
            view.elsewhere = elsewhere
            pile = view.pile(student, among)
            claim.students += [answer.student for answer in pile.answers]
        return pile, view


@dataclass
class View:
    """The question's marks at one moment."""

    dealer: Dealer
    column: Column
    requests: dict[str, Request]
    elsewhere: dict[str, str] = field(default_factory=dict)

    @cached_property
    def waiting(self) -> set[str]:
        students = self.dealer.answers.keys() & self.column.rows.keys()
        return {student for student in students if self._is_waiting(student)}

    def is_for(self, marker: str, student: str) -> bool:
        """A second opinion comes from someone else. Any test that lost points may be overridden."""
        if not self.dealer.answers[student].version:  # A regrade has held it since.
            return False
        if request := self.requests.get(student):
            return request.by != marker and student in self.waiting
        return student in self.waiting or student in self.failed

    @cached_property
    def failed(self) -> set[str]:
        grades = {s: row.grade for s, row in self.column.rows.items() if s in self.dealer.answers}
        return {
            student
            for student, grade in grades.items()
            if grade.kind == "test" and not grade.is_marked and grade.auto != grade.max_score
        }

    def doubts(self, student: str) -> Iterator[Note]:
        """Those that a mark on this cell would help to settle, or that are about the mark."""
        key, grade = self.column.key, self.column.rows[student].grade
        standing = self.dealer.standings[student]
        then = next(
            (g.manual, g.extra, g.needs_manual_grade) for g in standing.grades if g.key == key
        )
        is_as_loaded = then == (grade.manual, grade.extra, grade.needs_manual_grade)
        for note in standing.weighing("doubt"):
            if note.kind == "second_opinion":  # `requests` is newer.
                continue
            if key in note.stakes and (
                grade.manual is None if note.waits_for_marks else is_as_loaded
            ):
                yield note

    def lapse(self, student: str) -> Note | None:
        note = lapse_of(self.column.rows[student].grade, self.dealer.answers[student].record)
        return note if note and note not in self.dealer.standings[student].accepted else None

    def pile(self, student: str, among: Collection[str]) -> Pile:
        dealer = self.dealer
        # A regrade may have replaced it. The others keep their versions, so a save checks them.
        answer, excerpt = read_answer(dealer.course, dealer.assignment, dealer.question, student)
        dealer.answers[student] = answer
        state = self._state(student)
        alike = [
            other
            for other in dealer.answers.values()
            if other.identity == answer.identity
            and other.student not in (student, *self.elsewhere)
            and self._state(other.student) == state
        ]
        others = [other for other in alike if other.student in among]
        lapse = self.lapse(student)
        return Pile(
            [answer, *others],
            excerpt,
            self.column.rows[student].grade,
            self.column.mark(student),
            bool(lapse and lapse.kind == "answer_changed"),
            self.requests.get(student),
            self._is_waiting(student),
            self.elsewhere.get(student, ""),
            len(alike) - len(others),
        )

    def _state(self, student: str) -> object:
        doubts = [note.kind for note in self.doubts(student)]
        auto = self.column.rows[student].grade.auto
        return self.column.mark(student).entry, auto, self.requests.get(student), doubts

    def _is_waiting(self, student: str) -> bool:
        return (
            self.column.rows[student].grade.score is None
            or student in self.requests
            or self.lapse(student) is not None
            or any(self.doubts(student))
        )
