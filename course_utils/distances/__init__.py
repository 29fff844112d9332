"""Distances between the rows of a table, as R's `dist` and `daisy` compute them."""

from typing import Any

import numpy as np

from course_utils._columns import as_frame, describe_columns
from course_utils._validation import Matrix, Table, check_choice, check_number
from course_utils.distances._measures import (
    ANGLES,
    POWERS_AND_ROOTS,
    Gower,
    Minkowski,
    numeric_measure,
)
from course_utils.distances._precomputed import as_distance_matrix

__all__ = ["daisy", "dist"]


def dist(X: Table, metric: str = "euclidean", p: float = 2) -> Matrix:
    """Return the distance between every two rows of a numeric table, like R's `dist`.

    Parameters
    ----------
    X : array or DataFrame of shape (n, n_columns)
        Numbers. Where values are missing, two rows are compared on the columns that both have,
        and the sum is scaled up to the full number of columns.
    metric : {"euclidean", "manhattan", "sqeuclidean", "minkowski", "cosine", "correlation"}
        "cosine" is 1 minus the cosine of the angle between two rows, and "correlation" is 1
        minus their correlation, as in SciPy. These two take no missing values.
    p : float
        The power of the Minkowski distance.

    Returns
    -------
    ndarray of shape (n, n)
        NaN where two rows have no column in common.

    Examples
    --------
    >>> from course_utils.distances import dist
    >>> dist([[0, 0], [3, 4]])
    array([[0., 5.],
           [5., 0.]])
    """
    check_choice("metric", metric, [*POWERS_AND_ROOTS, "minkowski", *ANGLES])
    p = check_number("p", p, above=0)
    if p != 2 and metric != "minkowski":
        raise ValueError(f"p={p:g} has no effect on metric={metric!r}. Add metric='minkowski'.")
    measure = Minkowski(p, p) if metric == "minkowski" else numeric_measure(metric)
    return measure.pairwise(measure.encode(X))


def daisy(
    frame: Table, metric: str | None = None, standardize: bool = False, weights: Any = None
) -> Matrix:
    """Return the dissimilarities in a table of any column types, like R's `cluster::daisy`.

    Gower's coefficient (Gower, 1971) is a weighted mean over the columns that two rows both have.
    Numbers, dates, durations and the positions of ordered categories contribute their difference
    over the column's range. Text and unordered categories contribute 0 if equal and 1 if not. So
    do logical columns, but one that is False in both rows is left out; make it a category to count
    that as agreement.

    Parameters
    ----------
    frame : DataFrame or array of shape (n, n_columns)
    metric : {"euclidean", "manhattan", "gower"}, optional
        By default Euclidean if every column is numeric and there are no weights, else Gower.
    standardize : bool
        Divide each column by its mean absolute deviation. Gower always divides by the range.
    weights : sequence or mapping, optional
        Gower's weight for each column, in order or by name. A column not named has weight 1.

    Returns
    -------
    ndarray of shape (n, n)
        NaN where two rows have no column to be compared on.

    Examples
    --------
    >>> import pandas as pd
    >>> from course_utils.distances import daisy
    >>> daisy(pd.DataFrame({"age": [20, 30, 60], "eyes": ["blue", "brown", "blue"]}))[0]
    array([0.   , 0.625, 0.5  ])
    """
    if metric is None:
        mixed = any(column.kind != "numeric" for column in describe_columns(as_frame(frame)))
        metric = "gower" if mixed or weights is not None else "euclidean"
    if check_choice("metric", metric, ["euclidean", "manhattan", "gower"]) == "gower":
        gower = Gower(frame, weights)
        return gower.pairwise(gower.encode(frame))
    if weights is not None:
        raise ValueError(f"weights need metric='gower', not {metric!r}.")
    measure = numeric_measure(metric)
    rows = measure.encode(frame)
    return measure.pairwise(_standardized(rows) if standardize else rows)


def _standardized(rows: Matrix) -> Matrix:
    counts = np.maximum((~np.isnan(rows)).sum(axis=0), 1)
    centred = rows - np.nansum(rows, axis=0) / counts
    spread = np.nansum(np.abs(centred), axis=0) / counts
    return centred / np.where(spread > 0, spread, 1.0)


def _warm_up() -> None:
    as_distance_matrix(dist(np.eye(2)))
    daisy(np.eye(2), "gower")
