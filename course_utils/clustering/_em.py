"""Expectation-maximisation for a mixture of Gaussians."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from course_utils._compile import kernel
from course_utils._linking import inner_kernel
from course_utils._validation import Matrix, Vector


class Mixture(NamedTuple):
    """Weights (k,), means (k, d) and covariances (k, d, d)."""

    weights: Vector
    means: Matrix
    covariances: Matrix


class Round(NamedTuple):
    """The mixture after an M step, each component's share in each row (k, n), and the fit."""

    mixture: Mixture
    responsibilities: Matrix
    log_likelihood: float


@partial(inner_kernel, makes_arrays=True)
def _cholesky(covariance: Matrix) -> Matrix:
    """Return the lower triangle L of L·Lᵀ = covariance; NaN spreads if there is none."""
    factor = np.zeros(covariance.shape)
    for a in range(len(factor)):
        for b in range(a + 1):
            rest = covariance[a, b]
            for c in range(b):
                rest -= factor[a, c] * factor[b, c]
            factor[a, b] = np.sqrt(rest) if a == b else rest / factor[b, b]
    return factor


@partial(inner_kernel, makes_arrays=True)
def _log_joint(columns: Matrix, mixture: Mixture) -> Matrix:
    """Return log(weight × density) for each component and row."""
    d, n = columns.shape
    logs, whitened = np.empty((len(mixture.weights), n)), np.empty((d, n))
    for v in range(len(logs)):
        factor, log = _cholesky(mixture.covariances[v]), logs[v]
        constant = np.log(mixture.weights[v]) - d / 2 * np.log(2 * np.pi)
        for a in range(d):
            constant -= np.log(factor[a, a])
        for i in range(n):
            log[i] = constant
        for a in range(d):
            z, mean, scale = whitened[a], mixture.means[v, a], 1 / factor[a, a]
            for i in range(n):
                z[i] = columns[a, i] - mean
            for b in range(a):
                slope, earlier = factor[a, b], whitened[b]
                for i in range(n):
                    z[i] -= slope * earlier[i]
            for i in range(n):
                z[i] *= scale
                log[i] -= z[i] * z[i] / 2
    return logs


@kernel
def expectation(columns: Matrix, mixture: Mixture) -> tuple[Matrix, Vector]:
    """Return each component's share in each row, by Bayes' rule, and each row's log density."""
    shares, log_density = _log_joint(columns, mixture), np.empty(columns.shape[1])
    for i in range(len(log_density)):
        top, total = shares[0, i], 0.0
        for v in range(1, len(shares)):
            top = max(top, shares[v, i])
        for v in range(len(shares)):
            shares[v, i] = 1.0 if shares[v, i] == top else np.exp(shares[v, i] - top)
            total += shares[v, i]
        for v in range(len(shares)):
            shares[v, i] /= total
        log_density[i] = top + np.log(total)
    return shares, log_density


def maximisation(columns: Matrix, responsibilities: Matrix, ridge: Matrix) -> Mixture:
    """Fit each component to all rows, weighted by its share in them."""
    sizes = responsibilities.sum(axis=1) + 1e-300  # a component may have lost every row
    means = responsibilities @ columns.T / sizes[:, None]
    covariances = np.empty((len(sizes), *ridge.shape))
    for v, shares in enumerate(responsibilities):
        deviations = columns - means[v, :, None]
        covariances[v] = (deviations * shares) @ deviations.T
    return Mixture(sizes / columns.shape[1], means, covariances / sizes[:, None, None] + ridge)


def em(columns: Matrix, responsibilities: Matrix, ridge: Matrix, tol: float) -> Iterator[Round]:
    """Refit the components and re-share the rows, until the log-likelihood stops rising."""
    previous = -np.inf
    while True:
        mixture = maximisation(columns, responsibilities, ridge)
        responsibilities, log_density = expectation(columns, mixture)
        log_likelihood = float(log_density.sum())
        yield Round(mixture, responsibilities, log_likelihood)
        gain = (log_likelihood - previous) / len(log_density)
        if gain <= tol or np.isnan(gain):  # NaN if a component has collapsed
            return
        previous = log_likelihood
