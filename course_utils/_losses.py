"""How far predictions fall from their targets."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import is_classifier

from course_utils._validation import check_choice

Loss: TypeAlias = Callable[[Any, Any], Any]
"""Takes targets and predictions, and gives each case's loss or their mean."""

LOSSES: dict[str, Loss] = {
    "squared": lambda y, predicted: (y - predicted.astype(float)) ** 2,
    "absolute": lambda y, predicted: np.abs(y - predicted.astype(float)),
    "zero_one": lambda y, predicted: y != predicted,
}


def choose_loss(loss: str | Loss | None, model: object) -> Loss:
    """By default the error rate for a classifier, and squared error for any other model."""
    if callable(loss):
        return loss
    if loss is None:
        classifies = hasattr(model, "__sklearn_tags__") and is_classifier(model)
        loss = "zero_one" if classifies else "squared"
    return LOSSES[check_choice("loss", loss, LOSSES)]
