"""How alike answers are. This one measure orders the desk and serves the audit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer

MAX_CHARACTERS = 3_000
"""An answer is judged by its start, so that one pasted book cannot slow a class down."""
MAX_ORDERED = 2_000
"""A larger class is ordered in parts, since comparing all pairs takes quadratic memory."""


def similarities(texts: Sequence[str]) -> NDArray[np.float32]:
    """Return an (n, n) matrix, from 0 for nothing in common to 1 for the same text.

    It is the cosine of TF-IDF weights on runs of 3 to 5 characters, which survive misspelling,
    times the square root of the ratio of the lengths: a fuller answer tends to earn more.
    """
    texts = [text[:MAX_CHARACTERS].strip() or "\0" for text in texts]
    vectoriser = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, dtype=np.float32
    )
    weights = vectoriser.fit_transform(texts)
    lengths = np.array([len(text) for text in texts], dtype=np.float32)
    ratios = np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths)
    return np.clip((weights @ weights.T).toarray() * np.sqrt(ratios), 0, 1)


def alike_together(texts: Sequence[str]) -> list[int]:
    """Return the texts' positions, in the order of the leaves of their average-linkage tree."""
    order: list[int] = []
    for start in range(0, len(texts), MAX_ORDERED):
        part = texts[start : start + MAX_ORDERED]
        if len(part) == 1:
            return [*order, start]
        tree = linkage(squareform(1 - similarities(part), checks=False), "average")
        order += (start + leaves_list(tree)).tolist()
    return order
