"""What every tree and ensemble does at its boundary."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from course_utils._summary import SummaryMixin
from course_utils._validation import Table, Vector, check_features, remember_features
from course_utils.ensembles._inputs import as_table, as_target, class_target, numeric_target


class Model(SummaryMixin, BaseEstimator):
    """Reads tables and targets, for classifiers and regressors alike."""

    classes_: NDArray[Any]

    @property
    def _classifies(self) -> bool:
        return isinstance(self, ClassifierMixin)

    def _read_training(self, X: Table, y: ArrayLike) -> tuple[Table, Vector, NDArray[Any] | None]:
        """Return the table, the target as numbers, and the classes if there are any."""
        table = as_table(X)
        target = as_target(y, len(table))
        if self._classifies:
            return table, *class_target(target)
        return table, numeric_target(target), None

    def _remember(self, table: Table, classes: NDArray[Any] | None, target: Vector) -> None:
        """Mark the model as fitted. Called last, so that a failed fit changes nothing."""
        remember_features(self, table, table.shape[1])
        if classes is not None:
            self.classes_ = classes
            self._by_frequency = np.argsort(-np.bincount(target.astype(np.int64)), kind="stable")

    def _read_new(self, X: Table) -> Table:
        """Check a table to predict from. As in R, a DataFrame's columns are found by name."""
        names = getattr(self, "feature_names_in_", None)
        if names is not None and isinstance(X, pd.DataFrame):
            wanted, given = names.tolist(), X.columns.tolist()
            if given != wanted and set(given) >= set(wanted):
                X = X[wanted]
        check_features(self, X)
        return as_table(X)

    def _decode(self, answers: Vector) -> NDArray[Any]:
        return self.classes_[answers.astype(np.int64)] if self._classifies else answers

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
