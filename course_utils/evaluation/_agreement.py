"""Supervised scores: how well clusters agree with classes that are known from elsewhere.

None depends on how either side is numbered. Noise (-1) counts as one more cluster.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from course_utils._labels import read_labels
from course_utils._validation import Indices


def contingency_table(truth: Any, labels: Any) -> pd.DataFrame:
    """Count the rows of each class in each cluster, like R's `table(truth, labels)`.

    Examples
    --------
    >>> from course_utils.evaluation import contingency_table
    >>> contingency_table(["a", "a", "b"], [0, 1, 1]).to_numpy()
    array([[1, 1],
           [0, 1]])
    """
    counts, classes, clusters = _cross_count(truth, labels)
    table = pd.DataFrame(
        counts.toarray(), pd.Index(classes, name="class"), pd.Index(clusters, name="cluster")
    )
    return table.sort_index().sort_index(axis="columns")


def purity(truth: Any, labels: Any) -> float:
    """Return the share of rows in the commonest class of their cluster.

    It never falls when a cluster is split, so compare it only between equal numbers of clusters.

    Examples
    --------
    >>> from course_utils.evaluation import purity
    >>> purity(["a", "a", "a", "b"], [0, 0, 1, 1])
    0.75
    """
    counts, _, _ = _cross_count(truth, labels)
    return float(counts.max(axis=0).sum() / counts.sum())


def rand_index(truth: Any, labels: Any) -> float:
    """Return the share of pairs of rows that both put together, or both apart (Rand, 1971).

    Examples
    --------
    >>> from course_utils.evaluation import rand_index
    >>> rand_index(["a", "a", "a", "b"], [0, 0, 1, 1])
    0.5
    """
    both, in_class, in_cluster, pairs = _pair_counts(truth, labels)
    return (pairs - in_class - in_cluster + 2 * both) / pairs if pairs else 1.0


def adjusted_rand_index(truth: Any, labels: Any) -> float:
    """Return the Rand index rescaled to 0 for chance and 1 for perfect agreement.

    Hubert and Arabie (1985); `mclust::adjustedRandIndex` in R.

    Examples
    --------
    >>> from course_utils.evaluation import adjusted_rand_index
    >>> adjusted_rand_index(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    both, in_class, in_cluster, pairs = _pair_counts(truth, labels)
    by_chance = 2 * in_class * in_cluster
    room = (in_class + in_cluster) * pairs - by_chance
    return (2 * both * pairs - by_chance) / room if room else 1.0


def normalized_mutual_information(truth: Any, labels: Any) -> float:
    """Return the information that classes and clusters share, over the mean of their entropies.

    Examples
    --------
    >>> from course_utils.evaluation import normalized_mutual_information
    >>> normalized_mutual_information(["a", "a", "b", "b"], [0, 1, 0, 1])
    0.0
    """
    counts, _, _ = _cross_count(truth, labels)
    apart = _entropy(counts.sum(axis=0)) + _entropy(counts.sum(axis=1))
    return max(0.0, 2 * (apart - _entropy(counts.data)) / apart) if apart else 1.0


def _cross_count(truth: Any, labels: Any) -> tuple[coo_array, list[Any], list[Any]]:
    rows, classes = read_labels(truth, name="truth")
    columns, clusters = read_labels(labels, len(rows))
    counts = coo_array((np.ones(len(rows), np.int64), (rows, columns)))
    return counts.tocsr().tocoo(), classes.tolist(), clusters.tolist()  # CSR adds up the repeats


def _pair_counts(truth: Any, labels: Any) -> list[int]:
    """Count the pairs of rows that share class and cluster, a class, a cluster, and all pairs."""
    counts, _, _ = _cross_count(truth, labels)
    groups = counts.data, counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    return [int(np.sum(sizes * (sizes - 1) // 2)) for sizes in groups]


def _entropy(sizes: Indices) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())
