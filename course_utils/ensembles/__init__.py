"""Trees, and the ensembles built from them: bagging, random forests and boosting."""

import numpy as np
import pandas as pd

from course_utils.ensembles import r_results
from course_utils.ensembles._adaboost import AdaBoostClassifier, adaboost_steps
from course_utils.ensembles._bagging import BaggingClassifier, BaggingRegressor, bagging_steps
from course_utils.ensembles._boosters import GradientBoostingClassifier, GradientBoostingRegressor
from course_utils.ensembles._evolution import error_evolution
from course_utils.ensembles._forest import RandomForestClassifier, RandomForestRegressor
from course_utils.ensembles._gradient_boosting import gradient_boosting_steps
from course_utils.ensembles._growing import grow_tree
from course_utils.ensembles._tree import TreeClassifier, TreeRegressor

__all__ = [
    "AdaBoostClassifier",
    "BaggingClassifier",
    "BaggingRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "TreeClassifier",
    "TreeRegressor",
    "adaboost_steps",
    "bagging_steps",
    "error_evolution",
    "gradient_boosting_steps",
    "grow_tree",
    "r_results",
]


def _warm_up() -> None:
    """Run every kernel once, so that it is compiled or loaded."""
    numbers, y = np.arange(40.0)[:, None], np.arange(40) // 20
    categories = pd.DataFrame({"kind": ["a", "b"] * 20})
    for model, X in (  # in the order in which the lectures need them
        (RandomForestRegressor(2), numbers),
        (BaggingRegressor(n_estimators=2), categories),
        (GradientBoostingRegressor(2), numbers),
        (GradientBoostingClassifier(2, max_bins=2), numbers),
    ):
        error_evolution(model.set_params(random_state=0).fit(X, y), X, y)
