"""Twenty train/test splits of each data set, drawn by R, and the test errors that R got on them.

A random method cannot give R's digits, but on the same splits it should give R's spread.
`r_results.json` records the R call and package version behind each result.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from course_utils._validation import Indices, Vector, check_choice


@cache
def _results() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("r_results.json").read_bytes())


def splits(data_set: str) -> list[tuple[Indices, Indices]]:
    """Return the (train, test) row positions for "boston", "iris", "glass" or "breast_cancer".

    Examples
    --------
    >>> from course_utils.ensembles import r_results
    >>> train, test = r_results.splits("boston")[0]
    >>> len(train), len(test)
    (354, 152)
    """
    stored = _results()["splits"]
    drawn = stored[check_choice("data_set", data_set, stored)]
    rows = np.arange(drawn["n_rows"])
    return [(np.delete(rows, test), rows[test]) for test in drawn["test_rows"]]


def scores(example: str) -> Vector:
    """Return R's test error on each split: mean absolute error on Boston, error rate elsewhere.

    Examples
    --------
    >>> from course_utils.ensembles import r_results
    >>> print(f"{r_results.scores('rpart_boston').mean():.3f}")
    3.325
    """
    stored = _results()["examples"]
    return np.array(stored[check_choice("example", example, stored)]["scores"])


def error_curves(example: str) -> pd.DataFrame:
    """Return R's `errorevol` on the `train` and `test` rows, averaged over the splits.

    `example` is "bagging_breast_cancer" or "boosting_breast_cancer". The index counts the trees.
    """
    stored = {
        name: result for name, result in _results()["examples"].items() if "mean_curves" in result
    }
    curves = pd.DataFrame(stored[check_choice("example", example, stored)]["mean_curves"])
    return curves.set_axis(curves.index + 1)
