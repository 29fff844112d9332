"""Sets each mark beside the marks of similar answers.

The model is a Gaussian process, which is kernel ridge regression with error bars. It never
suggests a mark: it is wrong too often for that, and only good at ranking surprises.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from autograder.desk.similarity import similarities

Vector = NDArray[np.float64]
NOISE = 0.35
"""How much marks vary between answers that read the same, beside the similarity's own 1."""
LENGTH_WEIGHT, LEVEL_WEIGHT = 1.0, 4.0
USUAL_ERROR, IMAGINED_MARKS = 0.25, 10
"""A few marks cannot show how much marks vary, so these are counted with them."""
NEIGHBOURS = 3


@dataclass(frozen=True)
class Contrast:
    """How much more of the points one marker gives than the others, for like answers."""

    difference: float
    variance: float


class MarkModel:
    def __init__(self, texts: Sequence[str], shares: Sequence[float]) -> None:
        """`shares` are the marks, from 0 for none of the points to 1 for all."""
        self.shares = np.asarray(shares, float)
        self.similarity = similarities(texts)
        length = rankdata([len(text) for text in texts]) / len(texts) - 0.5
        self.kernel = self.similarity + LENGTH_WEIGHT * np.outer(length, length) + LEVEL_WEIGHT
        self._precision = np.linalg.inv(self.kernel + NOISE * np.eye(len(texts)))
        self._pull = self._precision @ (self.shares - 0.5)

    @property
    def residuals(self) -> Vector:
        """Each share less the one that all the other marks would lead one to expect."""
        expected = self.shares - self._pull / np.diag(self._precision)
        return self.shares - expected.clip(0, 1)

    def neighbours(self, answer: int) -> list[int]:
        ranked = np.argsort(-self.similarity[answer], kind="stable")
        return ranked[ranked != answer][:NEIGHBOURS].tolist()

    def contrast(self, is_theirs: Sequence[bool]) -> Contrast:
        """Generalised least squares, since a marker is handed answers that are alike."""
        theirs = np.asarray(is_theirs, float)
        information = theirs @ self._precision @ theirs
        difference = theirs @ self._pull / information
        squares = (self.shares - 0.5) @ self._pull - difference**2 * information
        scale = (squares + IMAGINED_MARKS * USUAL_ERROR**2) / (len(theirs) + IMAGINED_MARKS - 1)
        return Contrast(float(difference), float(scale / information))
