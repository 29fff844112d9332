"""Finds work that shares text which the rest of the class does not have."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from autograder.desk.audit import evidence
from autograder.desk.audit.phrases import Channel, phrases_in

MODEL = ""
"""Stands for the model answers among the students' ids."""
Clues = frozenset[tuple[Channel, str]]


class Text(NamedTuple):
    source: str
    is_code: bool


Work = Mapping[str, Text]
"""What one student wrote, by cell."""
NOTHING = Text("", False)


@dataclass(frozen=True)
class Likeness:
    students: list[str]
    """The most alike come first."""
    cells: list[str]
    strength: float
    """Of the closest pair. 1 is the least that is listed."""
    has_model: bool
    """The model answers are among the work that is alike."""


class Comparison:
    def __init__(self, works: Mapping[str, Work], model: Work, handed_out: Sequence[Text]) -> None:
        self.works = {**works, MODEL: model}
        given = {phrase[:2] for text in handed_out for phrase in phrases_in(*text)}
        self._own = cache(lambda text: frozenset(p[:2] for p in phrases_in(*text)) - given)
        whole = {
            name: frozenset().union(*map(self._own, work.values()))
            for name, work in self.works.items()
        }
        self._holders = Counter(phrase for phrases in whole.values() for phrase in phrases)
        # What most of the class has is the usual answer, unless it is in the model's own words.
        usual = {p for p, count in self._holders.items() if count > max(3, len(whole) / 2)}
        usual -= {phrase for phrase in whole[MODEL] if phrase[0] in ("prose", "comments")}
        self._clues: dict[str, Clues] = {name: phrases - usual for name, phrases in whole.items()}

    @cached_property
    def likenesses(self) -> list[Likeness]:
        """Gather the pairs that pass a bar into groups, the strongest first."""
        strength = reduce(np.maximum, self._evidence())
        np.fill_diagonal(strength, 0)
        _, labels = connected_components(strength >= 1, directed=False)
        everyone, found = np.array(list(self.works)), []
        for label in np.flatnonzero(np.bincount(labels) > 1):
            closest = strength[labels == label].max(axis=1)
            names = everyone[labels == label][np.argsort(-closest, kind="stable")].tolist()
            students = [name for name in names if name != MODEL]
            cells = self.cells_in_common(names)
            found.append(Likeness(students, cells, float(closest.max()), MODEL in names))
        return sorted(found, key=lambda likeness: -likeness.strength)

    def shared_spans(self, name: str, cell: str, other: str) -> list[tuple[int, int]]:
        """Where, in one's cell, the text is that the other has too and most of the class lacks."""
        phrases = phrases_in(*self.works[name].get(cell, NOTHING))
        spans: list[tuple[int, int]] = []
        for start, end in sorted(p[2:] for p in phrases if p[:2] in self._clues[other]):
            if spans and start <= spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return spans

    def _evidence(self) -> Iterator[evidence.Matrix]:
        clues = list(self._clues.values())
        yield evidence.same_comments([_only(own, "comments") for own in clues])
        yield evidence.same_oddities([_only(own, "code", "names") for own in clues])
        wordings = [
            frozenset(" ".join(text.source.split()) for text in work.values())
            for work in self.works.values()
        ]
        yield evidence.same_to_the_letter(wordings, clues)
        code, squares = [], np.zeros((len(clues), len(clues)), np.float32)
        for cell in sorted({cell for work in self.works.values() for cell in work}):
            texts = [work.get(cell, NOTHING) for work in self.works.values()]
            code.append([_only(self._own(text), "code") for text in texts])
            prose = [
                _only(self._own(t) & own, "prose") for t, own in zip(texts, clues, strict=True)
            ]
            squares += evidence.same_sentences(prose, [text.source for text in texts]) ** 2
        yield np.sqrt(squares)
        yield evidence.same_choices(code, len(clues))

    def cells_in_common(self, names: Sequence[str]) -> list[str]:
        """The cells that hold a fair part of what these have in common, the greatest first."""
        within = Counter(phrase for name in names for phrase in self._clues[name])
        weights: dict[str, float] = {}
        for name in names:
            for cell, text in self.works[name].items():
                shares = (within[p] / self._holders[p] for p in self._own(text) if within[p] > 1)
                weights[cell] = weights.get(cell, 0) + sum(shares)
        ranked = sorted(weights, key=lambda cell: -weights[cell])
        return [cell for cell in ranked if weights[cell] >= weights[ranked[0]] / 10]


def _only(phrases: Clues, *channels: Channel) -> Clues:
    return frozenset(phrase for phrase in phrases if phrase[0] in channels)
