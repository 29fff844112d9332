"""The algae study: river samples from the COIL 1999 competition."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from course_utils.datasets._files import DataUnavailableError, data_file


@dataclass(frozen=True, eq=False, repr=False)
class Algae:
    """River samples, split for a prediction contest.

    Attributes
    ----------
    train : DataFrame of shape (200, 18)
        Three categories, eight chemical measurements with gaps, and the abundances `a1` to `a7`.
    test : DataFrame of shape (140, 11)
        The predictors alone.
    solutions : DataFrame of shape (140, 7)
        The abundances of the test rivers.
    """

    train: pd.DataFrame
    test: pd.DataFrame
    solutions: pd.DataFrame

    def __repr__(self) -> str:
        shapes = (f"{name}: {len(t)} x {t.shape[1]}" for name, t in vars(self).items())
        return f"Algae({', '.join(shapes)})"


def fetch_algae() -> Algae:
    """The real algae data. R: `algae`, `test.algae` and `algae.sols` in DMwR2.

    Reads `algae.RData` from the folder that `COURSE_DATA` names, from beside the notebook or
    from the cache, and otherwise downloads it once. Every copy is checked against its SHA-256.

    Raises
    ------
    DataUnavailableError
        Within seconds, if the file cannot be had. Simulated rivers are never put in its place.
    """
    try:
        path = data_file("algae.RData")
    except DataUnavailableError as error:
        raise DataUnavailableError(
            f"{error} To practise without it, simulate_algae(random_state=0) makes up rivers "
            "with the same columns."
        ) from None
    return Algae(*(table.copy() for table in _read_tables(path)))


@cache
def _read_tables(path: Path) -> tuple[pd.DataFrame, ...]:
    import rdata  # Slow to import.

    known = rdata.conversion.DEFAULT_CLASS_MAP
    tables = rdata.read_rda(path, constructor_dict={**known, "tbl_df": known["data.frame"]})
    return tuple(_tidy(tables[name]) for name in ("algae", "test.algae", "algae.sols"))


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    # R's NA is a signalling NaN, on which NumPy's arithmetic warns. This writes ordinary ones.
    return table.mask(table.isna()).rename(columns=str).reset_index(drop=True)
