"""Values computed by R for distances and clusterings, with the tables they came from."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from course_utils import datasets
from course_utils.distances import daisy, dist

INPUTS = ["iris", "faithful", "blobs", "numeric_na", "mixed", "lattice"]
COMPLETE_INPUTS = ["iris", "faithful", "blobs", "lattice"]


@cache
def stored(name):
    return json.loads((Path(__file__).parents[1] / "r_reference" / f"{name}.json").read_text())


def table(description):
    if "file" in description:
        frame = getattr(datasets, f"load_{Path(description['file']).stem}")()
        return frame[description.get("columns", frame.columns)]
    return pd.DataFrame({column["name"]: _cells(column) for column in description["columns"]})


def _cells(column):
    if "levels" in column:
        return pd.Categorical(column["values"], column["levels"], column["type"] == "ordered")
    return pd.Series(column["values"], dtype="boolean" if column["type"] == "logical" else float)


def cluster_case(name):
    """Return R's results, the table, the metric that R used, and the distances under it."""
    results = stored(f"cluster_{name}")
    frame = table(results["input"])
    if name == "mixed":
        return results, frame, "gower", daisy(frame)
    return results, frame, "euclidean", dist(frame)


def by_first_appearance(labels):
    labels = np.asarray(labels)
    return pd.factorize(np.where(labels < 0, np.nan, labels))[0]
