"""Finds a stray copy of a master, which would otherwise be graded as a notebook of its own."""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from autograder.base.errors import CourseError
from autograder.notebook.masters import Master

ALIKE = 0.75
"""The share of their questions' and tests' lines that two copies have in common."""


def refuse_copies(masters: Sequence[Master], released: Collection[str]) -> None:
    """Twins that were both released are meant, unless one is named as a copy of the other."""
    for one, other in combinations(sorted(masters, key=lambda m: m.name not in released), 2):
        first, second = sorted((one.name, other.name), key=len)
        names, their_names = ({c.name for c in m.cells if c.points} for m in (one, other))
        is_named_so = first in second and not second.replace(first, "", 1).isalnum()
        is_alike = SequenceMatcher(None, _lines(one), _lines(other), False).ratio() >= ALIKE
        if is_named_so:
            is_copy = bool(names) and names == their_names and other.name not in released
            is_copy |= is_alike and bool(names & their_names)
        else:
            first, second = one.name, other.name
            is_copy = is_alike and bool(names & their_names) and other.name not in released
        if is_copy:
            raise CourseError(
                f"{second}.ipynb looks like a copy of {first}.ipynb, and every student would lose "
                "its points. Move it out of the assignment's source folder."
            )


def _lines(master: Master) -> list[str]:
    lines = (line.strip() for cell in master.cells for line in cell.solution.split("\n"))
    return [line for line in lines if line and "BEGIN " not in line and "END " not in line]
