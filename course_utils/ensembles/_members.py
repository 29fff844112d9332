"""Fitting and consulting the members of an ensemble.

Our own trees share one sorted training set and are consulted together in a kernel. Any other
estimator is cloned and called through `fit` and `predict`. Both kinds answer with numbers: a
prediction, or the number of a class.
"""

import copy
import warnings
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor

from course_utils._threads import spread_ranges
from course_utils._validation import Indices, Mask, Matrix, Table, Vector
from course_utils.ensembles._cart import Cart, read_data
from course_utils.ensembles._growing import growing_work
from course_utils.ensembles._inputs import Schema
from course_utils.ensembles._nodes import Trees, find_leaves, join, tally
from course_utils.ensembles._tree import Tree, TreeClassifier, TreeRegressor

Classes = NDArray[Any] | None

_WORTH_A_THREAD = 20_000  # on a smaller tree, threads mostly wait for each other's Python


@dataclass(frozen=True)
class TreeMembers:
    """Fitted trees. `template` is a tree with their parameters."""

    template: Tree
    schema: Schema
    trees: Trees

    def read(self, table: Table) -> Matrix:
        """Prepare a table for `answers` and `totals`."""
        return self.schema.encode(table)

    def digest(self, columns: Matrix) -> int:
        """Return a number that tells a prepared table from another."""
        return zlib.crc32(np.where(np.isnan(columns), np.nan, columns + 0.0).data)  # one NaN, one 0

    def shuffled(self, columns: Matrix, f: int, rows: Indices) -> Matrix:
        """Return a copy of a prepared table with feature `f` in the order `rows`."""
        columns = columns.copy()
        columns[f] = columns[f, rows]
        return columns

    def answers(self, columns: Matrix, start: int, stop: int) -> Matrix:
        """Return what members `start` to `stop` predict, of shape (members, rows)."""
        trees = self.trees.select(start, stop).writeable()
        return trees.nodes["value"][find_leaves(trees, columns)]

    def totals(self, columns: Matrix, votes: Vector, muted: Mask) -> Matrix:
        """Add up the members' predictions, or their votes for each class, except where muted."""
        trees, n_rows = self.trees.writeable(), columns.shape[1]
        votes, muted = np.array(votes), np.require(muted, requirements="W")
        totals = np.zeros((n_rows, max(trees.shares.shape[1], 1)))
        depth = (len(trees.nodes) // trees.size).bit_length()

        def add_up(start: int, stop: int) -> None:
            spare = np.empty((2, stop - start + 1), np.int64)
            tally(trees, votes, muted, columns, start, stop, totals, spare)

        spread_ranges(add_up, n_rows, work=4 * depth * trees.size * n_rows)
        return totals

    def estimators(self, fitted: dict[str, Any]) -> list[Any]:
        """Wrap each tree as an estimator with the `fitted` attributes, sharing its memory."""
        members = [copy.copy(self.template) for _ in range(self.trees.size)]
        for t, member in enumerate(members):
            tree = self.trees.select(t, t + 1)
            member.__dict__.update(fitted, _trees=tree, _schema=self.schema, _table=None)
        return members

    def importances(self, votes: Vector) -> Vector:
        """Return each feature's share of the impurity that the members remove."""
        return self.trees.gains(len(self.schema.names), votes)


@dataclass(frozen=True)
class OtherMembers:
    """Fitted estimators of any other kind, with the methods of `TreeMembers`."""

    models: list[Any]
    classes: Classes

    def read(self, table: Table) -> Table:
        return table

    def digest(self, table: Table) -> int:
        frame = pd.DataFrame(table).infer_objects()
        as_floats = dict.fromkeys(frame.select_dtypes(["number", "bool"]), np.float64)
        cells = frame.astype(as_floats)
        return zlib.crc32(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes())

    def shuffled(self, table: Table, f: int, rows: Indices) -> Table:
        table = table.copy()
        if isinstance(table, pd.DataFrame):
            table.isetitem(f, table.iloc[:, f].array.take(rows))
        else:
            table[:, f] = table[rows, f]
        return table

    def answers(self, table: Table, start: int, stop: int) -> Matrix:
        answers = np.array([np.ravel(model.predict(table)) for model in self.models[start:stop]])
        if self.classes is not None:
            answers = (
                pd.Index(self.classes).get_indexer(pd.Index(answers.ravel())).reshape(answers.shape)
            )
        return answers.astype(np.float64)

    def totals(self, table: Table, votes: Vector, muted: Mask) -> Matrix:
        totals = np.zeros((len(table), 1 if self.classes is None else len(self.classes)))
        for m, vote in enumerate(votes):
            say = vote * ~muted[m, :, None] if len(muted) else vote
            totals += say * ballots(self.answers(table, m, m + 1)[0], self.classes)
        return totals

    def estimators(self, fitted: dict[str, Any]) -> list[Any]:
        return self.models

    def importances(self, votes: Vector) -> Vector:
        return np.average([model.feature_importances_ for model in self.models], 0, votes)


def ballots(answers: Matrix, classes: Classes) -> Matrix:
    """Add an axis: one entry with the prediction, or one for each class with 1 for the answer."""
    return answers[..., None] if classes is None else answers[..., None] == np.arange(len(classes))


class TreeTrainer:
    """Fits trees to samples of one training set."""

    def __init__(self, template: Tree, table: Table, y: Vector, classes: Classes) -> None:
        self._template = clone(template)
        self._schema, data = read_data(table, y, classes)
        self._cart = Cart.configure(template, data)
        needed = self._cart.growers.rules.min_split
        if len(y) < needed and np.ptp(y) > 0:
            warnings.warn(
                f"These trees split only {needed} rows or more, and there are {len(y)}, so the "
                "model will be a constant. Lower the trees' min_samples_split or min_samples_leaf.",
                stacklevel=4,
            )
        self._ones = np.ones(len(y))
        self.training = data.columns
        work = growing_work(data)
        self.work = work * (work > _WORTH_A_THREAD) * (1 if template.se is None else 10)

    def fit(self, rows: Indices, seed: int, weight: Vector | None = None) -> Trees:
        """Fit a member to `rows`, which may repeat. `weight` has an entry for every row."""
        return self._cart.fit(rows, self._ones if weight is None else weight, seed)[0]

    def answers(self, member: Trees) -> Vector:
        """Return what a member predicts for the training rows."""
        return member.nodes["value"][find_leaves(member, self.training)[0]]

    def is_trivial(self, member: Trees) -> bool:
        """Say whether a member is known to ask nothing."""
        return len(member.nodes) == 1

    def assemble(self, members: list[Trees]) -> TreeMembers:
        """Gather fitted members."""
        return TreeMembers(self._template, self._schema, join(members))


class OtherTrainer:
    """Fits clones of any other estimator, with the methods of `TreeTrainer`."""

    work = 0.0  # so never on threads, which an unknown estimator may not survive

    def __init__(self, template: Any, table: Table, y: Vector, classes: Classes) -> None:
        self._template, self.training, self._classes = template, table, classes
        self._y = y if classes is None else classes[y.astype(np.int64)]
        names = template.get_params() if hasattr(template, "get_params") else ()
        self._seed_names = [name for name in names if name.split("__")[-1] == "random_state"]

    def fit(self, rows: Indices, seed: int, weight: Vector | None = None) -> Any:
        model = clone(self._template, safe=False)
        if self._seed_names:
            model.set_params(**dict.fromkeys(self._seed_names, seed))
        # Weights that average 1 leave a regularised model's penalty as strong as it was meant.
        weighted = {} if weight is None else {"sample_weight": weight[rows] / weight[rows].mean()}
        model.fit(self.training.take(rows, axis=0), self._y[rows], **weighted)
        return model

    def answers(self, member: Any) -> Vector:
        return self.assemble([member]).answers(self.training, 0, 1)[0]

    def is_trivial(self, member: Any) -> bool:
        return False

    def assemble(self, members: list[Any]) -> OtherMembers:
        return OtherMembers(members, self._classes)


def trainer_for(
    estimator: Any, table: Table, y: Vector, classes: Classes
) -> TreeTrainer | OtherTrainer:
    """Check that `estimator` suits the task, and return what will fit its copies."""
    example = "TreeRegressor()" if classes is None else "TreeClassifier()"
    is_model = hasattr(estimator, "fit") and hasattr(estimator, "predict")
    if isinstance(estimator, type) or not is_model:
        raise TypeError(
            f"estimator must be a model with fit and predict, such as {example}, "
            f"not {estimator!r}. To set the number of members, write n_estimators=."
        )
    is_other_kind = is_classifier if classes is None else is_regressor
    if hasattr(estimator, "__sklearn_tags__") and is_other_kind(estimator):
        kind = "regressor" if classes is None else "classifier"
        raise TypeError(f"estimator must be a {kind}, such as {example}, not {estimator!r}.")
    if type(estimator) in (TreeRegressor, TreeClassifier):
        return TreeTrainer(estimator, table, y, classes)
    return OtherTrainer(estimator, table, y, classes)
