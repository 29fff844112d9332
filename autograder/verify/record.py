"""The record of what a figure plots: how it is stored, and how two of them differ."""

import base64
import hashlib
import json
import math
import zlib
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

KEY = "plotted"
"""Names the record in an output's metadata, which nbval and notebook viewers ignore."""
TOLERANCE = 1e-6
"""As a share of the axis or colour scale: far below a pixel, far above rounding error."""
MOST_VALUES = 1000

Record: TypeAlias = dict[str, Any]
"""Text, or a series of numbers, by the name of the part of the figure that shows it."""


def series(values: ArrayLike, span: float) -> dict[str, Any]:
    """Describe numbers that are drawn on a scale `span` long."""
    flat: np.ndarray = np.ravel(
        np.ma.masked_invalid(np.ma.asarray(values, dtype=float)).filled(np.nan)
    )
    count, gaps = len(flat), np.flatnonzero(np.isnan(flat))
    # Double precision cannot resolve a scale much shorter than this.
    span = max(abs(span), 1e-6 * np.nanmax(np.abs(flat), initial=0)) or 1.0
    tolerance = TOLERANCE * span
    flat = np.nan_to_num(flat)
    if (run := _run_length(count)) > 1:
        # A long series is kept as sums over runs. Uneven weights make a swap change the sum.
        weights = 1 + (np.arange(count) ** 2 * 0.6180339887) % 1
        flat = np.add.reduceat(flat * weights, np.arange(0, count, run))
        tolerance *= math.sqrt(run)
    decimals = 1 - math.floor(math.log10(tolerance))
    return {
        "count": count,
        "gaps": f"{len(gaps)} ({zlib.crc32(gaps.astype('<i8').tobytes()):x})",
        "tolerance": float(f"{tolerance:.2g}"),
        "values": (flat.round(decimals) + 0.0).tolist(),
    }


def pack(record: Record) -> str:
    """One line of text, so that a figure's data do not swamp the notebook's diffs."""
    return base64.b64encode(zlib.compress(json.dumps(record).encode(), 9)).decode()


def unpack(packed: str) -> Record:
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def picture_digest(picture: bytes) -> str:
    """Ties a record to the picture that was stored with it."""
    return hashlib.sha256(picture).hexdigest()[:16]


def differences(stored: Record, fresh: Record) -> Iterator[str]:
    """Say, part by part, how the fresh figure departs from the stored one."""
    for part in stored | fresh:
        old, new = stored.get(part), fresh.get(part)
        if old is None or new is None:
            yield f"{part}: {'is new' if old is None else 'is gone'}"
        elif isinstance(old, dict) and isinstance(new, dict):
            if drift := _drift(old, new):
                yield f"{part}: {drift}"
        elif old != new:
            yield f"{part}: was {old!r}, is now {new!r}"


def _drift(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    if old["count"] != new["count"]:
        return f"had {old['count']} values, now has {new['count']}"
    if old["gaps"] != new["gaps"]:
        return "other values are missing"
    change = np.abs(np.subtract(old["values"], new["values"]))
    moved = np.count_nonzero(change > old["tolerance"])
    if not moved:
        return None
    worst, run = int(change.argmax()), _run_length(old["count"])
    if run > 1:
        last = min((worst + 1) * run, old["count"]) - 1
        return f"{moved} of {len(change)} runs of values moved, most at [{worst * run}] to [{last}]"
    return (
        f"{moved} of {len(change)} values moved, most at [{worst}]: "
        f"was {old['values'][worst]:.9g}, is now {new['values'][worst]:.9g}"
    )


def _run_length(count: int) -> int:
    return math.ceil(count / MOST_VALUES)
