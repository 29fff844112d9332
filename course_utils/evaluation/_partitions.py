"""How many partitions there are, and what one costs."""

from math import comb, factorial
from typing import Any

import numpy as np
import pandas as pd

from course_utils._labels import read_labels
from course_utils._validation import Matrix, Table, as_matrix, check_integer


def count_partitions(n: int, k: int) -> int:
    """Count, exactly, the ways to divide n cases into k non-empty groups.

    This is N(n, k), a Stirling number of the second kind.

    Examples
    --------
    >>> from course_utils.evaluation import count_partitions
    >>> count_partitions(4, 2)
    7
    >>> f"{count_partitions(100, 5):.2e}"
    '6.57e+67'
    """
    n, k = check_integer("n", n, minimum=0), check_integer("k", k, minimum=0)
    if k > n:
        return 0
    return sum((-1) ** (k - i) * comb(k, i) * i**n for i in range(k + 1)) // factorial(k)


def sum_of_squares(X: Table, labels: Any) -> float:
    """Sum the squared Euclidean distances from each row to the mean of its cluster.

    k-means minimises this; R calls it `tot.withinss`. Noise (-1) counts as one more cluster.

    Examples
    --------
    >>> from course_utils.evaluation import sum_of_squares
    >>> sum_of_squares([[0], [1], [11], [50]], [0, 0, 0, 1])
    74.0
    """
    return float(np.square(_deviations(X, labels, "mean")).sum())


def l1_cost(X: Table, labels: Any) -> float:
    """Sum the Manhattan distances from each row to the column-wise median of its cluster.

    Noise (-1) counts as one more cluster.

    Examples
    --------
    >>> from course_utils.evaluation import l1_cost
    >>> l1_cost([[0], [1], [11], [50]], [0, 0, 0, 1])
    11.0
    """
    return float(np.abs(_deviations(X, labels, "median")).sum())


def _deviations(X: Table, labels: Any, centre: str) -> Matrix:
    points = as_matrix(X)
    codes, _ = read_labels(labels, len(points))
    return points - pd.DataFrame(points).groupby(codes).agg(centre).to_numpy()[codes]
