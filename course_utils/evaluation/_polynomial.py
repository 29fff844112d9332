"""The model whose flexibility is a single whole number."""

from typing import Self

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import column_or_1d

from course_utils._validation import (
    Matrix,
    Table,
    Vector,
    as_matrix,
    check_features,
    check_integer,
    remember_features,
)


class PolynomialRegressor(RegressorMixin, BaseEstimator):
    """Least squares on powers of each column, without products. R: `lm(y ~ poly(x, degree))`.

    It fits Legendre polynomials of the rescaled columns. They span the same curves as raw
    powers, which at a high degree are so alike that rounding error would decide the fit.

    Parameters
    ----------
    degree : int
        The highest power. Degree 0 predicts the mean, and degree 1 is linear regression.

    Attributes
    ----------
    weights_ : array of shape (1 + n_features * degree,)
        The intercept, and then the coefficients of each column's Legendre polynomials.
    middle_ : array of shape (n_features,)
        The middle of each column's range in training.
    radius_ : array of shape (n_features,)
        Half of each column's range.

    Examples
    --------
    >>> from course_utils.evaluation import PolynomialRegressor
    >>> PolynomialRegressor(2).fit([[0], [1], [2]], [0, 1, 4]).predict([[3]]).round(6)
    array([9.])
    """

    def __init__(self, degree: int = 1) -> None:
        self.degree = degree

    def fit(self, X: Table, y: ArrayLike) -> Self:
        check_integer("degree", self.degree, minimum=0)
        inputs = as_matrix(X)
        targets = as_matrix(column_or_1d(y, warn=True)[:, None], name="y").ravel()
        if len(targets) != len(inputs):
            raise ValueError(f"y has {len(targets)} values, but X has {len(inputs)} rows.")
        remember_features(self, X, inputs.shape[1])
        low, high = inputs.min(axis=0), inputs.max(axis=0)
        self.middle_, self.radius_ = (low + high) / 2, np.where(high > low, (high - low) / 2, 1)
        self.weights_ = np.linalg.lstsq(self._basis(inputs), targets)[0]
        return self

    def predict(self, X: Table) -> Vector:
        check_features(self, X)
        return self._basis(as_matrix(X)) @ self.weights_

    def _basis(self, X: Matrix) -> Matrix:
        terms = legvander((X - self.middle_) / self.radius_, self.degree)[:, :, 1:]
        return np.column_stack([np.ones(len(X)), *terms.transpose(1, 0, 2)])
