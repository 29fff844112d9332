import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from course_utils.datasets import load_boston
from course_utils.evaluation import PolynomialRegressor


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(PolynomialRegressor(2), on_skip=None, on_fail=None)
    assert [r["check_name"] for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("degree", [0, 1, 5, 12])
def test_it_fits_numpys_polynomial(degree):
    boston = load_boston()
    theirs = np.polynomial.Polynomial.fit(boston["lstat"], boston["medv"], degree)
    ours = PolynomialRegressor(degree).fit(boston[["lstat"]], boston["medv"])
    np.testing.assert_allclose(ours.predict(boston[["lstat"]]), theirs(boston["lstat"]))
