"""Random draws inside kernels.

Draw number `i` of a seed is a hash of the two. With no state to share, a tree depends on its seed
alone, and not on the thread that grows it.
"""

import numpy as np

from course_utils._compile import lean_kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Indices, Seed, Vector, as_generator

_GOLDEN, _FIRST_MIX, _SECOND_MIX = (
    np.uint64(constant) for constant in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)
_FINEST = 2**31  # the number of different draws


def draw_seeds(random_state: Seed, *shape: int) -> Indices:
    """Return seeds that suit both the kernels and any scikit-learn estimator."""
    return as_generator(random_state).integers(2**31, size=shape)


@inner_kernel
def draw_below(bound: int, seed: int, i: int) -> int:
    """Return draw `i` of `seed`, uniform on `range(bound)`, by SplitMix64."""
    bits = np.uint64((seed << 32) + i + 1) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    return (np.int64(bits >> np.uint64(33)) * bound) >> 31  # type: ignore[return-value]


@inner_kernel
def shuffle_front(items: Indices, size: int, seed: int, first_draw: int) -> None:
    """Move a uniform sample of `size` items to the front, in random order."""
    for i in range(size):
        j = i + draw_below(len(items) - i, seed, first_draw + i)
        items[i], items[j] = items[j], items[i]


@lean_kernel
def shuffle(items: Indices, seed: int) -> None:
    """Put `items` in random order."""
    shuffle_front(items, len(items), seed, 0)


@lean_kernel
def fill_with_draws(draws: Indices, bound: int, seed: int) -> None:
    """Fill `draws` with the first draws of `seed`, uniform on `range(bound)`."""
    for i in range(len(draws)):
        draws[i] = draw_below(bound, seed, i)


def bootstrap(n_rows: int, seed: int, weights: Vector | None = None) -> Indices:
    """Draw `n_rows` rows with replacement. A row of weight 0 is as good as absent."""
    if weights is None:
        rows = np.empty(n_rows, np.int64)
        fill_with_draws(rows, int(n_rows), int(seed))
        return rows
    draws, running_total = np.empty(np.count_nonzero(weights), np.int64), np.cumsum(weights)
    fill_with_draws(draws, _FINEST, int(seed))
    return np.searchsorted(running_total, draws * (running_total[-1] / _FINEST), side="right")
