"""The house style, and the figures that plots draw on."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288")
GREY = "#8C8C8C"
# One more marker than colours, so that 56 clusters pass before a pair repeats.
MARKERS = "os^Dv<>p"
WIDTH, HEIGHT = 6.4, 3.7


def use_style() -> None:
    """Give every later figure the course's colours, sizes and fonts.

    Examples
    --------
    >>> from course_utils import plots
    >>> plots.use_style()
    """
    plt.style.use(
        {
            "axes.prop_cycle": plt.cycler(color=COLOURS),
            "axes.edgecolor": "#555555",
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (WIDTH, HEIGHT),
            "figure.titlesize": 12,
            "font.size": 10,
            "image.cmap": "cividis",
            "legend.edgecolor": "#CCCCCC",
            "legend.fontsize": 9,
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
        }
    )


def panels(
    n: int, *, columns: int | None = None, title: str | None = None, share: bool = False
) -> NDArray[Any]:
    """Start a figure of `n` small panels, and return their axes in reading order.

    Parameters
    ----------
    columns : int, optional
        Panels in a row. By default up to four fill one row, and more go in rows of three or four.
    title : str, optional
        The finding, written above all the panels.
    share : bool
        Whether the panels have the same axis limits.

    Examples
    --------
    >>> from course_utils import plots
    >>> left, right = plots.panels(2, title="Two views")
    >>> lines = left.plot([1, 4, 9])
    """
    if n < 1:
        raise ValueError(f"A figure needs at least one panel, not {n}.")
    columns = columns or (n if n <= 4 else 3 if n in (5, 6, 9) else 4)
    rows = math.ceil(n / columns)
    width = min(WIDTH, 4.4 if columns == 2 else 9.9 / columns)
    size = (width * columns, (3.3 if columns <= 2 else 2.7) * rows + (0.3 if title else 0))
    figure, grid = plt.subplots(
        rows, columns, figsize=size, sharex=share, sharey=share, squeeze=False, layout="constrained"
    )
    axes = np.ravel(grid)
    for position in range(n, len(axes)):
        axes[position].remove()
        axes[position - columns].tick_params(labelbottom=True)
    if title:
        figure.suptitle(title, x=0.01, ha="left")
    return axes[:n]


def axes_or_new(ax: Axes | None, height: float = HEIGHT) -> Axes:
    return plt.subplots(figsize=(WIDTH, height), layout="constrained")[1] if ax is None else ax


def colour(index: int) -> str:
    """The colour of a cluster or a series; noise, which is negative, is grey."""
    return GREY if index < 0 else COLOURS[index % len(COLOURS)]


def finish(ax: Axes, settings: dict[str, Any], **defaults: Any) -> Axes:
    """Apply a plot's own labels and limits, unless the caller gave others."""
    ax.set(**defaults | settings)
    return ax
