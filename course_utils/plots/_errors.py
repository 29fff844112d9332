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

    Examples
    --------
    >>> from course_utils import plots
    >>> curves = {"training": [5, 3, 2, 1], "test": [6, 4, 5, 7]}
    >>> ax = plots.error_curves(curves, mark_lowest="test", xlabel="degree")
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
    """Draw the counts with a row for each predicted class. R: `table(predicted, observed)`.

    scikit-learn's matrix is the transpose of this one.

    Examples
    --------
    >>> from course_utils import plots
    >>> ax = plots.confusion_matrix(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    """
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

    Examples
    --------
    >>> from course_utils import plots
    >>> samples = {"mean": [0.9, 1.0, 1.2], "median": [0.7, 1.1, 1.3]}
    >>> ax = plots.spread(samples, reference={"truth": 1}, xlabel="estimate")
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


def paired(
    samples: Mapping[str, ArrayLike] | pd.DataFrame, *, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Compare methods that were scored on the same splits, with a line through each split's scores.

    A line is blue where it falls and orange where it rises. Both kinds are counted above each step,
    and a black bar marks each method's mean.

    Parameters
    ----------
    samples : dict of arrays, or DataFrame
        For each method, its score on each split, with the splits in the same order.

    Examples
    --------
    >>> from course_utils import plots
    >>> ax = plots.paired({"one tree": [3.1, 2.7, 3.6], "bagging": [2.5, 2.8, 2.9]})
    >>> ax.texts[0].get_text()
    '2 fall, 1 rises'
    """
    columns = [np.asarray(sample, dtype=float) for _, sample in samples.items()]
    shapes = [column.shape for column in columns]
    if len(columns) < 2 or len(set(shapes)) > 1 or columns[0].ndim != 1 or not columns[0].size:
        raise ValueError(f"Give two or more methods a score each on every split, not {shapes}.")
    scores = np.column_stack(columns)
    if np.isnan(scores).any():
        raise ValueError("A score is missing. Leave that split out for every method.")
    # Each split is shifted a little, so that equal scores do not hide each other.
    x = np.arange(len(columns)) + np.linspace(-0.07, 0.07, len(scores))[:, None]
    ax = axes_or_new(ax)
    for step in range(len(columns) - 1):
        before, after = columns[step : step + 2]
        level = np.isclose(before, after, atol=0)
        moves = [
            ("falls", "fall", (after < before) & ~level, COLOURS[0]),
            ("rises", "rise", (after > before) & ~level, COLOURS[1]),
            ("ties", "tie", level, GREY),
        ]
        counts = []
        for one, many, chosen, shade in moves:
            if chosen.any():
                ends = np.s_[chosen, step : step + 2]
                ax.plot(x[ends].T, scores[ends].T, color=shade, linewidth=1.1, alpha=0.8)
                counts.append(f"{chosen.sum()} {one if chosen.sum() == 1 else many}")
        place: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "ha": "center", "va": "top"}
        ax.text(step + 0.5, 0.99, ", ".join(counts), **place)
    ax.scatter(x, scores, s=10, color="#555555", linewidths=0, zorder=3)
    for position, mean in enumerate(scores.mean(axis=0)):
        ax.plot([position - 0.14, position + 0.14], [mean, mean], color="black", zorder=4)
    ax.set_xticks(range(len(columns)), map(str, samples))
    ax.margins(x=0.08, y=0.13)
    return finish(ax, settings, ylabel="error")


def splits(
    rounds: Iterable[tuple[Indices, Indices]], *, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Draw which rows train and which validate in each round of a resampling scheme.

    A row that trains more than once, as in the bootstrap, shows how many times.

    Examples
    --------
    >>> from course_utils import evaluation, plots
    >>> ax = plots.splits(evaluation.kfold_splits(12, 4, random_state=0))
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
