import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from course_utils.evaluation import bias_variance, estimator_bias_variance

GRID = np.linspace(-1, 1, 20)


@pytest.mark.parametrize(("ddof", "bias", "mse"), [(0, -0.1, 0.19), (1, 0, 2 / 9)])
def test_variance_estimators_match_theory(ddof, bias, mse):
    result = estimator_bias_variance(
        lambda x: x.var(ddof=ddof), lambda rng: rng.normal(size=10), 1, random_state=0
    )
    assert result.bias == pytest.approx(bias, abs=3 * result.bias_standard_error)
    assert result.mse == pytest.approx(mse, rel=0.05)
    assert result.mse == pytest.approx(result.bias**2 + result.variance)


def test_least_squares_matches_theory():
    result = bias_variance(
        LinearRegression(), np.square, GRID, noise_sd=0.5, n_repeats=400, random_state=0
    )
    assert result.variance == pytest.approx(0.25 * 2 / 20, rel=0.15)  # σ² p / n
    assert result.bias_squared == pytest.approx(np.var(GRID**2), rel=0.01)
    new_targets = GRID**2 + np.random.default_rng(1).normal(0, 0.5, (400, 20))
    assert result.error == pytest.approx(np.mean((new_targets - result.predictions) ** 2), rel=0.05)


def test_drawn_inputs_add_variance_even_without_noise():
    def variance(X):
        options = {"noise_sd": 0, "n_repeats": 10, "random_state": 0}
        return bias_variance(LinearRegression(), np.square, X, GRID, **options).variance

    assert variance(GRID) == pytest.approx(0)
    assert variance(lambda rng: rng.uniform(-1, 1, 20)) > 0.001


def test_a_models_own_randomness_counts_and_follows_the_seed():
    model = make_pipeline(ExtraTreeRegressor(max_depth=1))
    first, again = (
        bias_variance(model, np.square, GRID, noise_sd=0, n_repeats=5, random_state=0)
        for _ in range(2)
    )
    assert first.variance == again.variance > 0.001
    assert model[0].random_state is None


def test_models_given_one_seed_meet_the_same_training_sets():
    def fitted_means(model):
        result = bias_variance(model, np.square, GRID, noise_sd=1, n_repeats=5, random_state=0)
        return result.predictions.mean(axis=1)

    np.testing.assert_allclose(
        fitted_means(LinearRegression()), fitted_means(DecisionTreeRegressor())
    )


def test_functions_that_do_not_give_one_number_are_refused():
    with pytest.raises(ValueError, match="one finite number for each of the 4 rows"):
        bias_variance(LinearRegression(), np.square, np.eye(4), noise_sd=1)
    with pytest.raises(ValueError, match="one finite number"):
        estimator_bias_variance(np.sort, lambda rng: rng.normal(size=3), 0, n_repeats=5)
