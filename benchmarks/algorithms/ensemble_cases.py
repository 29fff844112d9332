"""Trees and ensembles.

Each model is fitted to the first 70% of a table whose last column is the target. The number of
members is the lecture's divided by the scale, but at least 6, so that R finishes in seconds.
DMwR2 is not on conda-forge, so `rpartXse` is timed as the two rpart calls that it consists of.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import sklearn.ensemble as sk
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.algorithms.case import Case, Peer
from benchmarks.algorithms.clustering_cases import _enlarged
from course_utils import ensembles as ours
from course_utils.datasets import load_boston, load_glass, load_iris

FEWEST_MEMBERS = 6
ROWS_TO_CHECK = 40  # a fit is checked by predicting these, which costs next to nothing

Build = Callable[[int, np.ndarray], Any]  # from the number of members and the target to a model

R_SETUP = """
library({library}); set.seed(0)
names(x)[ncol(x)] <- "y"
if ({classifies}) x$y <- factor(x$y)
train <- x[seq_len((nrow(x) * 7) %/% 10), ]; test <- x[-seq_len(nrow(train)), ]
members <- max({fewest}, {members} %/% (nrow(x) %/% {rows}))
number <- function(p) as.numeric(if (is.factor(p)) as.character(p) else p)
rpartXse <- function(data, se) {{
  tree <- rpart(y ~ ., data, cp = 0, minsplit = 6); t <- tree$cptable; low <- which.min(t[, 4])
  prune(tree, t[which(t[, 4] <= t[low, 4] + se * t[low, 5])[1], 1] + 1e-9)
}}
"""


@dataclass(frozen=True)
class Model:
    """A model as we, R and scikit-learn fit it."""

    name: str
    load: Callable[[], pd.DataFrame]
    members: int
    build: Build
    r_library: str
    r_fit: str  # from `train` and `members`
    r_predict: str  # from `model` and `new`
    peers: dict[str, Build] = field(default_factory=dict)
    r_scales: tuple[int, ...] = (1, 10, 100)


def cases_of(model: Model) -> list[Case]:
    """Return a case for fitting and a case for predicting."""
    source = model.load().sample(frac=1, random_state=0)
    classifies = source.dtypes.iloc[-1] == "category"
    fits: dict[object, Any] = {}  # left by the fit case, to spare the predict case a second fit

    def data(scale: int) -> pd.DataFrame:
        table = source.copy() if scale == 1 else _enlarged(source, len(source) * scale)
        target = table.pop(table.columns[-1])
        return table.assign(y=target.cat.codes if classifies else target).copy()

    def divide(table: Any) -> tuple[Any, np.ndarray, Any, int]:
        cells, n_train = getattr(table, "iloc", table), len(table) * 7 // 10
        members = max(FEWEST_MEMBERS, model.members // (len(table) // len(source)))
        return cells[:n_train, :-1], np.asarray(cells[:n_train, -1]), cells[n_train:, :-1], members

    def fitting(build: Build) -> Callable[[Any], Any]:
        def fit(parts: Any) -> Any:
            X, y, new, members = parts
            fits[build, type(X), len(X)] = result = build(members, y).fit(X, y)
            return result.predict(new[:ROWS_TO_CHECK])

        return fit

    def fitted(build: Build) -> Callable[[Any], Any]:
        def prepare(table: Any) -> Any:
            X, y, new, members = divide(table)
            earlier = fits.pop((build, type(X), len(X)), None)
            return (build(members, y).fit(X, y) if earlier is None else earlier), new

        return prepare

    def predict(state: Any) -> Any:
        return state[0].predict(state[1])

    def agree(first: Any, second: Any) -> bool:
        """Random models agree loosely: on most classes, or far better than a constant would."""
        if classifies:
            return bool(np.mean(first == second) >= 0.75)
        return bool(np.mean((first - second) ** 2) < 0.25 * np.var(second))

    setup = R_SETUP.format(
        library=model.r_library,
        classifies=str(classifies).upper(),
        fewest=FEWEST_MEMBERS,
        members=model.members,
        rows=len(source),
    )
    answer = f"number({model.r_predict})"
    return [
        Case(
            f"{model.name}: fit",
            data,
            fitting(model.build),
            r=f"model <- {model.r_fit}; {answer}",
            r_setup=f"{setup}new <- test[1:{ROWS_TO_CHECK}, ]",
            peers=tuple(Peer(name, fitting(build), divide) for name, build in model.peers.items()),
            agree=agree,
            r_scales=model.r_scales,
            prepare=divide,
        ),
        Case(
            f"{model.name}: predict",
            data,
            predict,
            r=answer,
            r_setup=f"{setup}new <- test; model <- {model.r_fit}",
            peers=tuple(Peer(name, predict, fitted(build)) for name, build in model.peers.items()),
            agree=agree,
            r_scales=model.r_scales,
            prepare=fitted(model.build),
        ),
    ]


def serial_and_parallel(forest: Any, **settings: Any) -> dict[str, Build]:
    return {
        "scikit-learn": lambda n, _: forest(n, **settings, random_state=0),
        "scikit-learn, all cores": lambda n, _: forest(n, **settings, n_jobs=-1, random_state=0),
    }


def boston_forest(n: int, _: np.ndarray) -> Any:
    return ours.RandomForestRegressor(n, random_state=0)


def glass_forest(n: int, _: np.ndarray) -> Any:
    return ours.RandomForestClassifier(n, random_state=0)


RPART: dict[str, Any] = {"min_samples_split": 20, "min_samples_leaf": 7, "random_state": 0}
SMALL_TREE = DecisionTreeClassifier(**RPART, ccp_alpha=0.005)
GBM = {"max_depth": 1, "subsample": 0.5, "min_samples_leaf": 10, "random_state": 0}

MODELS = [
    Model(
        "Tree (rpart)",
        load_boston,
        1,
        lambda *_: ours.TreeRegressor(se=None, cp=0.01, **RPART),
        "rpart",
        "rpart(y ~ ., train, xval = 0)",
        "predict(model, new)",
        {"scikit-learn": lambda _, y: DecisionTreeRegressor(**RPART, ccp_alpha=0.01 * y.var())},
    ),
    Model(
        "Pruned tree (rpartXse's rpart calls)",
        load_boston,
        1,
        lambda *_: ours.TreeRegressor(se=0.5, random_state=0),
        "rpart",
        "rpartXse(train, 0.5)",
        "predict(model, new)",
    ),
    Model(
        "Bagged pruned trees (a loop of those)",
        load_boston,
        300,
        lambda n, _: ours.BaggingRegressor(ours.TreeRegressor(se=0.5), n, random_state=0),
        "rpart",
        "lapply(1:members, function(b) rpartXse(train[sample(nrow(train), replace=TRUE), ], 0.5))",
        "rowMeans(sapply(model, predict, new))",
        r_scales=(1, 10),  # R takes over a minute at 100
    ),
    Model(
        "Bagged classifiers (adabag)",
        load_iris,
        50,
        lambda n, _: ours.BaggingClassifier(n_estimators=n, random_state=0),
        "adabag",
        "bagging(y ~ ., train, mfinal = members)",
        "predict(model, new)$class",
        {"scikit-learn": lambda n, _: sk.BaggingClassifier(SMALL_TREE, n, random_state=0)},
    ),
    Model(
        "Regression forest (randomForest)",
        load_boston,
        500,
        boston_forest,
        "randomForest",
        "randomForest(y ~ ., train, ntree = members)",
        "predict(model, new)",
        serial_and_parallel(sk.RandomForestRegressor, max_features=4, min_samples_split=5),
    ),
    Model(
        "Regression forest (ranger)",
        load_boston,
        500,
        boston_forest,
        "ranger",
        "ranger(y ~ ., train, num.trees = members, mtry = 4)",
        "predict(model, new)$predictions",
    ),
    Model(
        "Classification forest (randomForest)",
        load_glass,
        200,
        glass_forest,
        "randomForest",
        "randomForest(y ~ ., train, ntree = members)",
        "predict(model, new)",
        serial_and_parallel(sk.RandomForestClassifier),
    ),
    Model(
        "Classification forest (ranger)",
        load_glass,
        200,
        glass_forest,
        "ranger",
        "ranger(y ~ ., train, num.trees = members)",
        "predict(model, new)$predictions",
    ),
    Model(
        "AdaBoost (adabag)",
        load_iris,
        100,
        lambda n, _: ours.AdaBoostClassifier(n, random_state=0),
        "adabag",
        "boosting(y ~ ., train, mfinal = members)",
        "predict(model, new)$class",
        {
            "scikit-learn": lambda n, _: sk.AdaBoostClassifier(
                SMALL_TREE, n_estimators=n, random_state=0
            )
        },
    ),
    Model(
        "Gradient boosting (gbm)",
        load_boston,
        20_000,
        lambda n, _: ours.GradientBoostingRegressor(n, random_state=0),
        "gbm",
        'gbm(y ~ ., data = train, distribution = "gaussian", n.trees = members)',
        "predict(model, new, n.trees = members)",
        {"scikit-learn": lambda n, _: sk.GradientBoostingRegressor(n_estimators=n, **GBM)},
    ),
]

CASES = [case for model in MODELS for case in cases_of(model)]
