import numpy as np
import pandas as pd
import pytest

from course_utils import checks
from tests.support.failing import failure


def shuffled(seed):
    return np.random.default_rng(seed).permutation(20)


def test_a_seeded_result_may_have_any_structure():
    checks.seeded(lambda seed: {"pairs": [(shuffled(seed), shuffled(seed)[:3])]})
    checks.seeded(lambda seed: pd.DataFrame({"row": shuffled(seed)}))


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (lambda seed: shuffled(None), "different results"),
        (lambda seed: shuffled(seed or None), "different results"),
        (lambda seed: shuffled(42), "Every seed"),
    ],
)
def test_a_misused_seed_is_named(run, words):
    assert words in failure(checks.seeded, run).hint


def test_a_result_need_not_vary():
    checks.seeded(lambda seed: 3, varies=False)
    failure(checks.seeded, lambda seed: shuffled(None), varies=False)


def test_in_200_seeds_right_draws_always_pass_and_wrong_ones_never():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        checks.average(rng.normal(3, 2, 500), 3, "mean", sd=2)
        failure(checks.average, rng.normal(4, 2, 500), 3, "mean", sd=2)
        checks.equally_likely(rng.integers(6, size=600), range(6), "die")
        failure(checks.equally_likely, rng.integers(5, size=600), range(6), "die")
        failure(checks.equally_likely, rng.binomial(5, 0.5, size=600), range(6), "die")


@pytest.mark.parametrize("draws", [[], [np.nan], [70]])
def test_no_draws_and_impossible_draws_fail(draws):
    failure(checks.average, draws, 0, "mean", sd=1)
    failure(checks.equally_likely, draws, [0, 1], "coin")
