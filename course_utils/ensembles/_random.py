"""Random draws inside kernels.

Draw number `i` of a seed is a hash of the two. With no state to share, a tree depends on its seed
alone, and not on the thread that grows it.
"""

import numpy as np

from course_utils._compile import kernel
from course_utils._validation import Indices, Seed, as_generator
from course_utils.ensembles._inner import inner_kernel

_GOLDEN, _FIRST_MIX, _SECOND_MIX = (
    np.uint64(constant) for constant in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)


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


@kernel
def shuffle_front(items: Indices, size: int, seed: int, first_draw: int) -> None:
    """Move a uniform sample of `size` items to the front, in random order."""
    for i in range(size):
        j = i + draw_below(len(items) - i, seed, first_draw + i)
        items[i], items[j] = items[j], items[i]


@kernel
def bootstrap(n: int, seed: int) -> Indices:
    """Draw `n` of the rows `range(n)` with replacement."""
    rows = np.empty(n, np.int64)
    for i in range(n):
        rows[i] = draw_below(n, seed, i)
    return rows
