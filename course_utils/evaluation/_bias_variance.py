"""Bias and variance, measured by drawing many data sets from a known truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from course_utils._validation import (
    Matrix,
    Seed,
    Table,
    Vector,
    as_generator,
    as_matrix,
    check_integer,
    check_number,
)


@dataclass(frozen=True, eq=False, repr=False)
class SamplingDistribution:
    """An estimator's value on each simulated sample, beside the value that it aims at.

    Attributes
    ----------
    estimates : array of shape (n_repeats,)
        The estimate from each sample.
    truth : float
        The parameter's true value.
    """

    estimates: Vector
    truth: float

    @property
    def bias(self) -> float:
        """The mean estimate minus the truth."""
        return float(self.estimates.mean() - self.truth)

    @property
    def variance(self) -> float:
        """The mean squared distance of the estimates from their own mean."""
        return float(self.estimates.var())

    @property
    def mse(self) -> float:
        """The mean squared error, which equals `bias**2 + variance`."""
        return float(np.mean((self.estimates - self.truth) ** 2))

    @property
    def bias_standard_error(self) -> float:
        """How far `bias` is typically off because the simulation is finite."""
        return float(np.sqrt(self.variance / (len(self.estimates) - 1)))

    def __repr__(self) -> str:
        return (
            f"bias {self.bias:z.3f} (± {self.bias_standard_error:.3f}), "
            f"variance {self.variance:.3f}, mean squared error {self.mse:.3f}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """A regressor's expected squared error in three parts, averaged over the test points.

    Attributes
    ----------
    predictions : array of shape (n_repeats, n_test)
        One row for each simulated training set.
    truth : array of shape (n_test,)
        The true value at each test point.
    noise : float
        The variance of the noise, which no model can remove.
    """

    predictions: Matrix
    truth: Vector
    noise: float

    @property
    def bias_squared(self) -> float:
        """A finite simulation overstates this by about `variance / n_repeats`."""
        return float(np.mean((self.predictions.mean(axis=0) - self.truth) ** 2))

    @property
    def variance(self) -> float:
        """The variance of the predictions over the training sets."""
        return float(np.mean(self.predictions.var(axis=0)))

    @property
    def error(self) -> float:
        """The expected squared error: the sum of the three parts."""
        return self.bias_squared + self.variance + self.noise

    def __repr__(self) -> str:
        return (
            f"bias² {self.bias_squared:.4f} + variance {self.variance:.4f} "
            f"+ noise {self.noise:.4f} = error {self.error:.4f}"
        )


def estimator_bias_variance(
    estimator: Callable[[Any], float],
    draw: Callable[[np.random.Generator], Any],
    truth: float,
    *,
    n_repeats: int = 10_000,
    random_state: Seed = None,
) -> SamplingDistribution:
    """Apply an estimator of a parameter to many simulated samples. R: `replicate`.

    Parameters
    ----------
    estimator : function from a sample to a number
    draw : function from a NumPy generator to a sample
    truth : float
        The parameter's true value.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.evaluation import estimator_bias_variance
    >>> result = estimator_bias_variance(np.var, lambda rng: rng.normal(size=5), 1, random_state=0)
    >>> round(result.bias, 1)
    -0.2
    """
    truth, rng = check_number("truth", truth), as_generator(random_state)
    repeats = range(check_integer("n_repeats", n_repeats, minimum=2))
    estimates = np.array([estimator(draw(rng)) for _ in repeats], dtype=float)
    if estimates.size != n_repeats or not np.isfinite(estimates).all():
        raise ValueError("estimator must return one finite number for every sample.")
    return SamplingDistribution(estimates.ravel(), truth)


def bias_variance(
    model: Any,
    f: Callable[[Matrix], ArrayLike],
    X: Table | Callable[[np.random.Generator], Table],
    X_test: Table = None,
    *,
    noise_sd: float,
    n_repeats: int = 200,
    random_state: Seed = None,
) -> Decomposition:
    """Fit a regressor to many training sets y = f(X) + noise, and decompose its squared error.

    See Geman, Bienenstock and Doursat (1992), *Neural Computation* 4, 1-58.

    Parameters
    ----------
    model : anything with `fit` and `predict`
        It is copied for each training set. Its own randomness counts as variance: wherever its
        `random_state` is None, each copy gets a new seed.
    f : function from inputs of shape (n, p) to n true values
    X : array of shape (n, p) or (n,), or a function from a NumPy generator to one
        The training inputs: fixed, or drawn afresh for each training set.
    X_test : array of shape (n_test, p) or (n_test,), optional
        Where to measure the error. By default at the inputs `X`, or at one draw of them.
    noise_sd : float
        The standard deviation of the Gaussian noise.
    random_state : int, optional
        Models given the same seed meet the same training sets.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LinearRegression
    >>> from course_utils.evaluation import bias_variance
    >>> result = bias_variance(LinearRegression(), np.square, [-1, 0, 1], noise_sd=0, n_repeats=2)
    >>> result
    bias² 0.2222 + variance 0.0000 + noise 0.0000 = error 0.2222
    """
    noise_sd = check_number("noise_sd", noise_sd, at_least=0)
    rng = as_generator(random_state)
    draw = X if callable(X) else lambda _: X
    X_test = _inputs(draw(rng) if X_test is None else X_test, "X_test")
    predictions = np.empty((check_integer("n_repeats", n_repeats, minimum=2), len(X_test)))
    for repeat in range(n_repeats):
        X_train = _inputs(draw(rng), "X")
        y_train = _true_values(f, X_train) + rng.normal(0, noise_sd, len(X_train))
        fresh = _seeded_copy(model, int(rng.integers(2**31)))
        fresh.fit(X_train, y_train)
        predictions[repeat] = np.ravel(fresh.predict(X_test))
    return Decomposition(predictions, _true_values(f, X_test), noise_sd**2)


def _inputs(X: Table, name: str) -> Matrix:
    return as_matrix(np.asarray(X)[:, None] if np.ndim(X) == 1 else X, name=name)


def _true_values(f: Callable[[Matrix], ArrayLike], X: Matrix) -> Vector:
    values = np.asarray(f(X), dtype=float).ravel()
    if len(values) != len(X) or not np.isfinite(values).all():
        raise ValueError(f"f must return one finite number for each of the {len(X)} rows it gets.")
    return values


def _seeded_copy(model: Any, seed: int) -> Any:
    copy = clone(model, safe=False)
    parameters = copy.get_params() if hasattr(copy, "get_params") else {}
    for name, value in parameters.items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            copy.set_params(**{name: seed})
    return copy
