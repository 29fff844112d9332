"""Single regression and classification trees."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from course_utils._validation import Indices, Matrix, Seed, Table, Vector
from course_utils.ensembles._cart import Cart, read_data
from course_utils.ensembles._inputs import Schema, case_weights
from course_utils.ensembles._model import Model
from course_utils.ensembles._nodes import LEAF, LEFT, RIGHT, Trees, find_leaves, join
from course_utils.ensembles._pruning import CpTable
from course_utils.ensembles._random import draw_seeds

_DEPTH_IN_SUMMARY = 3


class _Visit(NamedTuple):
    node: int
    parent: int
    depth: int
    condition: str


class Tree(Model):
    """A CART tree. `TreeRegressor` describes the parameters."""

    _trees: Trees
    _schema: Schema
    _table: CpTable | None

    def __init__(
        self,
        se: float | None = 1.0,
        *,
        cp: float | None = 0.0,
        min_samples_split: int = 6,
        min_samples_leaf: int | None = None,
        max_depth: int | None = 30,
        max_features: float | str | None = None,
        surrogates: str = "always",
        cv: Any = 10,
        random_state: Seed = None,
    ) -> None:
        self.se = se
        self.cp = cp
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.max_features = max_features
        self.surrogates = surrogates
        self.cv = cv
        self.random_state = random_state

    @classmethod
    def unpruned(cls, max_depth: int | None = None, **settings: Any) -> Self:
        """Return a tree that splits until its leaves are pure or `max_depth` questions deep.

        It is short for `se=None, cp=None, min_samples_split=2`. `max_depth=1` makes a stump.
        """
        preset: dict[str, Any] = {"se": None, "cp": None, "min_samples_split": 2}
        return cls(max_depth=max_depth, **preset | settings)

    def fit(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree and prune it. Weights count in errors and means, not in node sizes."""
        table, target, classes = self._read_training(X, y)
        weight = case_weights(sample_weight, len(table))
        schema, data = read_data(table, target, classes)
        seed = draw_seeds(self.random_state, 1).item()
        tree, self._table = Cart.configure(self, data).fit(np.flatnonzero(weight), weight, seed)
        self._trees, self._schema = join([tree]), schema
        self._remember(table, classes, target)
        return self

    def apply(self, X: Table) -> Indices:
        """Return the number of the node where each row ends."""
        table = self._read_new(X)
        leaves = find_leaves(self._trees.writeable(), self._schema.encode(table))
        return leaves[0] - self._trees.bounds[0]

    def predict(self, X: Table) -> NDArray[Any]:
        """Return the mean, or the commonest class, of each row's leaf."""
        leaves = self.apply(X)
        return self._decode(self._trees.own_nodes()["value"][leaves])

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return int((self._trees.own_nodes()["feature"] == LEAF).sum())

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity that the splits remove."""
        check_is_fitted(self)
        return self._trees.gains(self.n_features_in_)

    @property
    def cp_table_(self) -> pd.DataFrame:
        """The subtrees that pruning chose among, as R's `printcp` lists them."""
        check_is_fitted(self)
        if self._table is None:
            raise AttributeError("Only a tree fitted on its own, with a cp, keeps its cp_table_.")
        return pd.DataFrame(
            {name: part for name, part in self._table._asdict().items() if len(part)}
        )

    @property
    def root_feature_(self) -> str | None:
        """The name of the feature in the first question, or None if the tree is one leaf."""
        check_is_fitted(self)
        return self._name(self._trees.own_nodes()[0])

    @property
    def nodes_(self) -> pd.DataFrame:
        """A row for each node, in the order of `rules` and numbered as `apply` numbers them."""
        check_is_fitted(self)
        table = pd.DataFrame(self._walk()).set_index("node")
        nodes = self._trees.own_nodes()[table.index]
        is_leaf = nodes["feature"] == LEAF
        return table.assign(
            cases=nodes["count"],
            prediction=self._decode(nodes["value"]),
            feature=np.array([self._name(node) for node in nodes], dtype=object),
            threshold=np.where(is_leaf | (nodes["n_levels"] > 0), np.nan, nodes["threshold"]),
            gain=nodes["gain"],
            is_leaf=is_leaf,
        )

    def rules(self, max_depth: int | None = None) -> str:
        """Write the tree as indented questions, down to `max_depth`."""
        check_is_fitted(self)
        nodes, lines = self._trees.own_nodes(), []
        for at, _, depth, condition in self._walk(max_depth):
            cases, value = int(nodes[at]["count"]), nodes[at]["value"]
            line = f"{'    ' * depth}{condition}: {cases} case{'s' * (cases > 1)}"
            if nodes[at]["feature"] == LEAF:
                line += f" -> {self.classes_[int(value)] if self._classifies else f'{value:.4g}'}"
            elif depth == max_depth:
                line += " ..."
            lines.append(line)
        return "\n".join(lines)

    def _walk(self, max_depth: int | None = None) -> Iterator[_Visit]:
        """Visit each node before its children, and those from left to right."""
        nodes, pending = self._trees.own_nodes(), [_Visit(0, -1, 0, "all")]
        while pending:
            visit = pending.pop()
            yield visit
            node = nodes[visit.node]
            if node["feature"] == LEAF or visit.depth == max_depth:
                continue
            branches = {
                node["left"]: self._condition(node, LEFT),
                node["right"]: self._condition(node, RIGHT),
            }
            if node["missing"] > node["right"] and nodes[visit.node + node["missing"]]["count"]:
                branches[node["missing"]] = f"{self._name(node)} is missing"
            for distance, condition in reversed(branches.items()):
                child = visit.node + int(distance)
                pending.append(_Visit(child, visit.node, visit.depth + 1, condition))

    def _name(self, node: Any) -> str | None:
        return None if node["feature"] == LEAF else self._schema.names[node["feature"]]

    def _condition(self, node: Any, side: int) -> str:
        name = self._name(node)
        categories = self._schema.categories.get(node["feature"])
        sign = "<" if side == LEFT else ">="
        if categories is None:
            return f"{name} {sign} {node['threshold']:.6g}"
        if not node["n_levels"]:
            return f"{name} {sign} {categories[int(np.ceil(node['threshold']))]}"
        codes, sides = self._trees.levels[node["first_level"] :][: node["n_levels"]].T
        return f"{name} in {{{', '.join(map(str, categories[codes[sides == side]]))}}}"

    def _summary_lines(self) -> Iterator[str]:
        kind = "Classification" if self._classifies else "Regression"
        yield f"{kind} tree with {self.n_leaves_} {'leaf' if self.n_leaves_ == 1 else 'leaves'}"
        yield self.rules(_DEPTH_IN_SUMMARY)


class TreeRegressor(RegressorMixin, Tree):
    """A regression tree, grown large and pruned by cross-validation (Breiman et al., 1984).

    R: `DMwR2::rpartXse`. Plain `rpart()` is `se=None, cp=0.01, min_samples_split=20`.

    `X` is an array or a DataFrame. Category and text columns are split into subsets, and ordered
    categories like numbers. A row with a missing value, or with a category that a node never saw,
    follows surrogate questions, which imitate the split with other features, and then the larger
    child. `TreeRegressor.unpruned()` is a tree with no pruning at all.

    Parameters
    ----------
    se : float or None
        Keep the smallest subtree whose cross-validated error is within `se` standard errors of
        the lowest. None skips the cross-validation.
    cp : float or None
        Prune the splits that save no more than this share of the root's error. None keeps all.
    min_samples_split : int
        The fewest cases that a node needs to be split.
    min_samples_leaf : int, optional
        The fewest cases in a leaf; a third of `min_samples_split` by default.
    max_depth : int or None
        The most questions on the way to a leaf.
    max_features : int, float, "sqrt", "third" or None
        How many features, drawn afresh at each node, compete for the split. None means all.
    surrogates : "always", "if_gaps" or "never"
        When to search for surrogates; "if_gaps" does so if training values are missing.
    cv : int, array of shape (n_rows,), or K-fold splits
        The number of random folds, each row's fold, or splits as scikit-learn takes them. In
        bagging, folds that you give keep the copies of a row together.
    random_state : int, Generator or None
        Seeds the folds and the features drawn.

    Attributes
    ----------
    n_leaves_ : int
        The number of leaves.
    root_feature_ : str or None
        The feature in the first question. An array's columns are named "x0", "x1" and so on.
    nodes_ : DataFrame
        A row for each node: its `parent` (-1 at the root), its `depth`, the `condition` that leads
        to it, its training `cases` and its `prediction`; the `feature` and `threshold` of its own
        question, and the `gain`, or fall in impurity, that this brings; and `is_leaf`.
    cp_table_ : DataFrame
        A row for each subtree: `cp`, `n_splits`, `train_error` and, unless `se` is None,
        `cv_error` and `cv_se`. Errors are relative to the root's.
    feature_importances_ : array of shape (n_features,)
        Each feature's share of the impurity that the splits remove.

    Examples
    --------
    >>> from course_utils.ensembles import TreeRegressor
    >>> stump = TreeRegressor.unpruned(max_depth=1)
    >>> print(stump.fit([[1], [2], [3], [4]], [5, 7, 20, 22]).rules())
    all: 4 cases
        x0 < 2.5: 2 cases -> 6
        x0 >= 2.5: 2 cases -> 21
    """


class TreeClassifier(ClassifierMixin, Tree):
    """A classification tree, split by Gini impurity and pruned on misclassifications.

    R: `DMwR2::rpartXse` on a factor. The parameters and attributes are `TreeRegressor`'s, and
    `classes_` holds the sorted classes.

    Examples
    --------
    >>> import pandas as pd
    >>> from course_utils.ensembles import TreeClassifier
    >>> sky = pd.DataFrame({"sky": ["sun", "rain", "cloud", "sun", "rain", "cloud"]})
    >>> tree = TreeClassifier.unpruned()
    >>> print(tree.fit(sky, ["walk", "bus", "walk"] * 2).rules())
    all: 6 cases
        sky in {rain}: 2 cases -> bus
        sky in {cloud, sun}: 4 cases -> walk
    """

    def predict_proba(self, X: Table) -> Matrix:
        """Return the class shares in each row's leaf, of shape (n_rows, n_classes)."""
        leaves = self.apply(X)
        return self._trees.shares[self._trees.bounds[0] + leaves]
