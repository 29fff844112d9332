"""How strongly each pair of students is tied together, as a share of what an honest pair reaches.

Every function returns a square matrix in which 1 is the bar. docs/audit.md gives the reasons.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from autograder.desk.similarity import similarities

Matrix = NDArray[np.float32]
Phrases = frozenset[Hashable]

IMAGINED_CLASSMATES = 100
"""A small class cannot show how rare a sentence is, so rarity is judged as if it had these too."""
PROSE_BAR, COMMENTS_BAR, CODE_BAR = 6.25, 24.0, 12.0
NEAR_COPY = 0.5
TIMES_THE_USUAL = 2.5
"""In code and comments, the bar is at least this many times a student's usual closest match."""
SHARE_COPIED = 0.8
"""The chance that someone who copies has copied any one cell."""
FALSE_PAIRS_A_STUDENT = 0.04
"""The most honest pairs that may be expected to make the same choices by chance."""
FEWEST_PHRASES_IN_A_TWIN, MOST_TWINS = 30, 0.2


def same_sentences(phrases: Sequence[Phrases], texts: Sequence[str]) -> Matrix:
    """Honest answers may quote the same source, but others then quote it among words of their own.

    So a phrase counts for less with each holder whose answer is otherwise unlike.
    """
    if (held := _shared(phrases)) is None:
        return np.zeros((len(phrases), len(phrases)), np.float32)
    similarity = similarities(texts)
    rows, columns = held.nonzero()
    insiders = csr_array(similarity >= NEAR_COPY, dtype=np.float32) @ held
    outsiders = held.sum(axis=0)[columns] - insiders[rows, columns]
    rarity = csr_array((1 / (1 + outsiders), (rows, columns)), held.shape)
    weight = (rarity @ held.T).toarray()
    return np.minimum(weight, weight.T) * np.sqrt(similarity) / PROSE_BAR


def same_comments(phrases: Sequence[Phrases]) -> Matrix:
    size = len(phrases) + IMAGINED_CLASSMATES
    return _above_the_usual(_in_common(phrases, lambda held: np.log(size / held)), COMMENTS_BAR)


def same_oddities(phrases: Sequence[Phrases]) -> Matrix:
    """Honest students do write the same code, so only the rarest of it tells."""
    weight = _in_common(phrases, lambda holders: (1 - holders / len(phrases)) / (holders - 1))
    return _above_the_usual(weight, CODE_BAR)


def same_choices(cells: Sequence[Sequence[Phrases]], size: int) -> Matrix:
    """Each answer may be a common one, and yet it is rare to choose alike in cell after cell.

    This is a likelihood ratio whose mean is 1 between strangers, which bounds the false pairs.
    """
    log_ratio = np.zeros((size, size), np.float32)
    for phrases in cells:
        answered = [place for place, own in enumerate(phrases) if own]
        if len(answered) > 2:
            vectors = TfidfVectorizer(analyzer=list, dtype=np.float32).fit_transform(
                phrases[place] for place in answered
            )
            distance = 1 - (vectors @ vectors.T).toarray().round(3)
            np.fill_diagonal(distance, 2)
            chance = rankdata(distance, "max", axis=1).astype(np.float32) ** -2
            ratio = SHARE_COPIED * chance / chance.mean(axis=1, keepdims=True) + 1 - SHARE_COPIED
            log_ratio[np.ix_(answered, answered)] += np.log(ratio)
    log_ratio = np.minimum(log_ratio, log_ratio.T)
    return _above_the_usual(log_ratio, np.log(size / 2 / FALSE_PAIRS_A_STUDENT), times=1.25)


def same_to_the_letter(wordings: Sequence[Hashable], phrases: Sequence[Phrases]) -> Matrix:
    """Identical work, in a class where that is not the rule."""
    numbers = {wording: number for number, wording in enumerate(wordings)}
    labels = np.array([numbers[wording] for wording in wordings])
    is_long = np.array([len(own) >= FEWEST_PHRASES_IN_A_TWIN for own in phrases])
    is_twin = (np.bincount(labels)[labels] > 1) & is_long
    is_rare = is_twin.sum() <= max(2, MOST_TWINS * len(labels))
    return (np.equal.outer(labels, labels) & is_twin & is_rare).astype(np.float32)


def _shared(phrases: Sequence[Phrases]) -> csr_array | None:
    """Who has which of the phrases that at least two have, if there are any."""
    holders = Counter(phrase for own in phrases for phrase in own)
    if not (shared := {phrase for phrase, count in holders.items() if count > 1}):
        return None
    vectoriser = CountVectorizer(analyzer=shared.intersection, dtype=np.float32)
    return csr_array(vectoriser.fit_transform(phrases))


def _in_common(phrases: Sequence[Phrases], rarity: Callable[[Matrix], ArrayLike]) -> Matrix:
    """For each pair, add up how rare the phrases are that both have."""
    if (held := _shared(phrases)) is None:
        return np.zeros((len(phrases), len(phrases)), np.float32)
    return (held.multiply(rarity(held.sum(axis=0))).tocsr() @ held.T).toarray()


def _above_the_usual(weight: Matrix, bar: float, times: float = TIMES_THE_USUAL) -> Matrix:
    np.fill_diagonal(weight, 0)
    closest = np.sort(weight.max(axis=1))
    # The pair itself is left out, or in a tiny class it would set the bar.
    usual = np.median(closest[:-2]) if len(closest) > 2 else 0
    return weight / np.float32(max(bar, times * usual))
