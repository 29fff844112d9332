"""The picture of where a classifier predicts each class."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from course_utils._validation import Table, as_matrix
from course_utils.plots._style import MARKERS, axes_or_new, colour, finish

PIXELS = 240


def regions(
    model: Any,
    X: Table,
    y: ArrayLike,
    *,
    sizes: ArrayLike = 14,
    legend: bool = True,
    ax: Axes | None = None,
    **settings: Any,
) -> Axes:
    """Shade the plane by a classifier's prediction, and draw the cases in their true classes.

    Parameters
    ----------
    model : classifier
        Fitted to two numeric features.
    X : DataFrame or array of shape (n, 2)
    y : array of shape (n,)
    sizes : float or array of shape (n,)
        The area of each case's marker, in square points.
    legend : bool
        Whether to name the classes.

    Examples
    --------
    >>> from course_utils import datasets, ensembles, plots
    >>> iris = datasets.load_iris()
    >>> X, y = iris[["Petal.Length", "Petal.Width"]], iris["Species"]
    >>> ax = plots.regions(ensembles.TreeClassifier(random_state=0).fit(X, y), X, y)
    """
    points, y = as_matrix(X), np.asarray(y)
    if points.shape[1] != 2 or y.shape != (len(points),):
        raise ValueError(f"Give two columns and a class a row, not {points.shape}, {y.shape}.")
    margin = 0.05 * np.ptp(points, axis=0)
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    across, up = np.meshgrid(*np.linspace(low, high, PIXELS).T)
    grid: Table = np.column_stack([across.ravel(), up.ravel()])
    if isinstance(X, pd.DataFrame):
        grid = pd.DataFrame(grid, columns=X.columns)
    classes, codes = np.unique(np.concatenate([y, model.predict(grid)]), return_inverse=True)
    shades = ListedColormap([colour(index) for index in range(len(classes))])
    ax = axes_or_new(ax)
    predicted = codes[len(y) :].reshape(PIXELS, PIXELS)
    extent = (low[0], high[0], low[1], high[1])
    style: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    ax.imshow(predicted, shades, vmin=0, vmax=len(classes), alpha=0.2, extent=extent, **style)
    for index, name in enumerate(classes):
        members = y == name
        style = {"color": colour(index), "marker": MARKERS[index % len(MARKERS)], "linewidths": 0}
        areas = np.broadcast_to(sizes, len(y))[members]
        ax.scatter(points[members, 0], points[members, 1], areas, label=str(name), **style)
    if legend:
        ax.legend(handletextpad=0.1)
    xlabel, ylabel = getattr(X, "columns", ("$x_1$", "$x_2$"))
    return finish(ax, settings, xlabel=xlabel, ylabel=ylabel)
