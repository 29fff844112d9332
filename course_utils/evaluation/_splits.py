"""Ways to divide n rows between training and validation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np

from course_utils._validation import (
    Indices,
    Seed,
    as_generator,
    check_integer,
    check_memory,
    check_number,
)

Split: TypeAlias = tuple[Indices, Indices]
MOST_ROUNDS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Splits:
    """Rounds of (training rows, validation rows), each training on all that it does not hold out.

    They can be gone through again and again, so that several models meet the same rounds, and
    they serve as scikit-learn's `cv=`.

    Attributes
    ----------
    n : int
        The number of rows.
    held_out : sequence of arrays
        Each round's validation rows.
    """

    n: int
    held_out: Sequence[Indices] | Indices

    def __len__(self) -> int:
        return len(self.held_out)

    def __getitem__(self, position: int) -> Split:
        validation = np.sort(self.held_out[position])
        return np.delete(np.arange(self.n), validation), validation

    def __iter__(self) -> Iterator[Split]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"Splits({len(self)} rounds of {self.n} rows)"


def train_validation_test(
    n: int, validation: float = 0.2, test: float = 0.2, *, random_state: Seed = None
) -> tuple[Indices, Indices, Indices]:
    """Deal `n` shuffled rows into a set to fit on, a set to choose on and a set to report on.

    Examples
    --------
    >>> from course_utils.evaluation import train_validation_test
    >>> [len(rows) for rows in train_validation_test(50, random_state=0)]
    [30, 10, 10]
    """
    n_validation, n_test = _share_of(n, validation, "validation"), _share_of(n, test, "test")
    n_train = n - n_validation - n_test
    if n_train < 1:
        raise ValueError(f"validation={validation} and test={test} leave no rows to train on.")
    rows = as_generator(random_state).permutation(n)
    return rows[:n_train], rows[n_train:-n_test], rows[-n_test:]


def holdout_splits(
    n: int, validation: float = 0.3, n_rounds: int = 1, *, random_state: Seed = None
) -> Splits:
    """Hold out a random share of `n` rows, afresh in each round. R: `sample(1:n, 0.7 * n)`.

    Examples
    --------
    >>> from course_utils.evaluation import holdout_splits
    >>> train, validation = holdout_splits(506, random_state=0)[0]
    >>> len(train), len(validation)
    (354, 152)
    """
    size, rng = _share_of(n, validation, "validation"), as_generator(random_state)
    rounds = range(check_integer("n_rounds", n_rounds))
    return Splits(n, [rng.choice(n, size, replace=False) for _ in rounds])


def kfold_splits(n: int, k: int = 10, *, random_state: Seed = None) -> Splits:
    """Shuffle the rows, cut them into k folds, and hold out each fold in turn.

    Examples
    --------
    >>> from course_utils.evaluation import kfold_splits
    >>> [len(validation) for _, validation in kfold_splits(10, 4, random_state=0)]
    [3, 3, 2, 2]
    """
    if check_integer("k", k, minimum=2) > check_integer("n", n):
        raise ValueError(f"{n} rows cannot fill k={k} folds. Choose k from 2 to n.")
    shuffled = as_generator(random_state).permutation(n)
    return Splits(n, np.array_split(shuffled, k))


def leave_one_out_splits(n: int) -> Splits:
    """Hold out each of `n` rows in turn: K-fold with K = n.

    Examples
    --------
    >>> from course_utils.evaluation import leave_one_out_splits
    >>> leave_one_out_splits(3)[1]
    (array([0, 2]), array([1]))
    """
    return leave_p_out_splits(n, 1)


def leave_p_out_splits(n: int, p: int) -> Splits:
    """Hold out every set of `p` rows in turn: exhaustive cross-validation.

    More than a million rounds are refused.

    Examples
    --------
    >>> from course_utils.evaluation import leave_p_out_splits
    >>> len(leave_p_out_splits(6, 2))
    15
    """
    if check_integer("p", p) >= check_integer("n", n):
        raise ValueError(f"Holding out p={p} of {n} rows leaves none to train on.")
    # Counting 2**30 rounds already settles the matter, and the exact count can take minutes.
    if (rounds := math.comb(n, min(p, n - p, 30))) > MOST_ROUNDS:
        raise ValueError(
            f"There are over {MOST_ROUNDS:,} ways to hold out p={p} of {n} rows. "
            "Use kfold_splits, or sample some of them with holdout_splits."
        )
    check_memory(8 * rounds * p, f"Listing every set of p={p} rows", "Use kfold_splits.")
    return Splits(n, np.fromiter(combinations(range(n), p), dtype=(np.int64, (p,))))


def bootstrap_splits(n: int, n_rounds: int = 100, *, random_state: Seed = None) -> list[Split]:
    """Train on `n` rows drawn with replacement, and validate on those never drawn.

    A draw that happens to take every row is made again. See Efron (1983), *JASA* 78, 316-331.

    Examples
    --------
    >>> from course_utils.evaluation import bootstrap_splits
    >>> train, validation = bootstrap_splits(1000, 1, random_state=0)[0]
    >>> len(train), round(len(validation) / 1000, 1)
    (1000, 0.4)
    """
    check_integer("n", n, minimum=2)
    check_integer("n_rounds", n_rounds)
    rng = as_generator(random_state)
    rounds: list[Split] = []
    while len(rounds) < n_rounds:
        train = rng.integers(n, size=n)
        validation = np.delete(np.arange(n), train)
        if len(validation):
            rounds.append((train, validation))
    return rounds


def _share_of(n: int, share: float, name: str) -> int:
    size = round(check_integer("n", n) * check_number(name, share, above=0, at_most=1))
    if not 0 < size < n:
        raise ValueError(f"{name}={share} of {n} rows is {size} rows. It must be 1 to {n - 1}.")
    return size
