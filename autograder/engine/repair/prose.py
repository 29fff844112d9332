"""Looks for prose that could be the answer to a written question whose own cell is blank."""

import ast
import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from autograder.engine.repair.matching import Matching
from autograder.engine.repair.reading import StudentCell
from autograder.notebook import syntax
from autograder.notebook.masters import MasterCell

WORD = re.compile(r"\w+")
# Five words running, or as much in a script that has no spaces.
SENTENCE = re.compile(r"(?<!\S)([\w'\u2019,.;:-]+ +){4}\w|[\u2e80-\ud7ff]{8}")
NOTE_TO_SELF = re.compile(
    r"^\W*(to ?do|fixme|note to self|(skip(ped)?|done|later|idk|ok|check|hard|help|review)\W*$)"
    r"|\?$",
    re.IGNORECASE,
)
MARK = re.compile(r"(?<!!)\[[^\]]{0,20}\]|\([^)]{0,12}\)")
COMMENT = re.compile(r"^#+(.*)", re.MULTILINE)


class StrayProse:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._owners = {cell: own for own, cell in matching.found.items()}
        cells = matching.master.cells
        given = (own.solution if own.role == "plain" else own.released for own in cells)
        self._prompts = {line.strip("# ") for text in given for line in text.split("\n")}

    def where(self, own: MasterCell) -> str:
        """Name a cell that could hold the answer: any prose beside it, or a sentence nearby."""
        matching = self._matching
        beside = matching.free_cells_around(own, lambda other: True)
        if (place := matching.position.get(matching.found.get(own))) is not None:  # type: ignore[arg-type]
            beside += matching.cells[max(place - 1, 0) : place + 2]
        for cell in beside:
            is_attempt = own.cell_type == cell.cell_type == "code" and self._added_code(cell)
            if is_attempt or WORD.search(self._prose(cell)):
                return "a cell beside it"
        for index in self._within_reach(own):
            if SENTENCE.search(self._prose(matching.cells[index])):
                return f"cell {index + 1}"
        return ""

    def _within_reach(self, own: MasterCell) -> list[int]:
        """The question's own cells, and those above or below all questions."""
        matching, order = self._matching, self._matching.master.cells.index
        places = {other: matching.position[cell] for other, cell in matching.found.items()}
        answers = [other for other in places if other.is_answer]
        before = max((places[o] for o in answers if order(o) < order(own)), default=-1)
        after = min(
            (places[o] for o in answers if order(o) > order(own)), default=len(matching.cells)
        )
        # Above the first marked cell is a header, which the release may have added.
        start = min((place for other, place in places.items() if other.name), default=0)
        first, last = (
            min(map(places.__getitem__, answers), default=0),
            max(places.values(), default=0),
        )
        others = {
            places[o] + step
            for o in answers
            if o.role == "written" and o is not own
            for step in (-1, 1)
        }
        return [
            index
            for index in range(start, len(matching.cells))
            if index > last or (index not in others and (before < index < after or index < first))
        ]

    def _prose(self, cell: StudentCell) -> str:
        lines = self._added_lines(cell)
        if cell.cell_type == "code":
            if self._added_code(cell):  # Its comments and strings are about the code.
                return ""
            if syntax.parse(text := "\n".join(lines)).body or COMMENT.search(text):
                comments = " ".join(filter(_is_meant, COMMENT.findall(text)))
                said = [text for node in syntax.parse(text).body if (text := _said_by(node))]
                return "\n".join([*said, comments] if SENTENCE.search(comments) else said)
        texts = (line for line in lines if _is_meant(line) and not _is_heading(line))
        return "\n".join(map(self._without_prompt, texts))

    def _added_code(self, cell: StudentCell) -> bool:
        body = syntax.parse("\n".join(self._added_lines(cell))).body
        return any(not _said_by(statement) for statement in body)

    def _added_lines(self, cell: StudentCell) -> list[str]:
        own = self._owners.get(cell)
        if cell in self._matching.surplus or (own and own.is_answer) or cell.is_as_released:
            return []
        if own and _is_older_wording(cell.source, own.released):
            return []
        lines = cell.source.split("\n")
        return [line for line in lines if line.strip() and line.strip("# \t") not in self._prompts]

    def _without_prompt(self, line: str) -> str:
        """Of a line that is mostly the question's own, keep the words typed into it."""
        words = WORD.findall(MARK.sub(" ", line))
        given = {
            i + step
            for i, pair in enumerate(pairwise(words))
            if pair in self._pairs
            for step in (0, 1)
        }
        if 2 * len(given) < len(words) or not given:
            return line if words else ""
        typed = " ".join(word for index, word in enumerate(words) if index not in given)
        return typed if _is_meant(typed) and re.search(r"[^\W\d]{3}", typed) else ""

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        lines = (WORD.findall(MARK.sub(" ", line)) for line in self._prompts)
        return {pair for words in lines for pair in pairwise(words)}


def _is_older_wording(theirs: str, ours: str) -> bool:
    """Whether a prompt differs as the instructor's rewording would: alike, and hardly longer."""
    old, new = Counter(WORD.findall(theirs)), Counter(WORD.findall(ours))
    has_same_heading = theirs.partition("\n")[0] == ours.partition("\n")[0] and "\n" in ours
    is_alike = has_same_heading or 2 * (old & new).total() > new.total()
    return is_alike and not new <= old and old.total() < new.total() + 5


def _is_meant(text: str) -> bool:
    return not NOTE_TO_SELF.search(text.strip())


def _is_heading(line: str) -> bool:
    return line.startswith("#") and not SENTENCE.search(line)


def _said_by(statement: ast.stmt) -> str:
    """The text of a statement that only prints, shows or names some words."""
    match statement:
        case ast.Expr(ast.Constant(str(text))) | ast.Expr(
            ast.Call(ast.Name("print"), [ast.Constant(str(text))])
        ):
            return text if _is_meant(text) else ""
        case ast.Assign(value=ast.Constant(str(text))) if SENTENCE.search(text):
            return text
    return ""
