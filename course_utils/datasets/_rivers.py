"""Made-up rivers with the shape, the types and the troubles of the algae data."""

import numpy as np
import pandas as pd

from course_utils.datasets._algae import Algae

N_TRAIN, N_TEST = 200, 140

LEVELS = {
    "season": {"autumn": 0.20, "spring": 0.27, "summer": 0.22, "winter": 0.31},
    "size": {"large": 0.22, "medium": 0.42, "small": 0.36},
    "speed": {"high": 0.42, "low": 0.16, "medium": 0.42},
}
# Median, spread of the logarithm, and correlation with the river's pollution.
NUTRIENTS = {
    "Cl": (27, 1.0, 0.75),
    "NO3": (2.3, 0.9, 0.5),
    "NH4": (110, 1.5, 0.7),
    "oPO4": (36, 1.2, 0.95),
    "PO4": (90, 1.0, 0.95),
    "Chla": (6, 1.3, 0.65),
}
# Share of zeros, mean abundance, and the response to pollution, alkalinity and oxygen.
SPECIES = {
    "a1": (0.18, 17.0, (-1.0, -0.2, 0.1)),
    "a2": (0.36, 7.5, (0.4, 0.7, 0.0)),
    "a3": (0.37, 4.3, (0.1, 0.2, -0.4)),
    "a4": (0.55, 2.0, (0.4, -0.7, -0.6)),
    "a5": (0.40, 5.0, (0.6, -0.1, 0.4)),
    "a6": (0.53, 6.0, (0.5, -0.2, 0.5)),
    "a7": (0.49, 2.5, (0.3, 0.0, -0.2)),
}
# The columns that go missing together, and in how many rivers.
TRAIN_GAPS = {
    ("Cl", "NO3", "NH4", "oPO4", "PO4", "Chla"): 2,
    ("Cl", "Chla"): 7,
    ("Chla",): 3,
    ("mnO2",): 2,
    ("Cl",): 1,
    ("mxPH",): 1,
}
TEST_GAPS = {("Cl", "Chla"): 5, ("Chla",): 6, ("PO4",): 5, ("Cl",): 1, ("mxPH",): 1}


def simulate_algae(random_state: int | np.random.Generator | None = None) -> Algae:
    """Make up rivers that can stand wherever `fetch_algae()` does.

    They have the same tables, columns and types, skewed measurements, as many gaps, and a
    target `a4` that is mostly zero yet partly predictable. They say nothing about real rivers.

    Examples
    --------
    >>> from course_utils.datasets import simulate_algae
    >>> simulate_algae(random_state=0)
    Algae(train: 200 x 18, test: 140 x 11, solutions: 140 x 7)
    """
    rng = np.random.default_rng(random_state)
    train = _rivers(N_TRAIN, TRAIN_GAPS, rng)
    test = _rivers(N_TEST, TEST_GAPS, rng)
    return Algae(train, test.drop(columns=list(SPECIES)), test[list(SPECIES)])


def _rivers(n: int, gaps: dict[tuple[str, ...], int], rng: np.random.Generator) -> pd.DataFrame:
    rivers = pd.DataFrame(
        {
            name: pd.Categorical(rng.choice(list(shares), n, p=list(shares.values())), list(shares))
            for name, shares in LEVELS.items()
        }
    )
    pollution, alkalinity, oxygen = causes = rng.normal(size=(3, n))
    pollution += 0.3 - 0.7 * (rivers["speed"] == "high").to_numpy()
    alkalinity += 0.5 * (rivers["size"] == "large").to_numpy()
    oxygen += 0.2 - 0.8 * (rivers["season"] == "summer").to_numpy()

    rivers["mxPH"] = (7.95 + 0.55 * alkalinity + 0.1 * pollution).round(2)
    rivers["mnO2"] = (9.2 + 1.9 * oxygen - 1.1 * pollution).clip(1, 14).round(1)
    for name, (median, spread, correlation) in NUTRIENTS.items():
        level = correlation * pollution + np.sqrt(1 - correlation**2) * rng.normal(size=n)
        rivers[name] = (median * np.exp(spread * level)).round(3)
    for name, (zero_share, mean, response) in SPECIES.items():
        vigour = np.dot(response, causes) + rng.normal(scale=0.8, size=n)
        excess = np.maximum(vigour - np.quantile(vigour, zero_share), 0) ** 1.7
        rivers[name] = np.minimum(mean * excess / excess.mean(), 90).round(1)

    patterns = [columns for columns, count in gaps.items() for _ in range(count)]
    for row, columns in zip(rng.choice(n, len(patterns), replace=False), patterns, strict=True):
        rivers.loc[row, list(columns)] = np.nan
    return rivers
