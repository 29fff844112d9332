"""The page on which one question is marked, and the requests that its script makes."""

from collections import Counter
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, TypeVar

import msgspec
from tornado.web import HTTPError

from autograder.base.wording import counted, points
from autograder.desk.dealing import Dealer, Hand, Pile, View, handle_of
from autograder.desk.handler import Handler
from autograder.desk.showing import address, picture_folders, render, shown
from autograder.notebook.rubric import Rubric, starting_points
from autograder.store.claims import Claim, claiming
from autograder.store.history import Mark, now
from autograder.store.marks import (
    MAX_COMMENT_CHARACTERS,
    Conflict,
    Edit,
    Refused,
    most_extra,
    save_marks,
)
from autograder.store.opinions import Request, ask_for_opinion, close_requests
from autograder.store.rubrics import KeptRubric, read_rubric

T = TypeVar("T")
MOST_NAMES = 30
MOST_COMMENTS = 2_000


class QuestionHandler(Handler):
    def dealer(self, *, afresh: bool = False) -> Dealer:
        return self.desk.dealer(self.assignment, self.get_query_argument("cell"), afresh=afresh)

    def body(self, kind: type[T]) -> T:
        return msgspec.json.decode(self.request.body, type=kind)

    def rubric(self) -> KeptRubric:
        question = self.dealer().question
        return read_rubric(self.course, self.assignment, question.key, question.rubric)

    def rubric_panel(self) -> dict[str, Any]:
        question, rubric = self.dealer().question, self.rubric()
        is_behind = rubric.masters != question.rubric
        return {
            "html": render("rubric", items=rubric.items, is_behind=is_behind),
            "items": rubric.items,
            "start": starting_points(rubric.items, question.max_score),
        }


class QuestionPage(QuestionHandler):
    def show(self) -> str:
        dealer = self.dealer(afresh=True)
        question, view = dealer.question, dealer.view()
        asked = self.get_query_argument("answer", "")
        first = [student for student in dealer.answers if handle_of(student) == asked]
        if asked and not first:
            raise HTTPError(404, "This work has no marks now. Home says what it needs.")
        questions = list(self.desk.questions(self.assignment).values())
        folders = [self.course.folder("source", self.assignment)]
        settings = {
            "kind": question.kind,
            "most": question.max_score,
            "mostExtra": most_extra(question.max_score, sum(q.max_score for q in questions)),
            "first": first,
            "comments": _comments(view),
            "rubric": self.rubric_panel(),
        }
        return self.page(
            "question",
            question=question,
            prompt=shown(question.prompt, question.metadata, folders),
            model=shown(question.model, question.metadata, folders),
            following=[q for q in questions[questions.index(question) + 1 :] if q.kind != "test"],
            longest=MAX_COMMENT_CHARACTERS,
            settings=msgspec.to_builtins(settings),
        )


class AnswerList(QuestionHandler):
    def show(self) -> str:
        dealer, item = self.dealer(afresh=True), self.get_query_argument("item", "")
        view = dealer.view()
        marks = {s: view.column.mark(s) for s in dealer.order if s in view.column.rows}
        return self.page(
            "answers",
            question=dealer.question,
            view=view,
            marks={s: m for s, m in marks.items() if not item or item in (m.entry.ticks or ())},
            items=self.rubric().items,
            uses=Counter(tick for mark in marks.values() for tick in mark.entry.ticks or ()),
            chosen=item,
        )


@dataclass(frozen=True)
class Opening:
    hand: Hand
    students: list[str] = field(default_factory=list)
    """With none, the next answer that is free."""
    is_widened: bool = False
    """The first student's answer comes with all that match it."""


class OpenAnswer(QuestionHandler):
    def act(self) -> dict[str, Any]:
        dealer, opening = self.dealer(), self.body(Opening)
        if not set(opening.students) <= dealer.answers.keys():
            raise Refused("This work has no marks now. Home says what it needs.")
        among = dealer.answers.keys() if opening.is_widened else set(opening.students)
        pile, view = (
            dealer.fetch(self.marker, opening.hand, opening.students[0], among)
            if opening.students
            else dealer.deal(self.marker, opening.hand)
        )
        left = view.waiting - set(opening.hand.holding)
        progress = {
            "total": len(dealer.answers),
            "waiting": sorted(view.waiting),
            "elsewhere": len(left & view.elsewhere.keys()),
            "asked": len(left & view.requests.keys()),
        }
        card = pile and self._card(pile, view)
        return {"card": card, "progress": progress, "rubric": self.rubric_panel()}

    def _card(self, pile: Pile, view: View) -> dict[str, Any]:
        question, first = view.dealer.question, pile.answers[0]
        folders = picture_folders(self.course, self.assignment, first.student)
        standings = [view.dealer.standings[a.student] for a in pile.answers[:MOST_NAMES]]
        html = render(
            "card",
            assignment=self.assignment,
            question=question,
            pile=pile,
            own=shown(pile.excerpt.own, question.metadata, folders),
            outputs=shown(pile.excerpt.outputs, question.metadata, folders),
            standings=standings,
            doubts=[standings[0].told(note) for note in view.doubts(first.student)],
            verdict=first.record.verdicts.get(question.key),
            changes=view.column.history(first.student).leading_to(question.key, pile.mark),
        )
        return {
            "html": html,
            "versions": [[answer.student, answer.version] for answer in pile.answers],
            "entry": pile.mark.entry,
            "isLapsed": pile.is_lapsed,
            "isWaiting": pile.is_waiting,
            "isScored": pile.grade.auto is not None,
            "label": shorten(first.text[:200], 60, placeholder="…"),
            "address": address(
                "question",
                assignment=self.assignment,
                cell=question.key,
                answer=handle_of(first.student),
            ),
        }


class HoldAnswers(QuestionHandler):
    def act(self) -> dict[str, Any]:
        hand = self.body(Hand)
        claim = Claim(self.marker, self.get_query_argument("cell"), hand.holding)
        with claiming(self.course, self.assignment, hand.tab, claim):
            return {}


@dataclass(frozen=True)
class Saving:
    edits: list[Edit]
    asking: str | None = None
    """A note for a second marker, in place of a mark."""
    is_withdrawn: bool = False


class SaveMarks(QuestionHandler):
    def act(self) -> dict[str, Any]:
        saving, key = self.body(Saving), self.get_query_argument("cell")
        if saving.asking is not None:
            about = (self.course, self.assignment, key, [edit.student for edit in saving.edits])
            if saving.is_withdrawn:
                close_requests(*about)
            else:
                ask_for_opinion(*about, Request(self.marker, now(), saving.asking))
            return {"conflicts": []}
        masters: Rubric = self.dealer().question.rubric
        conflicts = save_marks(
            self.course, self.assignment, key, saving.edits, self.marker, masters
        )
        return {
            "conflicts": [
                {"edit": each.edit, "insisting": each.insisting, "words": _words(each)}
                for each in conflicts
            ]
        }


def _words(conflict: Conflict) -> str:
    if conflict.cause == "answer":
        return "The work was graded again, or is held, since you opened it."
    if conflict.cause == "rubric":
        return "An item that you ticked has left the rubric."
    return f"{conflict.theirs.by or 'Someone'} changed it meanwhile to {_said(conflict.theirs)}"


def _said(mark: Mark) -> str:
    words = "no mark" if mark.points is None else counted(mark.points, "point")
    words += f" and {points(mark.entry.extra)} extra" if mark.entry.extra else ""
    return f"{words}, with the comment “{mark.entry.text}”" if mark.entry.text else f"{words}."


def _comments(view: View) -> list[str]:
    """Each line that markers have typed on this question, the commonest first."""
    rows = view.column.rows
    texts = (
        view.column.mark(s).entry.text for s, r in rows.items() if r.comment or r.grade.is_marked
    )
    lines = Counter(line.strip() for text in texts for line in text.split("\n") if line.strip())
    return [line for line, _ in lines.most_common(MOST_COMMENTS)]
