"""The picture of a decision tree."""

import textwrap
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from sklearn.utils.validation import check_is_fitted

from course_utils._validation import Vector, check_integer
from course_utils.plots._style import GREY, WIDTH, axes_or_new, colour, finish

MOST_ENDS = 12  # of the branches drawn by default; the boxes of more would be too small to read
_WIDEST_FIGURE, _INCHES_AN_END, _INCHES_A_LEVEL = 9.9, 0.9, 0.85
_LARGEST_FONT, _LETTER_WIDTH, _LINE_HEIGHT = 10, 0.6, 1.2  # the last two in font sizes


def tree(
    model: Any, *, max_depth: int | None = None, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Draw a fitted tree: a question in each white box, and a prediction in each coloured leaf.

    R: `rpart.plot::rpart.plot`.

    Parameters
    ----------
    model : a fitted TreeRegressor or TreeClassifier
        For a member of an ensemble, pass `ensemble.estimators_[0]`.
    max_depth : int, optional
        The most questions to draw on the way down. By default a large tree is cut where it has
        12 branches or fewer. A branch that is cut short ends in a dashed box, with the
        prediction that it would make as a leaf.

    Examples
    --------
    >>> from course_utils import datasets, plots
    >>> from course_utils.ensembles import TreeClassifier
    >>> iris = datasets.load_iris()
    >>> model = TreeClassifier.unpruned(max_depth=2).fit(iris.iloc[:, :4], iris.Species)
    >>> ax = plots.tree(model, title="Two questions name most flowers")
    """
    if not hasattr(type(model), "nodes_"):
        raise TypeError(
            f"model must be a TreeRegressor or a TreeClassifier, not {type(model).__name__}. "
            "To draw one tree of an ensemble, pass ensemble.estimators_[0]."
        )
    check_is_fitted(model)
    nodes = _lay_out(model.nodes_, max_depth)
    n_ends, n_levels = nodes["is_end"].sum(), nodes["depth"].max() + 1
    if ax is None:
        ax = axes_or_new(None)
        width = np.clip(_INCHES_AN_END * n_ends, WIDTH, _WIDEST_FIGURE)
        ax.get_figure(root=True).set_size_inches(width, 0.4 + _INCHES_A_LEVEL * n_levels)  # type: ignore[union-attr]

    classes = getattr(model, "classes_", None)
    nodes["text"] = [_text(nodes, at, classes is not None) for at in nodes.index]
    size = _font_size(nodes, ax)
    centred: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": size}
    for node, fill in zip(nodes.to_dict("records"), _fills(nodes, classes), strict=True):
        cut_short = node["is_end"] and not node["is_leaf"]
        box = {"boxstyle": "round", "fc": fill, "ec": GREY, "ls": "--" if cut_short else "-"}
        ax.text(node["x"], node["depth"], node["text"], bbox=box, **centred)
    for parent, children in nodes[1:].groupby("parent"):
        top = nodes["x"][parent], nodes["depth"][parent]
        for answer, x in zip(("yes", "no", "missing"), children["x"], strict=False):
            ax.plot([top[0], x], [top[1], top[1] + 1], color=GREY, linewidth=1)
            blank = {"fc": "white", "ec": "none", "pad": 0.5}
            ax.text((top[0] + x) / 2, top[1] + 0.5, answer, color="#555555", bbox=blank, **centred)
    ax.set_axis_off()
    return finish(ax, settings, xlim=(-0.6, n_ends - 0.4), ylim=(n_levels - 0.6, -0.4))


def _lay_out(nodes: pd.DataFrame, max_depth: int | None) -> pd.DataFrame:
    """Keep the nodes to draw. The ends stand one apart, and a parent midway over its children."""

    def ends(depth: int) -> pd.Series:
        return (nodes["depth"] == depth) | (nodes["is_leaf"] & (nodes["depth"] < depth))

    if max_depth is None:
        depths = range(min(nodes["depth"].max() + 1, MOST_ENDS))
        max_depth = max(depth for depth in depths if ends(depth).sum() <= MOST_ENDS)
    check_integer("max_depth", max_depth, minimum=0)
    shown = nodes.assign(is_end=ends(max_depth))[nodes["depth"] <= max_depth]
    x = shown["is_end"].cumsum() - 1.0
    for at in shown.index[~shown["is_end"]][::-1]:
        x[at] = x[shown["parent"] == at].mean()
    return shown.assign(x=x)


def _text(nodes: pd.DataFrame, at: int, classifies: bool) -> str:
    node = nodes.loc[at].to_dict()
    if node["is_end"]:
        heading = str(node["prediction"]) if classifies else f"{node['prediction']:.4g}"
    else:
        heading = nodes["condition"][nodes["parent"] == at].iloc[0] + "?"
    lines = textwrap.wrap(heading, 22, max_lines=3, placeholder=" ...")
    cases = f"{node['cases']:,} case{'s' * (node['cases'] > 1)}"
    return "\n".join([*lines, cases]).replace("$", r"\$")  # or two would enclose a formula


def _font_size(nodes: pd.DataFrame, ax: Axes) -> float:
    """Return the largest size at which no box touches its neighbour, or the answers below it."""
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    lines = nodes["text"].str.split("\n")
    widths = lines.map(lambda text: _LETTER_WIDTH * max(map(len, text)) + 1)
    tallest = _LINE_HEIGHT * (lines.map(len).max() + 2)
    sizes = [_LARGEST_FONT, height / (nodes["depth"].max() + 0.8) / tallest]
    for _, level in nodes.groupby("depth"):
        for left, right in pairwise(level.index):
            apart = (nodes["x"][right] - nodes["x"][left]) * width / nodes["is_end"].sum()
            sizes.append(2 * apart / (widths[left] + widths[right]))
    return float(min(sizes))


def _fills(nodes: pd.DataFrame, classes: Any) -> list[Vector]:
    """Tint each leaf: by its class, or more deeply the higher its prediction."""
    predictions = nodes["prediction"]
    if classes is None:
        hues = np.zeros(len(nodes), dtype=int)
        strength = 0.1 + 0.45 * (predictions - predictions.min()) / (np.ptp(predictions) or 1)
    else:
        hues, strength = pd.Index(classes).get_indexer(pd.Index(predictions)), 0.4
    tints = zip(hues, nodes["is_end"] * strength, strict=True)
    return [1 - tint * (1 - np.array(to_rgb(colour(hue)))) for hue, tint in tints]
