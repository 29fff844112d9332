"""House sales in Ames, Iowa, for the capstone. data/README.md credits them."""

from typing import NamedTuple

import pandas as pd

from course_utils.datasets._bundled import FOLDER


class Ames(NamedTuple):
    """Sales to learn from, and sales to predict.

    Attributes
    ----------
    train : DataFrame of shape (2200, 33)
        32 predictors, and `Sale_Price` in dollars.
    held_back : DataFrame of shape (730, 32)
        The predictors of other sales. Their prices are not in this package.
    """

    train: pd.DataFrame
    held_back: pd.DataFrame


def load_ames() -> Ames:
    """2,930 house sales in Ames, Iowa, from 2006 to 2010. R: 33 columns of `modeldata::ames`.

    Areas are in square feet. `Lot_Frontage`, the feet of street along the lot, is missing for one
    house in six. A column of categories has the same levels in both tables.

    Examples
    --------
    >>> from course_utils.datasets import load_ames
    >>> train, held_back = load_ames()
    >>> train.shape, held_back.shape
    ((2200, 33), (730, 32))
    """
    sales = pd.read_csv(FOLDER / "ames.csv")
    sales = sales.astype(dict.fromkeys(sales.select_dtypes(exclude="number"), "category"))
    is_priced = sales["Sale_Price"].notna()
    return Ames(sales[is_priced], sales[~is_priced].drop(columns="Sale_Price"))
