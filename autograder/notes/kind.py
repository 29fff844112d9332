"""A kind of note: how much it weighs, and the words for it."""

from dataclasses import dataclass
from typing import Literal

Weight = Literal["repair", "flag", "doubt", "hold"]
"""A repair needs nobody. A flag is listed beside a sure score. A doubt keeps a score provisional
until a person settles it. A hold means that there is no score."""


@dataclass(frozen=True)
class Kind:
    weight: Weight
    text: str
    """A sentence, in which `{cell}` and `{detail}` stand for the note's own."""
    cause: str = ""
    """The heading under which doubts of this kind are listed."""
    way_out: str = ""
    """What a person can do besides accepting the score. It may use `{assignment}`, `{student}`."""
    unstaked: Weight | None = None
    """The weight when no points are at stake, if that differs."""
    is_about_a_mark: bool = False
    """Other doubts are settled by a manual mark on each cell at stake. This one is not."""
    is_shared: bool = False
    """The doubt is about the assignment, and one decision settles it for the class."""
