"""Pictures of a partition."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from course_utils._validation import Mask, Table, as_matrix
from course_utils.plots._style import GREY, MARKERS, axes_or_new, colour, finish, panels


def clusters(
    X: Table,
    labels: ArrayLike | None = None,
    *,
    centres: Table = None,
    names: Iterable[object] | None = None,
    legend: bool | None = None,
    ax: Axes | None = None,
    **settings: Any,
) -> Axes:
    """Scatter the first two columns of `X`, with one colour and marker a cluster.

    Parameters
    ----------
    X : DataFrame or array of shape (n, p)
        A DataFrame's column names label the axes.
    labels : array of shape (n,), optional
        Cluster numbers, with -1 for noise, or class names.
    centres : array of shape (k, p), optional
        Drawn as black crosses.
    names : iterable, optional
        A name to write beside each point, for examples worked by hand.
    legend : bool, optional
        By default there is one for class names and for noise, and none for cluster numbers.

    Examples
    --------
    >>> from course_utils import plots
    >>> ax = plots.clusters([[0, 0], [1, 0], [5, 4], [6, 5]], [0, 0, 1, 1], names="ABCD")
    """
    points = _plane(X, "X")
    groups = list(_groups(np.zeros(len(points), int) if labels is None else labels, len(points)))
    ax = axes_or_new(ax)
    size = float(np.clip(4000 / len(points), 8, 50))
    for index, name, members in groups:
        marker = "x" if index < 0 else MARKERS[index % len(MARKERS)]
        shade = GREY if labels is None else colour(index)
        style: dict[str, Any] = {"marker": marker, "linewidths": 1 if index < 0 else 0}
        x, y = points[members].T
        ax.scatter(x, y, s=size, color=shade, alpha=0.85, label=name, **style)
    if centres is not None:
        style = {"marker": "X", "edgecolors": "white", "zorder": 3}
        x, y = _plane(centres, "centres").T
        ax.scatter(x, y, s=130, color="black", label="centre", **style)
    if names is not None:
        for name, point in zip(map(str, names), points, strict=True):
            ax.annotate(name, tuple(point), xytext=(5, 5), textcoords="offset points")
        ax.margins(0.12)
    if any(not name.isdigit() for _, name, _ in groups) if legend is None else legend:
        ax.legend(handletextpad=0.1)
    xlabel, ylabel = list(getattr(X, "columns", ("$x_1$", "$x_2$")))[:2]
    return finish(ax, settings, xlabel=xlabel, ylabel=ylabel)


def iterations(
    X: Table,
    steps: Iterable[Any],
    *,
    titles: Iterable[str] | None = None,
    title: str | None = None,
    ax: NDArray[Any] | None = None,
    **settings: Any,
) -> NDArray[Any]:
    """Draw a panel for each step of an iterative method, and return the panels.

    Parameters
    ----------
    steps : iterable
        Each has `labels` and, if the method has them, `centres`.
    titles : iterable of str, optional
        One for each panel. `title` stands above them all.
    ax : array of Axes, optional
        One for each step.

    Examples
    --------
    >>> from course_utils import plots
    >>> from course_utils.clustering import lloyd_steps
    >>> points = [[0, 0], [1, 0], [5, 4], [6, 5]]
    >>> axes = plots.iterations(points, lloyd_steps(points, centres=points[:2]))
    >>> len(axes)
    2
    """
    steps = list(steps)
    axes = panels(len(steps), share=True) if ax is None else ax
    if np.size(axes) != len(steps):
        raise ValueError(f"ax holds {np.size(axes)} panels for {len(steps)} steps. Give one each.")
    titles = [f"Step {i + 1}" for i in range(len(steps))] if titles is None else titles
    for panel, step, heading in zip(np.ravel(axes), steps, titles, strict=True):
        centres = getattr(step, "centres", None)
        clusters(X, step.labels, centres=centres, ax=panel, title=heading, **settings)
        if not panel.xaxis.get_tick_params().get("labelbottom", True):
            panel.set_xlabel("")
        if not panel.yaxis.get_tick_params().get("labelleft", True):
            panel.set_ylabel("")
    if title:
        np.ravel(axes)[0].figure.suptitle(title, x=0.01, ha="left")
    return axes


def silhouette(
    widths: ArrayLike, labels: ArrayLike, *, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Draw each point's silhouette width, sorted within its cluster. R: `plot(silhouette(...))`.

    Points whose width is NaN are counted beside their cluster's name but not drawn.

    Examples
    --------
    >>> from course_utils import plots
    >>> from course_utils.evaluation import silhouette_from_points
    >>> points, labels = [[0], [1], [3], [8], [9]], [0, 0, 0, 1, 1]
    >>> ax = plots.silhouette(silhouette_from_points(points, labels), labels)
    """
    widths = np.asarray(widths, dtype=float)
    groups = list(_groups(labels, len(widths)))
    ax = axes_or_new(ax)
    top, ticks = 0.0, {}
    for index, name, members in groups:
        bars = np.sort(widths[members & ~np.isnan(widths)])[::-1]
        edges = top + np.arange(len(bars) + 1)
        if len(bars):
            ax.stairs(bars, edges, orientation="horizontal", fill=True, color=colour(index))
        ticks[f"{name} (n = {members.sum()})"] = edges.mean()
        top = edges[-1] + 0.04 * len(widths)
    mean = float(np.nanmean(widths))
    ax.axvline(mean, color="black", linestyle="--", linewidth=1, label=f"mean {mean:.3f}")
    ax.set_yticks(list(ticks.values()), list(ticks))
    ax.legend(loc="lower right")
    limits = {"xlim": (min(-0.1, np.nanmin(widths) - 0.05), 1), "ylim": (top, -0.02 * top)}
    return finish(ax, settings, xlabel="silhouette width", ylabel="cluster", **limits)


def memberships(membership: Table, *, ax: Axes | None = None, **settings: Any) -> Axes:
    """Draw each row of an (n, k) membership matrix as one stacked bar.

    Points are grouped by their strongest cluster, the surest first, so that doubtful ones show
    as mixed bars at the end of each group.

    Examples
    --------
    >>> from course_utils import plots
    >>> ax = plots.memberships([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]])
    """
    shares = as_matrix(membership, name="membership")
    shares = shares[np.lexsort((-shares.max(axis=1), shares.argmax(axis=1)))]
    ax = axes_or_new(ax)
    floor = np.zeros(len(shares))
    for index, share in enumerate(shares.T):
        ax.stairs(floor + share, baseline=floor, fill=True, color=colour(index), label=str(index))
        floor = floor + share
    ax.legend(title="cluster", loc="center left", bbox_to_anchor=(1, 0.5))
    labels = {"xlabel": "points, by strongest membership", "ylabel": "membership"}
    return finish(ax, settings, xlim=(0, len(shares)), ylim=(0, 1), **labels)


def _plane(X: Table, name: str) -> NDArray[np.float64]:
    first_two = X.iloc[:, :2] if isinstance(X, pd.DataFrame) else X
    points = as_matrix(first_two, allow_missing=True, name=name)
    if points.shape[1] < 2:
        raise ValueError(f"{name} has one column, and a scatter plot needs two.")
    return points[:, :2]


def _groups(labels: Any, n: int) -> Iterator[tuple[int, str, Mask]]:
    """Yield each group's colour index, name and members. A cluster number keeps its colour."""
    if np.shape(labels) != (n,):
        raise ValueError(f"labels has shape {np.shape(labels)}. Give one for each of {n} points.")
    labels = pd.Series(labels)
    numbered = pd.api.types.is_integer_dtype(labels.dtype)
    codes, values = pd.factorize(labels, sort=True, use_na_sentinel=False)
    for code, value in enumerate(values):
        index = int(value) if numbered else code
        yield index, "noise" if index < 0 else str(value), codes == code
