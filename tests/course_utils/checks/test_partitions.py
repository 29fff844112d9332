import itertools
import re

import numpy as np
from sklearn.cluster import KMeans

from course_utils import checks
from tests.support.failing import failure


def together(labels):
    return np.equal.outer(labels, labels)


def test_every_pair_of_small_labellings_agrees_with_brute_force():
    labellings = [np.array(labels) for labels in itertools.product([-1, 0, 1], repeat=3)]
    labellings += [np.array(labels) for labels in itertools.permutations([0, 1, 2])]
    for got, wanted in itertools.product(labellings, repeat=2):
        if np.array_equal(together(got), together(wanted)) and all((got < 0) == (wanted < 0)):
            checks.same_partition(got, wanted)
        else:
            failure(checks.same_partition, got, wanted)


def test_the_rows_named_in_a_failure_really_show_the_difference():
    rng = np.random.default_rng(0)
    for got, wanted in rng.integers(3, size=(100, 2, 12)):
        message = str(failure(checks.same_partition, got, wanted))
        first, second, verdict = re.search(r"rows (\d+) and (\d+) belong (\w+)", message).groups()
        pair = int(first), int(second)
        assert together(wanted)[pair] == (verdict == "together") != together(got)[pair]


def test_names_and_known_mistakes_are_matched_up_to_renaming():
    checks.same_partition(["x", "x", "y"], [5, 5, 2])
    error = failure(checks.same_partition, [7, 3, 3], [0, 0, 1], mistakes={"known": [0, 1, 1]})
    assert error.hint == "known"


def test_labels_of_the_wrong_form_are_named():
    assert "labels_" in failure(checks.partition, KMeans(), 3).hint
    assert "each row" in failure(checks.partition, [0, 1], 3).hint
    assert "each row" in failure(checks.partition, [0, 1, np.nan], 3).hint
    assert "number of clusters" in failure(checks.partition, [0, 1, -1], 3, n_clusters=3).hint
