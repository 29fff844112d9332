"""Random forests: bagging of unpruned trees that try a few random features at each node."""

from sklearn.base import RegressorMixin

from course_utils._validation import Seed
from course_utils.ensembles._bagging import Bagged
from course_utils.ensembles._cart import features_to_try
from course_utils.ensembles._ensemble import VotingEnsemble
from course_utils.ensembles._tree import Tree, TreeClassifier, TreeRegressor


class Forest(Bagged):
    """A random forest. `RandomForestRegressor` describes the parameters."""

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: float | str | None = "sqrt",
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_depth: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.random_state = random_state

    def _member(self) -> Tree:
        """Return an unpruned tree that draws its features afresh at every node."""
        return (TreeClassifier if self._classifies else TreeRegressor)(
            se=None,
            cp=None,
            max_features=self.max_features,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
            max_depth=self.max_depth,
            surrogates="if_gaps",  # they cost several times as much as the tree
        )

    def _title(self) -> str:
        tried = features_to_try(self.max_features, self.n_features_in_)
        return (
            f"Random forest of {len(self._votes)} trees, "
            f"trying {tried} of {self.n_features_in_} features at each split"
        )


class RandomForestRegressor(RegressorMixin, Forest):
    """A random forest for numbers (Breiman, 2001), with the defaults of R's `randomForest`.

    Unlike R's, it takes rows with missing values. They follow surrogate questions if the training
    table had any, and the larger child otherwise. `BaggingRegressor` lists the attributes.

    Parameters
    ----------
    n_estimators : int
        The number of trees (`ntree`).
    max_features : int, float, "third", "sqrt" or None
        How many features compete at each node (`mtry`): a count, a share, a rule, or all.
    min_samples_split : int
        The fewest cases, bootstrap copies included, that a node needs to be split (`nodesize` + 1).
    min_samples_leaf : int
        The fewest cases in a leaf. This is not R's `nodesize`.
    max_depth : int or None
        The most questions on the way to a leaf.
    random_state : int, Generator or None
        The same seed gives the same forest on any number of threads.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import RandomForestRegressor
    >>> X = np.random.default_rng(0).uniform(size=(200, 3))
    >>> forest = RandomForestRegressor(100, random_state=0).fit(X, 10 * X[:, 1])
    >>> int(forest.feature_importances_.argmax())
    1
    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: float | str | None = "third",
        min_samples_split: int = 6,
        min_samples_leaf: int = 1,
        max_depth: int | None = None,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_estimators,
            max_features=max_features,
            min_samples_split=min_samples_split,
            min_samples_leaf=min_samples_leaf,
            max_depth=max_depth,
            random_state=random_state,
        )


class RandomForestClassifier(VotingEnsemble, Forest):
    """A random forest for classes (Breiman, 2001), with the defaults of R's `randomForest`.

    The parameters are `RandomForestRegressor`'s. By default the trees try the square root of the
    number of features and grow until their leaves are pure. Each tree has one vote.

    Examples
    --------
    >>> import numpy as np
    >>> from course_utils.ensembles import RandomForestClassifier
    >>> X = np.random.default_rng(0).uniform(size=(200, 3))
    >>> forest = RandomForestClassifier(100, random_state=0).fit(X, X[:, 1] > 0.5)
    >>> forest.oob_error_ < 0.05
    True
    """
