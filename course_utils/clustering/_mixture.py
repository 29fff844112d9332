"""Clustering by a mixture of Gaussians."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from course_utils._labels import rank_by_appearance, read_labels
from course_utils._validation import (
    Indices,
    Matrix,
    Seed,
    Table,
    Vector,
    as_generator,
    as_matrix,
    check_choice,
    check_integer,
    check_number,
    remember_features,
)
from course_utils.clustering._base import Clusterer, check_cluster_count, listed, run
from course_utils.clustering._em import Mixture, Round, em, expectation
from course_utils.clustering._kmeans import KMeans


class MixtureStep(NamedTuple):
    """The components after one round of EM, and what they make of the rows."""

    weights: Vector
    centres: Matrix
    covariances: Matrix
    responsibilities: Matrix
    labels: Indices
    log_likelihood: float


def _rounds(points: Matrix, codes: Indices, ridge: float, tol: float) -> Iterator[Round]:
    columns = points.T.copy()
    varies = columns.max(axis=1) > columns.min(axis=1)
    scales = np.where(varies, columns.var(axis=1), 1.0)
    widening = np.diag(check_number("ridge", ridge, at_least=0) * scales)
    shares = (codes == np.arange(codes.max() + 1)[:, None]).astype(np.float64)
    return em(columns, shares, widening, check_number("tol", tol, at_least=0))


def _as_step(state: Round) -> MixtureStep:
    if not np.isfinite(state.log_likelihood):
        raise ValueError(
            "A component has collapsed onto too few distinct rows to have a covariance. "
            "Raise ridge, or ask for fewer components."
        )
    shares = state.responsibilities
    return MixtureStep(*state.mixture, shares.T, shares.argmax(axis=0), state.log_likelihood)


def em_steps(
    X: Table, labels: Any, ridge: float = 1e-9, tol: float = 1e-9
) -> Iterator[MixtureStep]:
    """Yield the mixture after each round of EM, starting from a partition of the rows.

    Examples
    --------
    >>> *_, last = em_steps([[0], [1], [2], [10], [11], [12]], [0, 0, 1, 1, 1, 1])
    >>> last.centres.ravel().round(3)
    array([ 1., 11.])
    """
    points = as_matrix(X)
    return map(_as_step, _rounds(points, read_labels(labels, len(points))[0], ridge, tol))


class GaussianMixture(Clusterer):
    """Model the rows as draws from k Gaussians, each with its own weight, mean and covariance.

    Dempster, Laird and Rubin (1977); `mclust::Mclust(x, G=k, modelNames="VVV")` in R.

    Parameters
    ----------
    n_components : int
    init : "kmeans" or sequence of length n
        The partition that EM starts from: that of `KMeans`, or one label for each row.
    ridge : float
        The share of each column's variance added to every component's, so that none can shrink
        to a point.
    max_iter : int
    tol : float
        Stop when a round adds less than this to the mean log-likelihood of a row.
    random_state : int, Generator or None

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        The likeliest component of each row.
    weights_, means_, covariances_ : ndarray of shapes (k,), (k, d) and (k, d, d)
    log_likelihood_ : float
    n_iter_ : int

    Examples
    --------
    >>> GaussianMixture(2, random_state=0).fit([[0], [2], [10], [11], [12]]).weights_.round(2)
    array([0.4, 0.6])
    """

    def __init__(
        self,
        n_components: int = 2,
        init: Any = "kmeans",
        ridge: float = 1e-9,
        max_iter: int = 10_000,
        tol: float = 1e-9,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.ridge = ridge
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Fit the mixture to the rows of `X`, which must be numbers without gaps."""
        points = as_matrix(X)
        k = check_cluster_count(self.n_components, len(points), "n_components")
        max_iter = check_integer("max_iter", self.max_iter)
        rounds = _rounds(points, self._start(points, k), self.ridge, self.tol)
        last, self.n_iter_, converged = run(rounds, max_iter)
        step = _as_step(last)
        if not converged:
            self._warn_unconverged(max_iter)
        rank = rank_by_appearance(step.labels, len(step.weights))
        self.weights_, self.means_, self.covariances_ = (a[rank.argsort()] for a in last.mixture)
        self.labels_, self.log_likelihood_ = rank[step.labels], step.log_likelihood
        remember_features(self, X, points.shape[1])
        return self

    def _start(self, points: Matrix, k: int) -> Indices:
        if isinstance(self.init, str):
            check_choice("init", self.init, ["kmeans"])
            return KMeans(k, n_init=5, random_state=as_generator(self.random_state)).fit_predict(
                points
            )
        codes, names = read_labels(self.init, len(points), "init")
        if len(names) != k:
            raise ValueError(
                f"init has {len(names)} groups but n_components is {k}. Make them agree."
            )
        return codes

    def _expect(self, X: Table) -> tuple[Matrix, Vector]:
        columns = self._new_points(X).T.copy()
        parts = self.weights_, self.means_, self.covariances_
        return expectation(columns, Mixture(*(np.array(part, order="C") for part in parts)))

    def predict_proba(self, X: Table) -> Matrix:
        """Return the probability that each row came from each component, with shape (n, k)."""
        return self._expect(X)[0].T

    def predict(self, X: Table) -> Indices:
        """Return the likeliest component of each row."""
        return self._expect(X)[0].argmax(axis=0)

    def score_samples(self, X: Table) -> Vector:
        """Return the logarithm of the mixture's density at each row."""
        return self._expect(X)[1]

    def score(self, X: Table, y: object = None) -> float:
        """Return the mean log-likelihood of a row."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Table) -> float:
        """Return the Bayesian information criterion. Lower is better; mclust reverses the sign."""
        log_density, (k, d) = self.score_samples(X), self.means_.shape
        n_parameters = k - 1 + k * d + k * d * (d + 1) // 2
        return float(n_parameters * np.log(len(log_density)) - 2 * log_density.sum())

    def _summary_lines(self) -> Iterator[str]:
        yield self._headline("Gaussian mixture")
        yield f"Weights: {listed(f'{weight:.3f}' for weight in self.weights_)}"
        yield "Means:"
        yield self._table(self.means_)
        yield f"Log-likelihood: {self.log_likelihood_:.2f}"
