import matplotlib.pyplot as plt
import pandas as pd
import pytest

from course_utils import checks
from tests.support.failing import failure

X, Y = [1, 2, 4], [5, 3, 9]
FRAME = pd.DataFrame({"x": X, "y": Y})


def drawn(draw):
    ax = checks.new_axes()
    draw(ax)
    return ax


@pytest.mark.parametrize(
    ("kind", "draw"),
    [
        ("points", lambda ax: ax.scatter(X[::-1], Y[::-1])),
        ("points", lambda ax: (ax.plot(X, Y, "o"), ax.axline((0, 0), slope=1))),
        ("points", lambda ax: (ax.scatter(X[:1], Y[:1]), ax.scatter(X[1:], Y[1:]))),
        ("points", lambda ax: (ax.scatter(X, Y), ax.scatter([4], [9], marker="*"))),
        ("points", lambda ax: FRAME.plot.scatter("x", "y", ax=ax)),
        ("line", lambda ax: (ax.plot(X, Y, "o-"), ax.axhline(4))),
        ("line", lambda ax: ax.plot(X[::-1], Y[::-1])),
        ("line", lambda ax: FRAME.plot("x", "y", ax=ax)),
        ("bars", lambda ax: ax.bar(X, Y)),
    ],
)
def test_the_data_count_and_the_call_does_not(kind, draw):
    ax = drawn(draw)
    checks.plotted(ax, X, Y, kind=kind)
    failure(checks.plotted, ax, X, [5, 3, 9.01], kind=kind)


@pytest.mark.parametrize(
    ("kind", "draw", "words"),
    [
        ("points", lambda ax: None, "Nothing is drawn"),
        ("points", lambda ax: ax.scatter(X, Y, visible=False), "Nothing is drawn"),
        ("points", lambda ax: ax.scatter(Y, X), "swapped"),
        ("points", lambda ax: ax.plot(X, Y), "drawn as"),
        ("points", lambda ax: ax.scatter(X, sorted(Y)), "does not show"),
        ("points", lambda ax: ax.scatter([], []), "does not show"),
        ("line", lambda ax: ax.plot([2, 1, 4], [3, 5, 9]), "does not show"),
        ("line", lambda ax: ax.plot(Y), "positions"),
    ],
)
def test_a_wrong_plot_is_diagnosed(kind, draw, words):
    mistakes = {"Those are positions.": ([0, 1, 2], Y)}
    assert words in failure(checks.plotted, drawn(draw), X, Y, kind=kind, mistakes=mistakes).hint


def test_an_unknown_kind_is_the_authors_error():
    with pytest.raises(ValueError, match="kind must be"):
        checks.plotted(checks.new_axes(), X, Y, kind="scatter")


def test_labels_are_found_at_the_start_of_a_word():
    ax = checks.new_axes()
    assert "horizontal" in failure(checks.labelled, ax).hint
    ax.set(xlabel="$K$ (groups)", ylabel="Boosted model")
    checks.labelled(ax)
    checks.labelled(ax, x="cluster|k", y="boost")
    assert "vertical" in failure(checks.labelled, ax, y="ted").hint
    assert "title" in failure(checks.labelled, ax, title="").hint
    ax.set_title("Two peaks", loc="right")
    checks.labelled(ax, title="peak")


def test_new_axes_open_no_figure():
    before = plt.get_fignums()
    checks.new_axes()
    assert plt.get_fignums() == before


def test_ticks_that_are_text_are_read_as_the_numbers_that_they_show():
    ax = checks.new_axes()
    ax.plot(["k = 2", "k = 5", "k = 10"], [3, 1, 2])
    checks.plotted(ax, [2, 5, 10], [3, 1, 2], kind="line")
    failure(checks.plotted, ax, [2, 5, 11], [3, 1, 2], kind="line")
    ax.set_xticks(range(3), [2, 5, 11])
    checks.plotted(ax, [2, 5, 11], [3, 1, 2], kind="line")
