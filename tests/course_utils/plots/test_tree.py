"""The drawing of a tree says what the tree does, legibly."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from course_utils import datasets, plots
from course_utils.ensembles import GradientBoostingRegressor, TreeClassifier, TreeRegressor
from course_utils.plots import tree


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_boxes_hold_the_questions_and_the_predictions_in_their_places():
    X = pd.DataFrame({"$x_$": [1, 2, 3, 4]})
    ax = tree(TreeRegressor.unpruned().fit(X, [5, 5, 20, 22]))
    ax.figure.canvas.draw()  # the dollars would be a faulty formula
    assert [(text.get_text(), text.get_position()) for text in ax.texts[:5]] == [
        ("\\$x_\\$ < 2.5?\n4 cases", (0.75, 0)),
        ("5\n2 cases", (0, 1)),
        ("\\$x_\\$ < 3.5?\n2 cases", (1.5, 1)),
        ("20\n1 case", (1, 2)),
        ("22\n1 case", (2, 2)),
    ]


def test_a_third_branch_and_a_lone_leaf_are_drawn():
    X, y = np.append(np.arange(40), [np.nan] * 20)[:, None], np.repeat([0, 3, 30], 20)
    boosted = GradientBoostingRegressor(1, subsample=1).fit(X, y)
    answers = [text.get_text() for text in tree(boosted.estimators_[0]).texts[4:]]
    assert answers == ["yes", "no", "missing"]
    assert len(tree(TreeClassifier().fit(X, ["a"] * 60)).texts) == 1
    with pytest.raises(TypeError, match=r"estimators_\[0\]"):
        tree(boosted)


@pytest.mark.parametrize("in_a_panel", [False, True])
def test_a_large_tree_is_cut_short_and_no_boxes_overlap(in_a_panel):
    glass = datasets.load_glass()
    model = TreeClassifier.unpruned().fit(glass.iloc[:, :-1], glass.Type)
    ax = tree(model, ax=plots.panels(2)[0] if in_a_panel else None)
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch() for text in ax.texts if "case" in text.get_text()]
    assert 10 < len(boxes) < 24
    assert any(box.get_linestyle() == "--" for box in boxes)
    extents = [box.get_window_extent() for box in boxes]
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
