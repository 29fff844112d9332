"""What one running desk keeps between requests, so that a keystroke reads little."""

from threading import Lock, Timer

from tornado.web import HTTPError

from autograder.desk.dealing import Dealer
from autograder.desk.questions import Question, load_questions
from autograder.store.course import Course
from autograder.store.lateness import store_penalties
from autograder.store.outline import Outline
from autograder.store.standing import Standing
from autograder.store.standings import load_standings

PAGE_LOAD_SECONDS = 0.5


class Desk:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._questions: dict[str, tuple[str, dict[str, Question]]] = {}
        self._dealers: dict[tuple[str, str], Dealer] = {}
        self._lock, self._loading = Lock(), Lock()

    def questions(self, assignment: str) -> dict[str, Question]:
        self.course.require(assignment)
        digest = Outline(self.course, assignment).digest
        with self._lock:
            if self._questions.get(assignment, [None])[0] != digest:
                self._questions[assignment] = digest, load_questions(self.course, assignment)
            return self._questions[assignment][1]

    def close(self) -> None:
        """A save renews the penalties that are stored. A date set meanwhile may call for more."""
        for assignment in self._questions:
            store_penalties(self.course, assignment)

    def dealer(self, assignment: str, key: str, *, afresh: bool = False) -> Dealer:
        """Loading a page reads the class afresh, and the keys pressed on it use that reading."""
        if afresh or (assignment, key) not in self._dealers:
            if not (question := self.questions(assignment).get(key)):
                raise HTTPError(404, "%s has no question %s.", assignment, key)
            standings = load_standings(self.course, assignment)
            self._load(assignment, question, standings)
        return self._dealers[assignment, key]

    def prepare(self, assignment: str, question: Question, standings: list[Standing]) -> None:
        """Read and order a question's answers while the marker is still looking at Home."""
        if (assignment, question.key) not in self._dealers:
            timer = Timer(PAGE_LOAD_SECONDS, self._load, [assignment, question, standings, True])
            timer.daemon = True
            timer.start()

    def _load(
        self,
        assignment: str,
        question: Question,
        standings: list[Standing],
        if_absent: bool = False,
    ) -> None:
        with self._loading:
            earlier = self._dealers.get(key := (assignment, question.key))
            if not (earlier and if_absent):
                self._dealers[key] = Dealer(self.course, assignment, question, standings, earlier)
