"""Checks on clusterings, for which the clusters' names mean nothing."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils.checks._failure import CheckFailed, require, show
from course_utils.checks._values import Mistakes, flat

NOISE = -1


def partition(
    got: Any, n_rows: int, n_clusters: int | None = None, *, what: str = "the labels"
) -> np.ndarray:
    """The answer as labels 0, 1, ... in order of first appearance, with noise kept at -1.

    Examples
    --------
    >>> from course_utils import checks
    >>> checks.partition(["b", "b", -1, "a"], n_rows=4, n_clusters=2)
    array([ 0,  0, -1,  1])
    """
    require(
        not hasattr(got, "fit"),
        f"Return the fitted model's labels_ as {what}, not the model itself.",
        got=f"a {type(got).__name__}",
    )
    names = flat(got, what=what)
    if names.shape != (n_rows,) or pd.isna(names).any():
        raise CheckFailed(
            f"Give one cluster label for each row of the data as {what}.",
            got=f"{show(names)}, of shape {names.shape}",
            wanted=f"{n_rows} labels",
        )
    clustered = names != NOISE
    labels = np.full(n_rows, NOISE)
    labels[clustered] = pd.factorize(names[clustered])[0]
    if n_clusters not in (None, int(labels.max(initial=NOISE)) + 1):
        raise CheckFailed(
            f"The number of clusters in {what} is not the number asked for.",
            got=_describe(labels),
            wanted=f"{n_clusters} clusters",
        )
    return labels


def same_partition(
    got: Any,
    wanted: Any,
    hint: str = "The rows are grouped differently. Check the method and its settings.",
    *,
    what: str = "the labels",
    mistakes: Mistakes = None,
) -> None:
    """Check that two labellings group the rows alike. Noise, labelled -1, must stay noise.

    The arguments are those of `close`; each mistake's value is a labelling.

    Examples
    --------
    >>> from course_utils import checks
    >>> checks.same_partition([2, 2, 1, -1], ["a", "a", "b", -1])
    """
    n_rows = len(wanted)
    labels, right = partition(got, n_rows, what=what), partition(wanted, n_rows)
    if np.array_equal(labels, right):
        return
    known = (mistakes or {}).items()
    fitting = (text for text, value in known if np.array_equal(labels, partition(value, n_rows)))
    raise CheckFailed(
        next(fitting, hint),
        got=f"{_describe(labels)} in {what}",
        wanted=_describe(right),
        where=_first_disagreement(labels, right),
    )


def _describe(labels: np.ndarray) -> str:
    sizes, noise = np.bincount(labels[labels != NOISE]), np.sum(labels == NOISE)
    return f"clusters of sizes {show(sizes)}" + (f" and {noise} noise" if noise else "")


def _first_disagreement(labels: np.ndarray, right: np.ndarray) -> str:
    row = np.flatnonzero(labels != right)[0]
    if NOISE in (labels[row], right[row]):
        return f"row {row} should {'' if right[row] == NOISE else 'not '}be noise (-1)"
    # Both are numbered by first appearance and agree so far, so one of them has met this cluster.
    if companions := np.flatnonzero(right[:row] == right[row]).tolist():
        return f"rows {companions[0]} and {row} belong together"
    return f"rows {np.argmax(labels == labels[row])} and {row} belong apart"
