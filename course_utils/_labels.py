"""Cluster labels: how they are read and how they are numbered."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_utils._compile import kernel
from course_utils._validation import Indices

NOISE = -1


@kernel
def rank_by_appearance(labels: Indices, k: int) -> Indices:
    """Return a new number for each of k clusters: by first appearance, and empty ones last."""
    rank = np.empty(k, np.int64)
    for cluster in range(k):
        rank[cluster] = -1
    seen = 0
    for i in range(len(labels) + k):
        cluster = labels[i] if i < len(labels) else i - len(labels)
        if cluster != NOISE and rank[cluster] < 0:
            rank[cluster] = seen
            seen += 1
    return rank


def read_labels(
    labels: Any, n_rows: int | None = None, name: str = "labels"
) -> tuple[Indices, NDArray[Any]]:
    """Return a code from 0 up for each label of any type, and the label behind each code."""
    values = np.asarray(labels, dtype=object if isinstance(labels, list | tuple) else None)
    if values.ndim != 1 or len(values) == 0:
        raise ValueError(
            f"{name} must hold one label a row, as model.labels_ does, not shape {values.shape}."
        )
    if n_rows is not None and len(values) != n_rows:
        raise ValueError(f"{name} has {len(values)} entries for {n_rows} rows. Give one a row.")
    codes, names = pd.factorize(values)
    if codes.min() < 0:
        raise ValueError(
            f"{name} is missing in row {codes.argmin()}. Give that row a label, or drop it."
        )
    return codes.astype(np.int64, copy=False), names


def _warm_up() -> None:
    rank_by_appearance(np.zeros(1, np.int64), 1)
