"""Home: an assignment's progress, doubts and held work, and the way to any student."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

from autograder.desk.answers import markable
from autograder.desk.dealing import open_requests
from autograder.desk.handler import Handler
from autograder.desk.questions import Question
from autograder.desk.showing import address
from autograder.store import doubts
from autograder.store.marks import Refused
from autograder.store.opinions import Request
from autograder.store.standing import Grade, Standing, Status
from autograder.store.standings import load_standings


@dataclass(frozen=True)
class Progress:
    """One question across the class."""

    question: Question
    grades: list[Grade]

    @property
    def scores(self) -> list[float]:
        return [grade.score for grade in self.grades if grade.score is not None]

    @property
    def left(self) -> int:
        return len(self.grades) - len(self.scores)

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def passed(self) -> int:
        return sum(score >= self.question.max_score for score in self.scores)


class Home(Handler):
    def show(self) -> str:
        if not self.get_query_argument("assignment", ""):
            handed_in = {name: self.course.submissions(name) for name in self.course.assignments()}
            return self.page("assignments", handed_in=handed_in)
        standings = load_standings(self.course, self.assignment)
        questions, work = self.desk.questions(self.assignment), markable(standings)
        progress = _progress(questions, work)
        statuses = {name: [s for s in standings if s.status == name] for name in get_args(Status)}
        page = self.page(
            "home",
            statuses={status: alike for status, alike in statuses.items() if alike},
            progress=progress,
            causes=doubts.open_doubts(standings),
            accepted=doubts.accepted_doubts(standings),
            held=_by_reason(statuses["held"]),
            requests=self._requests(questions, {standing.student: standing for standing in work}),
        )
        if first := next((row.question for row in progress if row.left), None):
            self.desk.prepare(self.assignment, first, standings)
        return page

    def _requests(
        self, questions: Mapping[str, Question], work: Mapping[str, Standing]
    ) -> dict[tuple[Question, Request], list[str]]:
        requests = defaultdict(list)
        for key, asked in open_requests(self.course, self.assignment, work).items():
            for student in sorted(asked) if key in questions else []:
                requests[questions[key], asked[student]].append(student)
        return requests

    def act(self) -> str:
        """Accept or reopen doubts: just those that the page showed, by their digests."""
        standings = load_standings(self.course, self.assignment)
        is_reopening = bool(self.get_body_argument("reopen", ""))
        causes = (doubts.accepted_doubts if is_reopening else doubts.open_doubts)(standings)
        shown = set(self.get_body_arguments("doubt"))
        chosen = [
            doubt
            for cause in causes
            for doubt in cause.doubts
            if f"{doubt.standing.student} {doubt.standing.digest_of(doubt.note)}" in shown
        ]
        if not chosen:
            raise Refused("That has been settled, or has changed, since the page was loaded.")
        if is_reopening:
            doubts.reopen(self.course, self.assignment, chosen)
        else:
            for_all = bool(self.get_body_argument("all", ""))
            doubts.accept(self.course, self.assignment, chosen, self.marker, for_all=for_all)
        if student := self.get_body_argument("back_to", ""):
            return address("student", assignment=self.assignment, id=student)
        return address("home", assignment=self.assignment)


def _progress(questions: Mapping[str, Question], work: list[Standing]) -> list[Progress]:
    grades = defaultdict(list)
    for grade in (grade for standing in work for grade in standing.grades):
        grades[grade.key].append(grade)
    return [Progress(question, grades[key]) for key, question in questions.items()]


def _by_reason(held: list[Standing]) -> dict[str, list[Standing]]:
    alike = defaultdict(list)
    for standing in held:
        note = standing.weighing("hold")[0]
        alike[note.cause or note.words(standing.titles)].append(standing)
    return alike


class Students(Handler):
    def show(self) -> str:
        words, status = (self.get_query_argument(name, "") for name in ("find", "status"))
        found = [
            standing
            for standing in load_standings(self.course, self.assignment)
            if status in ("", standing.status) and _matches(standing, words)
        ]
        return self.page("students", found=found, words=words, status=status)


def _matches(standing: Standing, words: str) -> bool:
    known = _folded(f"{standing.student} {standing.name} {standing.email}")
    return all(word in known for word in _folded(words).replace(",", " ").split())


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
