"""Pictures of how well a model predicts."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn import metrics

from course_utils._validation import Indices
from course_utils.plots._style import COLOURS, GREY, axes_or_new, colour, finish

LINE_STYLES = ("-", "--", "-.", ":")


def error_curves(
    curves: Mapping[str, ArrayLike] | pd.DataFrame,
    x: ArrayLike | None = None,
    *,
    mark_lowest: str | Iterable[str] = (),
    ax: Axes | None = None,
    **settings: Any,
) -> Axes:
    """Draw named error curves against a model's size.

    Parameters
    ----------
    curves : dict of arrays, or DataFrame
        One curve for each key or column.
    x : array, optional
        By default a DataFrame's index, and otherwise 1, 2, 3, ...
    mark_lowest : str or list of str
        The curves whose minimum gets a ring.
    """
    marked = {mark_lowest} if isinstance(mark_lowest, str) else set(mark_lowest)
    if unknown := marked - set(curves):
        raise ValueError(f"mark_lowest names {sorted(unknown)}; the curves are {list(curves)}.")
    if x is None and isinstance(curves, pd.DataFrame):
        x = curves.index
    ax = axes_or_new(ax)
    for index, (name, curve) in enumerate(curves.items()):
        errors = np.asarray(curve, dtype=float)
        sizes = np.arange(1, len(errors) + 1) if x is None else np.asarray(x)
        style = ("o" if len(errors) <= 25 else "") + LINE_STYLES[index % len(LINE_STYLES)]
        ax.plot(sizes, errors, style, color=colour(index), markersize=4, label=name)
        if name in marked:
            best = np.nanargmin(errors)
            ax.plot(sizes[best], errors[best], "o", color="black", markersize=11, fillstyle="none")
        if sizes.dtype.kind in "iu" and ax.get_xscale() == "linear":
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if len(list(curves)) > 1:
        ax.legend()
    return finish(ax, settings, xlabel=getattr(x, "name", None) or "model size", ylabel="error")


def confusion_matrix(
    observed: ArrayLike, predicted: ArrayLike, *, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Draw the counts with a row for each predicted class. R: `table(predicted, observed)`."""
    observed, predicted = np.array(observed).tolist(), np.array(predicted).tolist()
    classes = np.union1d(observed, predicted)
    counts = metrics.confusion_matrix(observed, predicted, labels=classes).T
    ax = axes_or_new(ax)
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if count > counts.max() / 2 else "black" if count else GREY
        ax.text(column, row, str(count), ha="center", va="center", color=ink)
    ax.set_xticks(range(len(classes)), map(str, classes))
    ax.set_yticks(range(len(classes)), map(str, classes))
    return finish(ax, settings, xlabel="observed", ylabel="predicted")


def spread(
    samples: Mapping[str, ArrayLike] | pd.DataFrame,
    *,
    reference: Mapping[str, float] | None = None,
    ax: Axes | None = None,
    **settings: Any,
) -> Axes:
    """Draw a row of dots for each named sample, such as scores over splits, and mark its mean.

    Parameters
    ----------
    samples : dict of arrays, or DataFrame
        Rows whose name is "R", or starts with "R " or "R:", are grey, to set them off from ours.
    reference : dict, optional
        Named values to draw as vertical lines, such as the truth.
    """
    names = list(samples)
    ax = axes_or_new(ax, height=1.3 + 0.5 * len(names))
    for row, (name, sample) in enumerate(samples.items()):
        values = np.sort(np.asarray(sample, dtype=float))
        # Steps of the golden ratio keep equal values apart, with no random jitter to seed.
        lift = 0.5 * ((0.5 + 0.618034 * np.arange(len(values))) % 1 - 0.5)
        shade = GREY if str(name).replace(":", " ").split()[:1] == ["R"] else COLOURS[0]
        size = float(np.clip(1500 / len(values), 5, 24))
        ax.scatter(values, row + lift, s=size, color=shade, alpha=0.7, linewidths=0)
        label = None if row else "mean"
        ax.plot([values.mean()] * 2, [row - 0.35, row + 0.35], color="black", label=label)
    for index, (text, value) in enumerate((reference or {}).items(), start=1):
        style = LINE_STYLES[index % len(LINE_STYLES)]
        ax.axvline(value, color=colour(index), linestyle=style, linewidth=1.4, label=text)
    ax.set_yticks(range(len(names)), map(str, names))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return finish(ax, settings, xlabel="error", ylim=(len(names) - 0.4, -0.6))


def splits(
    rounds: Iterable[tuple[Indices, Indices]], *, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Draw which rows train and which validate in each round of a resampling scheme.

    A row that trains more than once, as in the bootstrap, shows how many times.
    """
    rounds = list(rounds)
    n = 1 + max(np.concatenate(pair).max() for pair in rounds)
    copies = np.array([np.bincount(train, minlength=n) for train, _ in rounds])
    roles = np.where(copies > 0, 0.0, np.nan)
    for row, (_, held_out) in enumerate(rounds):
        roles[row, held_out] = 1
    ax = axes_or_new(ax, height=1.3 + 0.3 * min(len(rounds), 12))
    cells = (np.arange(n + 1) - 0.5, np.arange(len(rounds) + 1) + 0.5)
    gap = 1 if n <= 50 else 0
    shades = ListedColormap(COLOURS[:2])
    ax.pcolormesh(*cells, roles, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=gap)
    for row, column in np.argwhere(copies > 1):
        ax.text(column, row + 1, copies[row, column], ha="center", va="center", color="white")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = [
        Patch(color=colour(role), label=text) for role, text in enumerate(("train", "validate"))
    ]
    ax.legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5))
    return finish(ax, settings, xlabel="row", ylabel="round", ylim=(len(rounds) + 0.5, 0.5))
