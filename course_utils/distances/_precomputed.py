"""Checks of distance matrices that come from the user."""

import warnings

import numpy as np

from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Matrix, Table, as_matrix
from course_utils.distances._kernels import count_faults

_ROUNDING = 1e-6  # of single precision, and of distances computed through dot products
FILL_ADVICE = "Fill the missing values with course_utils.imputation.knn_impute, or drop such rows."
LOGICAL_ADVICE = (
    "Gower's coefficient leaves out a true-or-false column where both rows are False. If two "
    'Falses mean agreement, convert such columns with .astype("category").'
)
ANY_ADVICE = f"{LOGICAL_ADVICE} Or are values missing? {FILL_ADVICE}"


def warn_if_distances(points: Matrix) -> None:
    """Warn if a table that is about to be used as cases has the marks of a distance matrix."""
    if not 2 < len(points) == points.shape[1]:
        return
    noise = _ROUNDING * points.max()
    if (
        noise > 0
        and points.min() >= 0
        and points.diagonal().max() <= noise
        and all(np.abs(row - points[:, i]).max() <= noise for i, row in enumerate(points))
    ):
        warnings.warn(
            f"X looks like a distance matrix, but is read as {len(points)} cases with "
            f"{len(points)} columns. Pass the cases themselves, or use a method that takes "
            'metric="precomputed", such as PAM or Agglomerative.',
            stacklevel=4,
        )


def as_distances_to_cases(X: Table) -> Matrix:
    """Return a matrix of known, non-negative distances, of any shape."""
    D = as_matrix(X, allow_missing=True, name="the distance matrix")
    if not D.min() >= 0:
        check_known(D)
        i, j = np.unravel_index(D.argmin(), D.shape)
        raise ValueError(
            f"Negative values in data: the distance matrix holds {D[i, j]:g} in row {i}, column "
            f"{j}. Pass dissimilarities, such as dist(X) or daisy(X), not similarities."
        )
    return D


def as_distance_matrix(X: Table) -> Matrix:
    """Return a square, symmetric matrix of distances with zeros on its diagonal."""
    if _is_clean(X):
        return X
    if not hasattr(X, "columns") and np.ndim(X) == 1:
        raise ValueError(
            "The distance matrix must be square, but has one dimension. Convert the output of "
            "pdist with scipy.spatial.distance.squareform, or use dist(X)."
        )
    D = as_distances_to_cases(X)
    if D.shape[0] != D.shape[1]:
        raise ValueError(
            f"The distance matrix must be square, but has {D.shape[0]} rows and {D.shape[1]} "
            "columns. If these are the cases themselves, pass dist(X) or daisy(X)."
        )
    if _is_clean(D):
        return D
    noise = _ROUNDING * D.max()
    if D[(i := int(D.diagonal().argmax())), i] > noise:
        raise ValueError(
            f"The distance matrix puts row {i} at {D[i, i]:g} from itself, not 0. "
            "Pass dissimilarities, such as dist(X) or daisy(X), not similarities or cases."
        )
    for i, row in enumerate(D):
        if abs(row[(j := np.abs(row - D[:, i]).argmax())] - D[j, i]) > noise:
            raise ValueError(
                f"The distance matrix is not symmetric: [{i}, {j}] is {D[i, j]:g} but [{j}, {i}] "
                f"is {D[j, i]:g}. Fill both triangles, or average them with (D + D.T) / 2."
            )
    D = (D + D.T) / 2
    np.fill_diagonal(D, 0.0)
    return D


def _is_clean(D: Table) -> bool:
    """Tell, in one pass, whether D can go to the kernels as it stands."""
    return (
        type(D) is np.ndarray
        and D.dtype == np.float64
        and D.ndim == 2
        and 0 < D.shape[0] == D.shape[1]
        and D.flags.carray
        and not D.diagonal().any()
        and not any(spread_ranges(lambda a, b: count_faults(D, a, b), len(D), D.size, 8))
    )


def check_known(
    D: Matrix,
    sources: Indices | None = None,
    targets: Indices | None = None,
    advice: str = ANY_ADVICE,
) -> Matrix:
    """Return D, the distances from rows `sources` to rows `targets`, unless one is unknown."""
    largest = D.max(initial=0.0)
    if np.isnan(largest):
        i, j = divmod(int(np.isnan(D).argmax()), D.shape[1])
        raise ValueError(
            f"The distance between rows {i if sources is None else sources[i]} and "
            f"{j if targets is None else targets[j]} is missing (NaN): they have no column to be "
            f"compared on. {advice}"
        )
    if np.isinf(largest):
        raise ValueError("Some distances overflow to infinity. Rescale the columns.")
    return D
