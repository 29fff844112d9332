"""A rubric: how it is written in a master, what its ticks are worth, and what a student reads."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from autograder.base.files import digest_of
from autograder.base.wording import counted

_HEADING = re.compile(r"[#*_\s]*rubric[*_\s]*:?[*_\s]*", re.IGNORECASE)
_ITEM = re.compile(
    r"[-*+]\s*\(\s*([-+−–]?)\s*(\d*[.,]?\d+)\s*(?:(?:point|mark|pt)s?)?\s*\)\s*(\S.*)", re.I
)
# A bar in a formula or in code belongs to it.
_BEFORE_THE_BAR = re.compile(r"((?>\$[^$\s][^$]*(?<!\s)\$|`[^`]*`|.)*?) \| (.*)")
_COMMENT_SIGN = re.compile(r"^\s*(?:#+|%+|//) ?")


@dataclass(frozen=True)
class Item:
    id: str
    points: float
    text: str
    advice: str = ""
    """For a student who missed the item or, if it is a deduction, who got it."""


Rubric = Sequence[Item]


def split_rubric(source: str, *, is_code: bool = False) -> tuple[str, list[Item]]:
    """Return a cell's text without its rubric, and the rubric's items."""
    rest: list[str] = []
    written: list[str] = []
    heading, is_inside = None, False
    for line in source.split("\n"):
        bare = _COMMENT_SIGN.sub("", line) if is_code else line
        is_prose = not is_code or bare != line
        if is_prose and _HEADING.fullmatch(bare):
            heading, is_inside = len(rest), True
            rest.append(line)
        elif is_inside and is_prose and _ITEM.fullmatch(bare.strip()):
            written.append(bare.strip())
            if heading is not None:  # Over anything else, the heading is part of the text.
                del rest[heading:]
                heading = None
        elif is_inside and is_prose and written and bare[:1].isspace() and bare.strip():
            written[-1] += f" {bare.strip()}"
        else:
            is_inside = is_inside and not bare.strip()
            rest.append(line)
    return "\n".join(rest), [_item(place, line) for place, line in enumerate(written)]


def _item(place: int, line: str) -> Item:
    sign, number, words = _ITEM.findall(line)[0]
    text, advice = parts.groups() if (parts := _BEFORE_THE_BAR.fullmatch(words)) else (words, "")
    points = float(number.replace(",", ".")) * (1 if sign in ("", "+") else -1)
    return Item(digest_of([place, text])[:8], points, text.strip(), advice.strip())


def starting_points(rubric: Rubric, max_score: float) -> float:
    """A rubric that only takes points away starts from full marks."""
    only_deducts = min((i.points for i in rubric), default=0) < 0 >= max(i.points for i in rubric)
    return max_score if only_deducts else 0.0


def points_for(rubric: Rubric, ticks: Collection[str], max_score: float) -> float:
    ticked = sum(item.points for item in rubric if item.id in ticks)
    return round(min(max(starting_points(rubric, max_score) + ticked, 0.0), max_score), 6)


def told(rubric: Rubric, ticks: Collection[str]) -> str:
    """The items that an answer earned and missed, in Markdown."""
    lines = []
    for item in rubric:
        worth, is_ticked = counted(abs(item.points), "point"), item.id in ticks
        advised = f"{item.text} — {item.advice}" if item.advice else item.text
        if item.points > 0 and is_ticked:
            lines.append(f"- ✓ **Earned {worth}:** {item.text}")
        elif item.points > 0:
            lines.append(f"- ✗ **Missed {worth}:** {advised}")
        elif is_ticked:
            lines.append(f"- ✗ **Lost {worth}:** {advised}" if item.points else f"- {advised}")
    return "\n".join(lines)


def in_place_of(old: Rubric, new: Rubric) -> list[Item]:
    """Give each new item the id of the old one with its text, or else of the one in its place."""
    by_text = {item.text: item.id for item in old}
    ids = [by_text.pop(item.text, None) for item in new]
    reworded = {place: item.id for place, item in enumerate(old) if item.id not in ids}
    return [
        replace(item, id=ids[place] or reworded.get(place, item.id))
        for place, item in enumerate(new)
    ]
