"""Changes a rubric from the marking page, after saying what that would do to the marks."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from autograder.base.wording import counted, points
from autograder.desk.handler import read_number
from autograder.desk.marking import QuestionHandler
from autograder.desk.showing import render
from autograder.notebook.rubric import Item, Rubric, in_place_of, starting_points
from autograder.store.history import now
from autograder.store.marks import MAX_COMMENT_CHARACTERS, Refused
from autograder.store.opinions import Request, ask_for_opinion
from autograder.store.remarking import Remark, change_rubric, preview_rubric
from autograder.store.rubrics import KeptRubric

MOST_ITEMS = 30


@dataclass(frozen=True)
class TypedItem:
    id: str
    """Empty for a new item."""
    points: str
    text: str
    advice: str


@dataclass(frozen=True)
class Revision:
    seen: list[Item]
    items: list[TypedItem]
    is_confirmed: bool = False
    looks_again: bool = False
    """The answers that were marked before a new item go back to the markers."""


class ChangeRubric(QuestionHandler):
    def show(self) -> str:
        """The editor's rows, which may hold the master's rubric in place of the desk's."""
        items = seen = self.rubric().items
        if self.get_query_argument("from", "") == "master":
            items = in_place_of(items, self.dealer().question.rubric)
        return render("rubric_rows", items=items, seen=list(map(asdict, seen)))

    def act(self) -> dict[str, Any]:
        question, revision = self.dealer().question, self.body(Revision)
        where = (self.course, self.assignment, question.key)
        if question.kind == "test":
            raise Refused("A test has no rubric.")
        items = _items(revision.items, question.max_score)
        added = [item for item in items if item.id not in {old.id for old in revision.seen}]
        if not revision.is_confirmed:
            remarks = preview_rubric(*where, items)
            effects = _effects(revision.seen, items, remarks, question.max_score)
            return {"effects": effects, "earlier": len(remarks) if added else 0}
        new = KeptRubric(items, question.rubric)
        remarks = change_rubric(*where, revision.seen, new, self.marker)
        if added and revision.looks_again:
            note = f"This was marked before the rubric had “{added[0].text}”"
            ask_for_opinion(*where, [each.student for each in remarks], Request("", now(), note))
        return {"rubric": self.rubric_panel()}


def _items(rows: Sequence[TypedItem], most: float) -> list[Item]:
    rows = [row for row in rows if f"{row.points}{row.text}{row.advice}".strip()]
    if len(rows) > MOST_ITEMS or any(len(r.text + r.advice) > MAX_COMMENT_CHARACTERS for r in rows):
        raise Refused(
            f"A rubric has at most {MOST_ITEMS} items, of {MAX_COMMENT_CHARACTERS:,} characters."
        )
    items = []
    for row in rows:
        if not row.text.strip():
            raise Refused("Each item needs its words.")
        if abs(worth := read_number(row.points)) > most:
            raise Refused(f"An item here is worth from −{points(most)} to {points(most)}.")
        text, advice = (" ".join(words.split()) for words in (row.text, row.advice))
        items.append(Item(row.id or secrets.token_hex(4), worth, text, advice))
    return items


def _effects(old: Rubric, new: Rubric, remarks: Sequence[Remark], most: float) -> list[str]:
    def having(item: Item) -> str:
        count = sum(item.id in (remark.before.entry.ticks or ()) for remark in remarks)
        return f"{counted(count, 'answer')} {'has' if count == 1 else 'have'} it."

    before, after = ({item.id: item for item in rubric} for rubric in (old, new))
    lines = [f"“{item.text}” is removed. {having(item)}" for item in old if item.id not in after]
    for item in new:
        if item.id not in before:
            lines.append(f"“{item.text}” is new.")
        elif item != before[item.id]:
            lines.append(f"“{before[item.id].text}” changes. {having(item)}")
    moves = [(r.after.points or 0) - (r.before.points or 0) for r in remarks]
    rises, falls = sum(move > 0 for move in moves), sum(move < 0 for move in moves)
    reworded = sum(remark.after.comment != remark.before.comment for remark in remarks)
    lines.append(
        f"{counted(rises, 'mark')} will rise and {falls} will fall. "
        f"The feedback on {counted(reworded, 'answer')} will change."
    )
    best = starting_points(new, most) + sum(max(item.points, 0) for item in new)
    if new and not math.isclose(best, most):
        lines.append(f"The items give up to {points(best)}, and the question has {points(most)}.")
    return lines
