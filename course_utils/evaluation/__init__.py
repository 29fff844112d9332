"""Judging estimators, predictive models and clusterings."""

from course_utils.evaluation._agreement import (
    adjusted_rand_index,
    contingency_table,
    normalized_mutual_information,
    purity,
    rand_index,
)
from course_utils.evaluation._bias_variance import (
    Decomposition,
    SamplingDistribution,
    bias_variance,
    estimator_bias_variance,
)
from course_utils.evaluation._partitions import count_partitions, l1_cost, sum_of_squares
from course_utils.evaluation._polynomial import PolynomialRegressor
from course_utils.evaluation._resampling import ErrorEstimate, estimate_error, validation_errors
from course_utils.evaluation._silhouette import silhouette, silhouette_from_points
from course_utils.evaluation._splits import (
    Splits,
    bootstrap_splits,
    holdout_splits,
    kfold_splits,
    leave_one_out_splits,
    leave_p_out_splits,
    train_validation_test,
)

__all__ = [
    "Decomposition",
    "ErrorEstimate",
    "PolynomialRegressor",
    "SamplingDistribution",
    "Splits",
    "adjusted_rand_index",
    "bias_variance",
    "bootstrap_splits",
    "contingency_table",
    "count_partitions",
    "estimate_error",
    "estimator_bias_variance",
    "holdout_splits",
    "kfold_splits",
    "l1_cost",
    "leave_one_out_splits",
    "leave_p_out_splits",
    "normalized_mutual_information",
    "purity",
    "rand_index",
    "silhouette",
    "silhouette_from_points",
    "sum_of_squares",
    "train_validation_test",
    "validation_errors",
]
