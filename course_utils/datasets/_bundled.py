"""The small tables that ship with the package. data/README.md credits them."""

from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent / "data"


def load_iris() -> pd.DataFrame:
    """Anderson's 150 irises: four lengths in cm and the category `Species`. R: `iris`.

    Examples
    --------
    >>> from course_utils.datasets import load_iris
    >>> load_iris().shape
    (150, 5)
    """
    return pd.read_csv(FOLDER / "iris.csv").astype({"Species": "category"})


def load_faithful() -> pd.DataFrame:
    """272 eruptions of Old Faithful: `eruptions` and `waiting`, in minutes. R: `faithful`.

    Examples
    --------
    >>> from course_utils.datasets import load_faithful
    >>> list(load_faithful())
    ['eruptions', 'waiting']
    """
    return pd.read_csv(FOLDER / "faithful.csv", dtype=float)


def load_boston() -> pd.DataFrame:
    """506 Boston census tracts of 1970, with the median home value `medv`. R: `MASS::Boston`.

    `medv` is in thousands of dollars and is capped at 50. The column `black` is
    1000 (B - 0.63)^2, where B is the share of Black residents. It builds race into any model
    that uses it, so this table is for reproducing published results, never for valuing homes.

    Examples
    --------
    >>> from course_utils.datasets import load_boston
    >>> load_boston().shape
    (506, 14)
    """
    return pd.read_csv(FOLDER / "boston.csv")


def load_glass() -> pd.DataFrame:
    """214 glass fragments: refractive index, eight oxides and `Type`. R: `mlbench::Glass`.

    Examples
    --------
    >>> from course_utils.datasets import load_glass
    >>> load_glass()["Type"].cat.categories.tolist()
    [1, 2, 3, 5, 6, 7]
    """
    return pd.read_csv(FOLDER / "glass.csv").astype({"Type": "category"})


def load_breast_cancer() -> pd.DataFrame:
    """699 biopsies: `Id`, nine scores from 1 to 10, and `Class`. R: `mlbench::BreastCancer`.

    As in R, the first five scores are ordered categories and the other four unordered.
    `Bare.nuclei` has 16 gaps, and `Id` is text, not a predictor. scikit-learn's function of
    this name loads a different study.

    Examples
    --------
    >>> from course_utils.datasets import load_breast_cancer
    >>> int(load_breast_cancer().isna().sum().sum())
    16
    """
    frame = pd.read_csv(FOLDER / "breast_cancer.csv", dtype={"Id": "str", "Class": "category"})
    for position, score in enumerate(frame.columns[1:-1]):
        levels = sorted(frame[score].dropna().astype(int).unique())
        frame[score] = pd.Categorical(frame[score], levels, ordered=position < 5)
    return frame
