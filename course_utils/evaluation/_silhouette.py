"""Silhouette widths (Rousseeuw, 1987)."""

from typing import Any

import numpy as np

from course_utils._compile import kernel
from course_utils._labels import NOISE, read_labels
from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Matrix, Table, Vector, check_choice
from course_utils.distances._measures import measure_rows
from course_utils.distances._precomputed import as_distance_matrix

_WIDTH_OF_NOISE = {"cluster": np.nan, "zero": 0.0, "drop": np.nan}


@kernel
def _total(row: Vector, members: Indices) -> float:
    """Sum `row` over `members`, in two chains so that one addition need not wait for the last."""
    even = odd = 0.0
    for t in range(len(members) // 2):
        even += row[np.uint64(members[2 * t])]
        odd += row[np.uint64(members[2 * t + 1])]
    return even + odd + (row[members[-1]] if len(members) % 2 else 0.0)


@kernel
def fill_widths(D: Matrix, own: Indices, members: Indices, edges: Indices, out: Vector) -> None:
    """Set each row's width. Cluster c has the columns `members[edges[c]:edges[c + 1]]` of D."""
    for i in range(len(D)):
        if own[i] == NOISE:
            continue
        a, b = np.nan, np.inf
        for cluster in range(len(edges) - 1):
            size = edges[cluster + 1] - edges[cluster]
            total = _total(D[i], members[edges[cluster] : edges[cluster + 1]])
            if cluster == own[i]:
                a = total / (size - 1)
            else:
                b = min(b, total / size)
        out[i] = (b - a) / max(a, b) if a < b or b < a else 0.0  # a is NaN for a lone row


def silhouette(distances: Table, labels: Any, noise: str = "cluster") -> Vector:
    """Return the silhouette width of each row, like R's `cluster::silhouette`.

    The width is (b − a) / max(a, b), where a is the row's mean distance to the other members of
    its cluster and b its mean distance to the nearest other cluster. A row alone scores 0.

    Parameters
    ----------
    distances : array of shape (n, n)
        From `dist` or `daisy`.
    labels : sequence of length n
        The cluster of each row; -1 marks noise.
    noise : {"cluster", "zero", "drop"}
        "cluster" treats the noise as one more cluster, as R does, so every method is scored on
        a partition of the same rows. "zero" leaves noise out of a and b and gives it width 0.
        "drop" gives it NaN instead: a plain mean is then NaN too, because a mean over the rest
        flatters a method that discards its hard cases.

    Returns
    -------
    ndarray of shape (n,)

    Examples
    --------
    >>> from course_utils.distances import dist
    >>> from course_utils.evaluation import silhouette
    >>> silhouette(dist([[0], [1], [5]]), [0, 0, 1])
    array([0.8 , 0.75, 0.  ])
    """
    D = as_distance_matrix(distances)
    own, members, edges, widths = _group(labels, len(D), noise)
    spread_ranges(
        lambda a, b: fill_widths(D[a:b], own[a:b], members, edges, widths[a:b]), len(D), D.size
    )
    return widths


def silhouette_from_points(
    X: Table, labels: Any, metric: str = "euclidean", noise: str = "cluster"
) -> Vector:
    """Return the same widths as `silhouette`, from the cases themselves, in memory linear in n.

    Parameters
    ----------
    X : array or DataFrame of shape (n, n_columns)
    labels : sequence of length n
    metric : {"euclidean", "manhattan", "sqeuclidean", "gower", "precomputed"}
    noise : {"cluster", "zero", "drop"}
        As for `silhouette`.

    Examples
    --------
    >>> from course_utils.evaluation import silhouette_from_points
    >>> silhouette_from_points([[0], [1], [5], [90]], [0, 0, 1, -1], noise="zero")
    array([0.8 , 0.75, 0.  , 0.  ])
    """
    measure, rows = measure_rows(X, metric)
    own, members, edges, widths = _group(labels, len(rows), noise)
    in_order = np.arange(len(members))

    def score(block: Matrix, first: int) -> None:
        part = slice(first, first + len(block))
        fill_widths(block, own[part], in_order, edges, widths[part])

    measure.over_blocks(score, rows, np.arange(len(rows)), members)
    return widths


def _group(labels: Any, n: int, noise: str) -> tuple[Indices, Indices, Indices, Vector]:
    """Return each row's cluster, the rows by cluster, where each begins, and blank widths."""
    check_choice("noise", noise, _WIDTH_OF_NOISE)
    own, names = read_labels(labels, n)
    if noise != "cluster":
        is_cluster = np.array([name != NOISE for name in names])
        own = np.where(is_cluster, is_cluster.cumsum() - 1, NOISE)[own]
    edges = np.bincount(own + 1).cumsum()
    if len(edges) < 3:
        raise ValueError(
            f"A silhouette compares clusters, so it needs at least 2, but labels has "
            f"{len(edges) - 1}. Ask for more clusters or, with DBSCAN, change eps."
        )
    members = own.argsort(kind="stable")[edges[0] :]
    return own, members, edges - edges[0], np.full(n, _WIDTH_OF_NOISE[noise])


def _warm_up() -> None:
    silhouette_from_points(np.eye(2), [0, 1])
