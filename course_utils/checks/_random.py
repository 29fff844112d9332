"""Checks on random results, by their properties and never by one stream of numbers."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.special import bdtr, bdtrc, ndtri

from course_utils.checks._failure import require, show
from course_utils.checks._plain import same_data
from course_utils.checks._values import numbers

# The chance that one statistical check fails a right answer.
FALSE_ALARM = 1e-9


def seeded(run: Callable[[int], Any], *, varies: bool = True) -> None:
    """Check that ``run(seed)`` repeats for one seed and, if it ``varies``, differs for others.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils import checks
    >>> checks.seeded(lambda seed: np.random.default_rng(seed).permutation(20))
    """
    # Seed 0 is falsy, which catches `if seed:`.
    first, again = run(0), run(0)
    require(
        same_data(first, again, tolerance=1e-9),
        "The same seed gives different results. Pass the seed to everything that is random.",
        got=f"{show(first)}, and then {show(again)}",
    )
    if varies:
        require(
            any(not same_data(first, run(seed), tolerance=1e-9) for seed in range(1, 6)),
            "Every seed gives the same result. Is it random, and does it use the seed it is given?",
            got=f"{show(first)} for each of six seeds",
        )


def average(draws: Any, wanted: float, hint: str, *, sd: float, what: str = "the draws") -> None:
    """Check that independent draws, each of standard deviation ``sd``, have the mean ``wanted``.

    The margin is 6.1 standard errors. Give enough draws for their mean to be nearly normal.
    """
    values = numbers(draws, what=what)
    require(values.size > 0, hint, got=f"nothing for {what}")
    margin = -ndtri(FALSE_ALARM / 2) * sd / np.sqrt(values.size)
    require(
        abs(values.mean() - wanted) <= margin,
        hint,
        got=f"an average of {values.mean():.4g} over {what}",
        wanted=f"{wanted:.4g}, give or take {margin:.2g} for chance",
    )


def equally_likely(draws: Any, options: Iterable[float], hint: str) -> None:
    """Check that independent draws take each of the options equally often, but for chance."""
    values, choices = numbers(draws, what="the draws").ravel(), np.array(list(options))
    require(
        values.size > 0 and np.isin(values, choices).all(),
        hint,
        got=f"the values {show(np.unique(values))}",
        wanted=f"values from {show(choices)}",
    )
    counts = np.array([np.count_nonzero(values == choice) for choice in choices])
    n, chance = values.size, 1 / len(choices)
    tails = np.minimum(bdtr(counts, n, chance), bdtrc(counts - 1, n, chance))
    oddest = tails.argmin()
    require(
        tails[oddest] > FALSE_ALARM / (2 * len(choices)),
        hint,
        got=f"{show(choices[oddest])} in {counts[oddest]} of {n} draws",
        wanted=f"about {n * chance:.0f} times",
    )
