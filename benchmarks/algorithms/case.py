"""What a row of the benchmark is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


def unchanged(table: Any) -> Any:
    return table


def close(ours: Any, theirs: Any) -> bool:
    """Tell whether two answers hold the same numbers."""
    ours, theirs = np.ravel(ours), np.ravel(theirs)
    return ours.shape == theirs.shape and np.allclose(ours, theirs)


@dataclass(frozen=True)
class Peer:
    """Another Python library's way to the same answer. `run(prepare(table))` gives it."""

    name: str
    run: Callable[[Any], Any]
    prepare: Callable[[Any], Any] = unchanged
    scales: tuple[int, ...] = (1, 10, 100)


@dataclass(frozen=True)
class Case:
    """One job, done by us, by R and by peers. Only `ours`, `r` and each peer's `run` are timed."""

    name: str
    data: Callable[[int], pd.DataFrame]  # the table at a multiple of the lecture's size
    ours: Callable[[Any], Any]
    r: str | None = None  # an expression on the data frame `x`, with a numeric value
    r_setup: str = ""
    peers: tuple[Peer, ...] = ()
    agree: Callable[[Any, Any], bool] = close
    scales: tuple[int, ...] = (1, 10, 100)
    r_scales: tuple[int, ...] = (1, 10, 100)
    arrays: bool = True  # whether to time ours on `table.to_numpy()` as well
    prepare: Callable[[Any], Any] = unchanged
