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
from course_utils.clustering._centres import nearest_centre, pick_starts
from course_utils.clustering._em import Mixture, Round, em, expectation
from course_utils.clustering._kmeans import KMeans

_ROUNDING = 1e-12  # of a variance, as a share of its column's


class MixtureStep(NamedTuple):
    """The components after one round of EM, and what they make of the rows."""

    weights: Vector
    centres: Matrix
    covariances: Matrix
    responsibilities: Matrix
    labels: Indices
    log_likelihood: float


def _scales(columns: Matrix) -> Vector:
    """Return each column's variance, or 1 if it is constant."""
    return np.where(columns.max(axis=1) > columns.min(axis=1), columns.var(axis=1), 1.0)


def _merit(state: Round, scales: Vector, ridge: float) -> tuple[float, float]:
    """Rank a result by likelihood, but below any with fewer collapsed directions.

    A component that only the ridge holds open has a huge likelihood, and describes nothing.
    """
    if not np.isfinite(state.log_likelihood):
        return -np.inf, -np.inf
    spreads = np.linalg.eigvalsh(state.mixture.covariances / np.sqrt(np.outer(scales, scales)))
    return -float(np.sum(spreads < 1.01 * ridge + _ROUNDING)), state.log_likelihood


def _rounds(points: Matrix, codes: Indices, ridge: float, tol: float) -> Iterator[Round]:
    columns = points.T.copy()
    widening = np.diag(check_number("ridge", ridge, at_least=0) * _scales(columns))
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
    >>> from course_utils.clustering import em_steps
    >>> steps = list(em_steps([[0], [1], [2], [10], [11], [12]], [0, 0, 1, 1, 1, 1]))
    >>> steps[-1].centres.ravel().round(3)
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
    n_init : int
        The number of starts, of which the likeliest result is kept. EM often ends in a local
        optimum, so use 20 or more before comparing `bic` values. The first start is `init`; the
        others group the rows around random, well-spread ones. A result in which a component has
        collapsed onto a few rows is kept only if every start ends so.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        The likeliest component of each row.
    weights_ : ndarray of shape (n_components,)
    means_ : ndarray of shape (n_components, n_columns)
    covariances_ : ndarray of shape (n_components, n_columns, n_columns)
    log_likelihood_ : float
    n_iter_ : int

    Examples
    --------
    >>> from course_utils.clustering import GaussianMixture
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
        n_init: int = 1,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.ridge = ridge
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_init = n_init

    def fit(self, X: Table, y: object = None) -> Self:
        """Fit the mixture to the rows of `X`, which must be numbers without missing values."""
        points = self._training_points(X)
        k = check_cluster_count(self.n_components, len(points), "n_components")
        max_iter = check_integer("max_iter", self.max_iter)
        results = (
            run(_rounds(points, start, self.ridge, self.tol), max_iter)
            for start in self._starts(points, k)
        )
        scales = _scales(points.T)
        last, self.n_iter_, converged = max(
            results, key=lambda result: _merit(result[0], scales, self.ridge)
        )
        step = _as_step(last)
        if not converged:
            self._warn_unconverged(max_iter)
        rank = rank_by_appearance(step.labels, len(step.weights))
        self.weights_, self.means_, self.covariances_ = (a[rank.argsort()] for a in last.mixture)
        self.labels_, self.log_likelihood_ = rank[step.labels], step.log_likelihood
        remember_features(self, X, points.shape[1])
        return self

    def _starts(self, points: Matrix, k: int) -> Iterator[Indices]:
        n_init = check_integer("n_init", self.n_init)
        rng = as_generator(self.random_state)
        yield self._first_start(points, k, rng)
        # k-means would lead most starts to one partition, so these are left as they fall.
        for _ in range(n_init - 1):
            standard = points / np.sqrt(_scales(points.T))
            centres = pick_starts(standard, rng.random(k), True)
            if len(centres) == k:
                yield nearest_centre(standard, centres)

    def _first_start(self, points: Matrix, k: int, rng: np.random.Generator) -> Indices:
        if isinstance(self.init, str):
            check_choice("init", self.init, ["kmeans"])
            return KMeans(k, n_init=5, random_state=rng).fit_predict(points)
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
