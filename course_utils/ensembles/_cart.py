"""From a sample of rows to a pruned tree."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_utils._validation import (
    Indices,
    Table,
    Vector,
    check_choice,
    check_integer,
    check_number,
)
from course_utils.ensembles._growing import Growers
from course_utils.ensembles._inputs import Schema
from course_utils.ensembles._nodes import Trees
from course_utils.ensembles._pruning import (
    CpTable,
    complexities,
    cp_table,
    cross_validate,
    prune,
    simplest_within,
)
from course_utils.ensembles._random import shuffle
from course_utils.ensembles._sample import NO_SURROGATES, SURROGATES, Data, Rules, sort_rows

_FEATURE_RULES = {"sqrt": math.isqrt, "third": lambda n_features: n_features // 3}


def read_data(table: Table, y: Vector, classes: NDArray[Any] | None) -> tuple[Schema, Data]:
    """Encode and sort a training set."""
    schema = Schema.of(table)
    n_classes = 0 if classes is None else len(classes)
    columns = schema.encode(table)
    return schema, Data(columns, sort_rows(columns), schema.nominal, y, n_classes)


def depth_limit(max_depth: int | None, n_rows: int) -> int:
    """Check `max_depth`; None allows any depth that the rows can fill."""
    return n_rows if max_depth is None else min(n_rows, check_integer("max_depth", max_depth))


def features_to_try(max_features: float | str | None, n_features: int) -> int:
    """Turn a count, a share, a rule or None (all) into a count."""
    if max_features is None:
        return n_features
    if isinstance(max_features, str):
        rule = _FEATURE_RULES[check_choice("max_features", max_features, _FEATURE_RULES)]
        return max(1, rule(n_features))
    if not isinstance(max_features, Integral):
        return max(
            1, int(check_number("max_features", max_features, above=0, at_most=1) * n_features)
        )
    if check_integer("max_features", max_features) > n_features:
        raise ValueError(f"max_features is {max_features}, but X has only {n_features} feature(s).")
    return int(max_features)


def _read_folds(cv: Any, data: Data) -> int | Indices:
    """Return a number of random folds, or each row's fold."""
    if hasattr(cv, "get_n_splits"):
        cv = cv.split(data.columns.T, data.y)
    if isinstance(cv, str) or not isinstance(cv, Iterable):
        return check_integer("cv", cv, minimum=2)
    given, n_rows = list(cv), len(data.y)
    if given and isinstance(given[0], tuple | list):
        held_out = [validation for _, validation in given]
        rows = np.concatenate(held_out)
        folds = np.repeat(np.arange(len(given)), list(map(len, held_out)))[np.argsort(rows)]
        complete = np.array_equal(np.sort(rows), np.arange(n_rows))
    else:
        folds = pd.factorize(pd.Series(given))[0]
        complete = len(folds) == n_rows and bool(folds.min() >= 0)
    if not complete or folds.max() < 1:
        raise ValueError(
            f"cv must be a number of folds, or put each of the {n_rows} rows in exactly one of "
            "two or more folds."
        )
    return folds


@dataclass(frozen=True)
class Cart:
    """A training set and checked settings, from which any number of trees can be fitted."""

    growers: Growers
    fold_growers: Growers
    se: float | None
    cv: int | Indices

    @classmethod
    def configure(cls, tree: Any, data: Data) -> "Cart":
        """Check the parameters of a `TreeRegressor` or `TreeClassifier`."""
        min_split = check_integer("min_samples_split", tree.min_samples_split, minimum=2)
        min_leaf = round(min_split / 3) if tree.min_samples_leaf is None else tree.min_samples_leaf
        min_leaf = check_integer("min_samples_leaf", min_leaf)
        se = None if tree.se is None else check_number("se", tree.se, at_least=0)
        if tree.cp is None and se is not None:
            raise ValueError("cp=None turns pruning off, so it needs se=None too.")
        when = check_choice("surrogates", tree.surrogates, ("always", "if_gaps", "never"))
        has_missing = bool(np.isnan(data.columns).any())
        wanted = when == "always" or (when == "if_gaps" and has_missing)
        rules = Rules(
            min_split=max(min_split, 2 * min_leaf),
            min_leaf=min_leaf,
            max_depth=depth_limit(tree.max_depth, len(data.y)),
            max_features=features_to_try(tree.max_features, len(data.columns)),
            cp=-1.0 if tree.cp is None else check_number("cp", tree.cp, at_least=0),
            gaps=SURROGATES if wanted else NO_SURROGATES,
        )
        # A fold's tree meets only training rows, which can always answer if complete and numeric.
        fold_rules = (
            rules if has_missing or data.nominal.any() else rules._replace(gaps=NO_SURROGATES)
        )
        return cls(Growers(data, rules), Growers(data, fold_rules), se, _read_folds(tree.cv, data))

    def fit(self, rows: Indices, weight: Vector, seed: int) -> tuple[Trees, CpTable | None]:
        """Grow a tree on `rows`, which may repeat, and prune it back."""
        count = np.bincount(rows, minlength=len(weight))
        nodes, levels, shares, risks = self.growers.grow(count, weight, seed)
        table, cp = None, self.growers.rules.cp
        if cp >= 0:
            worth = complexities(nodes, risks, cp * risks[0])
            table, price = cp_table(nodes, risks, worth, cp), 0.0
            if self.se is not None:
                folds = self._folds(rows, seed)
                table = cross_validate(
                    self.fold_growers, rows, folds, weight, seed, table, risks[0]
                )
                n_splits = table.n_splits[simplest_within(table, self.se)]
                price = np.sort(worth)[-1 - n_splits]  # of the best split left out
            nodes, shares = prune(nodes, shares, worth, price)
        return Trees(nodes, levels, shares, np.array([0, len(nodes)])), table

    def _folds(self, rows: Indices, seed: int) -> Indices:
        if not isinstance(self.cv, int):
            return self.cv[rows]
        folds = np.arange(len(rows)) % self.cv
        shuffle(folds, seed)
        return folds
