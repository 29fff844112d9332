"""Checks on what a plot shows, whichever call drew it."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from course_utils.checks._failure import CheckFailed, require, show
from course_utils.checks._plain import agree
from course_utils.checks._values import ATOL, RTOL, Mistakes

KINDS = ("points", "line", "bars")
NUMBER = re.compile(r"-?\d+\.?\d*")


def new_axes() -> Axes:
    """Axes for an answer to draw on. They are never displayed, so they cost no rendering."""
    return Figure().add_subplot()


def plotted(
    ax: Axes,
    x: Any,
    y: Any,
    hint: str = "The plot does not show the values that the question asks for.",
    *,
    kind: str = "points",
    mistakes: Mistakes = None,
) -> None:
    """Check that the Axes show these data. Anything else on them, such as a guide line, is allowed.

    Parameters
    ----------
    kind : {"points", "line", "bars"}
        Points are unjoined markers from ``scatter`` or ``plot``, in any order. A line runs
        through the data in the order given, or its reverse. Bars are upright, centred on ``x``.
        Points and bars may come from one call or several.
    mistakes
        Maps a hint to the ``(x, y)`` that its mistake draws.
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {KINDS}, not {kind!r}.")
    drawn = list(_series(ax))
    ticks = _numbered_ticks(ax)
    as_labelled = [(style, _as_labelled(data, ticks)) for style, data in drawn if ticks]
    wanted = f"{kind} at {show(np.column_stack([x, y]))}"
    require(
        bool(drawn),
        "Nothing is drawn on the Axes that were passed in. Use ax.plot or ax.scatter, not plt.",
        wanted=wanted,
    )
    if _shows(drawn, kind, x, y) or _shows(as_labelled, kind, x, y):
        return
    known = {**(mistakes or {}), "The horizontal and vertical axes are swapped.": (y, x)}
    fitting = [text for text, data in known.items() if _shows(drawn, kind, *data)]
    if any(_shows(drawn, other, x, y) for other in KINDS):
        fitting.append(f"The values are right, but they should be drawn as: {kind}.")
    got = "\n".join(f"{style} at {show(data)}" for style, data in drawn[:3])
    raise CheckFailed(fitting[0] if fitting else hint, got=got, wanted=wanted)


def _series(ax: Axes) -> Iterator[tuple[str, np.ndarray]]:
    for line in ax.lines:
        if line.get_visible():
            if line.get_linestyle() != "None":
                yield "line", np.asarray(line.get_xydata())
            elif line.get_marker() not in ("None", "none", "", " "):
                yield "points", np.asarray(line.get_xydata())
    for collection in ax.collections:
        if isinstance(collection, PathCollection) and collection.get_visible():
            yield "points", np.asarray(collection.get_offsets(), dtype=float)
    for bars in ax.containers:
        if isinstance(bars, BarContainer):
            yield "bars", np.array([(bar.get_center()[0], bar.get_height()) for bar in bars])


def _numbered_ticks(ax: Axes) -> dict[float, float]:
    """The number that each tick along the bottom shows, where that is text such as "3" or "k=3"."""
    places, formatter = ax.get_xticks(), ax.xaxis.get_major_formatter()
    if isinstance(formatter, ScalarFormatter):
        return {}
    found = (NUMBER.findall(str(text)) for text in formatter.format_ticks(list(places)))
    return {place: float(f[0]) for place, f in zip(places, found, strict=True) if len(f) == 1}


def _as_labelled(data: np.ndarray, ticks: dict[float, float]) -> np.ndarray:
    return np.array([(ticks.get(round(x, 9), np.nan), y) for x, y in data])


def _shows(drawn: list[tuple[str, np.ndarray]], kind: str, x: Any, y: Any) -> bool:
    wanted = np.column_stack([x, y]).astype(float)
    candidates = [data.reshape(-1, 2) for style, data in drawn if style == kind]
    if kind == "line":
        return any(agree(data[::way], wanted, RTOL, ATOL) for data in candidates for way in (1, -1))
    if len(candidates) > 1:
        candidates.append(np.vstack(candidates))
    return any(agree(_sorted(data), _sorted(wanted), RTOL, ATOL) for data in candidates)


def _sorted(points: np.ndarray) -> np.ndarray:
    # Rounding keeps the last digit of x from deciding the order of points with one x.
    return points[np.lexsort(points.round(8).T[::-1])]


def labelled(ax: Axes, *, x: str = "", y: str = "", title: str | None = None) -> None:
    """Check that both axes have a label, and that there is a title if one is asked for.

    Each argument lists words, separated by ``|``. The text must contain one of them, in any
    letter case, at the start of a word: ``"boost"`` is found in "Boosted model".
    """
    titles = " ".join(ax.get_title(side) for side in ("left", "center", "right"))
    texts = {
        "the horizontal axis a label": (ax.get_xlabel(), x, "set_xlabel"),
        "the vertical axis a label": (ax.get_ylabel(), y, "set_ylabel"),
        "the plot a title": (titles.strip(), title, "set_title"),
    }
    for need, (text, words, method) in texts.items():
        if words is None:
            continue
        pattern = "|".join(rf"(?<![a-z]){re.escape(word)}" for word in words.split("|"))
        require(
            bool(text.strip() and re.search(pattern, text, re.IGNORECASE)),
            f"Give {need} that says what it shows, with ax.{method}.",
            got=repr(text),
            wanted=f"text that mentions {' or '.join(words.split('|'))}" if words else "any text",
        )
