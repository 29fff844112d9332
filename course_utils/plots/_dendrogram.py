"""The picture of a hierarchy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import is_valid_linkage, leaves_list

from course_utils._validation import Indices, Vector, check_integer, check_number
from course_utils.plots._style import axes_or_new, colour, finish

MOST_NAMED_LEAVES = 40


def dendrogram(
    linkage: ArrayLike,
    n_clusters: int | None = None,
    *,
    height: float | None = None,
    names: Iterable[object] | None = None,
    ax: Axes | None = None,
    **settings: Any,
) -> Axes:
    """Draw a hierarchy. R: `plot(hclust(...))` and `rect.hclust`.

    Parameters
    ----------
    linkage : array of shape (n - 1, 4)
        The merges in scipy's form, such as a model's `linkage_`.
    n_clusters : int, optional
        Where to cut. The branches below take the colours that `clusters` gives the same cut,
        and all that lies above is grey.
    height : float, optional
        Cut at this height instead.
    names : iterable, optional
        One for each point. By default up to 40 points show their row numbers.

    Examples
    --------
    >>> from course_utils import plots
    >>> from course_utils.clustering import Agglomerative
    >>> tree = Agglomerative().fit([[0], [1], [5], [8]])
    >>> ax = plots.dendrogram(tree.linkage_, n_clusters=2, names="ABCD")
    """
    merges = np.asarray(linkage, dtype=float)
    is_valid_linkage(merges, throw=True, name="linkage")
    n = len(merges) + 1
    n_clusters, cut = _where_to_cut(merges[:, 2], n_clusters, height)
    order, children = leaves_list(merges), merges[:, :2].astype(np.int64)
    cluster = _cluster_of_nodes(children, n_clusters)
    x = np.concatenate([np.argsort(order), np.zeros(n - 1)])
    y = np.concatenate([np.zeros(n), merges[:, 2]])
    branches, colours = [], []
    for node, pair in enumerate(children, start=n):
        x[node] = x[pair].mean()
        for child in pair:
            foot = y[child]
            if cut is not None and cluster[child] != cluster[node]:  # the cut crosses it
                branches.append([(x[child], foot), (x[child], cut)])
                colours.append(colour(cluster[child]))
                foot = cut
            branches.append([(x[child], foot), (x[child], y[node]), (x[node], y[node])])
            colours.append(colour(cluster[node]))

    ax = axes_or_new(ax)
    ax.add_collection(LineCollection(branches, colors=colours, linewidths=1.2))
    if cut is not None:
        ax.axhline(cut, color="black", linestyle="--", linewidth=1)
    ax.set_xticks([])
    if names is not None or n <= MOST_NAMED_LEAVES:
        texts = np.array([str(name) for name in (range(n) if names is None else names)])
        if len(texts) != n:
            raise ValueError(f"names has {len(texts)} entries. Give one for each of {n} points.")
        ax.set_xticks(range(n), texts[order], rotation=90 if len("".join(texts)) > 30 else 0)
    limits = {"xlim": (-1, n), "ylim": (0, 1.05 * max(y.max(), cut or 0) or 1)}
    return finish(ax, settings, xlabel="points", ylabel="height", **limits)


def _where_to_cut(
    heights: Vector, n_clusters: int | None, height: float | None
) -> tuple[int, float | None]:
    """Return the number of clusters, and the height of the line that divides them, if any."""
    if height is not None:
        if n_clusters is not None:
            raise ValueError("Give either n_clusters or height, not both.")
        return 1 + int(np.sum(heights > check_number("height", height, at_least=0))), height
    k, n = 1 if n_clusters is None else check_integer("n_clusters", n_clusters), len(heights) + 1
    if k > n:
        raise ValueError(f"n_clusters is {k}, but the hierarchy has only {n} points.")
    return k, float(np.append(0, heights)[-k:][:2].mean()) if k > 1 else None


def _cluster_of_nodes(children: Indices, n_clusters: int) -> Indices:
    """Each node's cluster, numbered by first appearance among the points; -1 above the cut."""
    n = len(children) + 1
    below_cut = 2 * n - n_clusters
    top = np.arange(2 * n - 1)
    for node in reversed(range(n, below_cut)):
        top[children[node - n]] = top[node]
    return np.concatenate([pd.factorize(top[:below_cut])[0], np.full(n_clusters - 1, -1)])
