from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy.cluster import hierarchy

from course_utils import plots
from course_utils.datasets import load_iris

POINTS = np.random.default_rng(0).normal(size=(9, 2))
LABELS = np.array([0, 0, 2, 2, 2, -1, 0, 2, 0])
LINKAGE = hierarchy.linkage(POINTS, "average")
RIGHT_HALF = SimpleNamespace(predict=lambda X: np.where(np.asarray(X)[:, 0] > 0, 2, 0))
CALLS = {
    plots.clusters: (POINTS, LABELS),
    plots.dendrogram: (LINKAGE, 3),
    plots.silhouette: (np.linspace(-0.5, 1, 9), LABELS),
    plots.memberships: ([[0.2, 0.8], [0.9, 0.1]],),
    plots.error_curves: ({"train": [3, 2, 1]},),
    plots.confusion_matrix: (["a", "b"], ["a", "a"]),
    plots.spread: ({"ours": [1, 2], "R": [2, 3]},),
    plots.paired: ({"a": [1, 2], "b": [2, 1]},),
    plots.regions: (RIGHT_HALF, POINTS, LABELS),
    plots.splits: ([(np.array([0, 0, 2]), np.array([1]))],),
}


@pytest.fixture(autouse=True)
def house_style():
    plt.switch_backend("agg")
    with plt.rc_context():
        plots.use_style()
        yield
    plt.close("all")


@pytest.mark.parametrize("plot", CALLS)
def test_each_plot_draws_on_the_axes_given_and_returns_them(plot):
    figure, (ours, other) = plt.subplots(1, 2)
    assert plot(*CALLS[plot], ax=ours, title="Finding", xlabel="Mine") is ours
    figure.canvas.draw()
    assert ours.has_data()
    assert not other.has_data()
    assert (ours.get_title("left"), ours.get_xlabel()) == ("Finding", "Mine")
    assert plot(*CALLS[plot]).figure is not figure


def test_a_cluster_number_keeps_its_colour_and_noise_is_grey():
    drawn = {
        to_hex(c.get_facecolor()[0]).upper(): c for c in plots.clusters(POINTS, LABELS).collections
    }
    for label, shade in ((-1, plots.GREY), (0, plots.COLOURS[0]), (2, plots.COLOURS[2])):
        np.testing.assert_array_equal(drawn[shade].get_offsets(), POINTS[label == LABELS])


def test_a_frame_names_its_axes_and_classes():
    iris = load_iris()
    ax = plots.clusters(iris, iris["Species"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Sepal.Length", "Sepal.Width")
    assert [text.get_text() for text in ax.get_legend().texts] == list(iris["Species"].unique())


def test_iterations_get_a_panel_each():
    steps = (SimpleNamespace(labels=LABELS, centres=POINTS[i : i + 2]) for i in range(5))
    axes = plots.iterations(POINTS, steps)
    assert len(axes) == len(axes[0].figure.axes) == 5
    np.testing.assert_array_equal(axes[4].collections[-1].get_offsets(), POINTS[4:6])


@pytest.mark.parametrize("k", [1, 2, 4, 7])
def test_the_dendrogram_has_scipys_order_heights_and_cut(k):
    ax = plots.dendrogram(LINKAGE, k)
    leaves = hierarchy.dendrogram(LINKAGE, no_plot=True)["leaves"]
    assert [int(label.get_text()) for label in ax.get_xticklabels()] == leaves
    branches = ax.collections[0]
    assert {segment[-1, 1] for segment in branches.get_segments() if len(segment) == 3} == set(
        LINKAGE[:, 2]
    )
    labels = pd.factorize(hierarchy.fcluster(LINKAGE, k, "maxclust"))[0]
    for ((x, y), *_), shade in zip(branches.get_segments(), branches.get_colors(), strict=True):
        if y == 0:
            assert to_hex(shade).upper() == plots.COLOURS[labels[leaves[int(x)]]]


@pytest.mark.parametrize("cut", [{"n_clusters": 4}, {"height": LINKAGE[-4:-2, 2].mean()}], ids=str)
def test_the_dendrogram_is_grey_above_the_cut_and_nowhere_else(cut):
    ax = plots.dendrogram(LINKAGE, **cut)
    level, branches = ax.lines[0].get_ydata()[0], ax.collections[0]
    assert level == pytest.approx(LINKAGE[-4:-2, 2].mean())
    for segment, shade in zip(branches.get_segments(), branches.get_colors(), strict=True):
        grey = to_hex(shade).upper() == plots.GREY
        assert segment[:, 1].min() >= level if grey else segment[:, 1].max() <= level


def test_a_deep_hierarchy_needs_no_recursion():
    chain = hierarchy.linkage(np.arange(1500.0)[:, None] ** 2, "single")
    assert len(plots.dendrogram(chain).collections[0].get_segments()) == 2 * 1499


def test_silhouettes_are_sorted_within_clusters_and_dropped_noise_is_counted():
    ax = plots.silhouette([0.1, 0.5, np.nan, 0.9, -0.3], [0, 0, -1, 1, 1])
    assert [bars.get_data().values.tolist() for bars in ax.patches] == [[0.5, 0.1], [0.9, -0.3]]
    assert ax.get_yticklabels()[0].get_text() == "noise (n = 1)"
    assert ax.lines[0].get_xdata()[0] == pytest.approx(0.3)


def test_memberships_stack_to_one_with_the_surest_first():
    first, second = plots.memberships([[0.2, 0.8], [0.6, 0.4], [0.9, 0.1]]).patches
    assert first.get_data().values.tolist() == [0.9, 0.6, 0.2]
    np.testing.assert_allclose(second.get_data().values, 1)


def test_the_lowest_error_is_ringed_at_a_frames_index():
    curves = pd.DataFrame({"test": [3, 1, 2]}, index=pd.Index([5, 10, 15], name="trees"))
    ax = plots.error_curves(curves, mark_lowest="test")
    assert ax.lines[-1].get_xydata().tolist() == [[10, 1]]
    assert ax.get_xlabel() == "trees"


def test_the_confusion_matrix_has_a_row_for_each_prediction():
    observed = pd.Series([1, 10, 10, 2], dtype="category")
    ax = plots.confusion_matrix(observed, np.array([1, 1, 1, 2], dtype=object))
    assert ax.images[0].get_array().tolist() == [[1, 0, 2], [0, 1, 0], [0, 0, 0]]


def test_spread_marks_means_and_greys_only_r():
    ax = plots.spread({"Random forest": [1, 2, 6], "R: forest": [2, 2]})
    assert [line.get_xdata()[0] for line in ax.lines] == [3, 2]
    shades = [to_hex(dots.get_facecolor()[0]).upper() for dots in ax.collections]
    assert shades == [plots.COLOURS[0], plots.GREY]


def test_pairs_are_joined_split_by_split_and_counted():
    ax = plots.paired(pd.DataFrame({"a": [3, 5, 1, 0.3], "b": [2, 4, 7, 0.1 + 0.2]}))
    drawn = [(to_hex(line.get_color()).upper(), line.get_ydata().tolist()) for line in ax.lines]
    blue, orange = plots.COLOURS[:2]
    assert drawn[:3] == [(blue, [3, 2]), (blue, [5, 4]), (orange, [1, 7])]
    assert ax.texts[0].get_text() == "2 fall, 1 rises, 1 ties"


def test_a_region_has_the_colour_of_the_class_predicted_there():
    ax = plots.regions(RIGHT_HALF, [[-1, 0], [3, 5], [0, 1]], [0, 2, 1])
    image = ax.images[0]
    shades = image.to_rgba(image.get_array())[0]
    left, right, *_ = image.get_extent()
    for x, dots in ((-0.1, ax.collections[0]), (0.1, ax.collections[2])):
        column = int((x - left) / (right - left) * len(shades))
        assert to_hex(shades[column]) == to_hex(dots.get_facecolor()[0])


def test_splits_show_roles_and_repeats():
    ax = plots.splits([(np.array([0, 0, 3]), np.array([1]))])
    assert ax.collections[0].get_array().tolist() == [[0, 1, None, 0]]
    assert [text.get_text() for text in ax.texts] == ["2"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.clusters(POINTS, [0, 1]), "one for each of 9 points"),
        (lambda: plots.clusters(POINTS[:, :1]), "needs two"),
        (lambda: plots.clusters(load_iris().iloc[:, 3:]), "Species"),
        (lambda: plots.dendrogram(LINKAGE, 10), "only 9 points"),
        (lambda: plots.dendrogram(LINKAGE, names="ab"), "one for each of 9 points"),
        (lambda: plots.error_curves({"test": [1]}, mark_lowest="tset"), "tset"),
        (lambda: plots.paired({"a": [1, 2], "b": [1]}), "every split"),
        (lambda: plots.paired({"a": [1, 2], "b": [1, np.nan]}), "missing"),
        (lambda: plots.regions(RIGHT_HALF, POINTS[:, :1], LABELS), "two columns"),
    ],
)
def test_bad_input_is_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
