"""The picture of a hierarchy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import is_valid_linkage, leaves_list

from course_utils._validation import Indices, check_integer
from course_utils.plots._style import axes_or_new, colour, finish

MOST_NAMED_LEAVES = 40


def dendrogram(
    linkage: ArrayLike,
    n_clusters: int | None = None,
    *,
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
        Where to cut. The branches below take the colours that `clusters` gives the same cut.
    names : iterable, optional
        One for each point. By default up to 40 points show their row numbers.
    """
    merges = np.asarray(linkage, dtype=float)
    is_valid_linkage(merges, throw=True, name="linkage")
    n = len(merges) + 1
    if n_clusters is not None and check_integer("n_clusters", n_clusters) > n:
        raise ValueError(f"n_clusters is {n_clusters}, but the hierarchy has only {n} points.")
    order, children = leaves_list(merges), merges[:, :2].astype(np.int64)
    x = np.concatenate([np.argsort(order), np.zeros(n - 1)])
    height = np.concatenate([np.zeros(n), merges[:, 2]])
    branches = []
    for node, pair in enumerate(children, start=n):
        x[node] = x[pair].mean()
        branches += [
            [(x[c], height[c]), (x[c], height[node]), (x[node], height[node])] for c in pair
        ]

    ax = axes_or_new(ax)
    cluster = _cluster_of_nodes(children, n_clusters or 1)
    colours = [colour(cluster[child]) for child in children.ravel()]
    ax.add_collection(LineCollection(branches, colors=colours, linewidths=1.2))
    if n_clusters is not None and n_clusters > 1:
        cut = height[-n_clusters:][:2].mean()
        ax.axhline(cut, color="black", linestyle="--", linewidth=1)
    ax.set_xticks([])
    if names is not None or n <= MOST_NAMED_LEAVES:
        texts = np.array([str(name) for name in (range(n) if names is None else names)])
        if len(texts) != n:
            raise ValueError(f"names has {len(texts)} entries. Give one for each of {n} points.")
        ax.set_xticks(range(n), texts[order], rotation=90 if len("".join(texts)) > 30 else 0)
    limits = {"xlim": (-1, n), "ylim": (0, 1.05 * height.max() or 1)}
    return finish(ax, settings, xlabel="points", ylabel="height", **limits)


def _cluster_of_nodes(children: Indices, n_clusters: int) -> Indices:
    """Each node's cluster, numbered by first appearance among the points; -1 above the cut."""
    n = len(children) + 1
    below_cut = 2 * n - n_clusters
    top = np.arange(2 * n - 1)
    for node in reversed(range(n, below_cut)):
        top[children[node - n]] = top[node]
    return np.concatenate([pd.factorize(top[:below_cut])[0], np.full(n_clusters - 1, -1)])
