"""Every kind of plot must notice a small change to one value, and ignore rounding error."""

import numpy as np
import pytest
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from autograder.verify.artists import plotted_data
from autograder.verify.record import differences, pack, series, unpack

X = np.arange(4.0)
DAYS = np.datetime64("2020-01-01") + np.arange(4)


def with_one(values, index, value):
    values[index] = value
    return values


PLOTS = {
    "line": lambda ax, v: ax.plot([0, v, 3]),
    "long line": lambda ax, v: ax.plot(with_one(np.linspace(0, 3, 20_000), 777, v)),
    "tiny values": lambda ax, v: ax.plot(np.array([0, v, 3]) * 1e-12),
    "large offset": lambda ax, v: ax.plot(np.array([0, v, 3]) + 1e6),
    "log axis": lambda ax, v: ax.semilogy([1e-9, v * 1e-8, 1e3]),
    "dates": lambda ax, v: ax.plot(DAYS, [0, v, np.nan, 3]),
    "rule": lambda ax, v: (ax.plot(X), ax.axhline(v)),
    "scatter": lambda ax, v: ax.scatter(X, [0, v, 2, 3]),
    "scatter colour": lambda ax, v: ax.scatter(X, X, c=[0, v, 2, 3]),
    "scatter rgb": lambda ax, v: ax.scatter(X, X, color=(v / 3, 0, 0)),
    "scatter size": lambda ax, v: ax.scatter(X, X, s=[9, v, 2, 3]),
    "bar": lambda ax, v: ax.barh(["a", "b"], [v, 3]),
    "log bar": lambda ax, v: ax.bar([0, 1, 2], [0.1, v, 30], log=True),
    "histogram": lambda ax, v: ax.hist([0, 3], weights=[v, 3], histtype="step"),
    "band": lambda ax, v: ax.fill_between(X, 0, [1, v, 2, 3]),
    "segments": lambda ax, v: ax.vlines(X, 0, [1, v, 2, 3]),
    "error bars": lambda ax, v: ax.errorbar([0, 1], [0, 0], [v, 3]),
    "box": lambda ax, v: ax.boxplot([0, v, 3]),
    "pie": lambda ax, v: ax.pie([v, 3]),
    "image": lambda ax, v: ax.figure.colorbar(ax.imshow([[0, v], [np.nan, 3]])),
    "large image": lambda ax, v: ax.imshow(with_one(np.zeros((200, 200, 3)), (70, 7, 1), v / 3)),
    "figure image": lambda ax, v: ax.figure.figimage(np.array([[0, v], [2, 3]])),
    "log image": lambda ax, v: ax.imshow([[1e-9, v * 1e-8, 1e3]], norm="log"),
    "opacity": lambda ax, v: ax.scatter(X, X, c=X, alpha=v / 3),
    "corner text": lambda ax, v: ax.text(v / 3, 0.5, "here", transform=ax.transAxes),
    "mesh": lambda ax, v: ax.pcolormesh([[0, v], [2, 3]]),
    "contours": lambda ax, v: ax.contourf([[0, v], [2, 3]], levels=[0, 1, 2, 3]),
    "hexagons": lambda ax, v: ax.hexbin(X, X, [0, v, 2, 3], gridsize=3),
    "arrows": lambda ax, v: ax.quiver([0, 1], [0, 1], [1, 1], [v, 3], scale=9),
    "text": lambda ax, v: ax.text(v / 3, 0.5, "here"),
    "annotation": lambda ax, v: ax.annotate("", (v / 3, 0.5), (0, 0), arrowprops={}),
    "annotation tail": lambda ax, v: ax.annotate("", (0, 0), (v / 3, 0.5), arrowprops={}),
    "inset": lambda ax, v: ax.inset_axes((0.5, 0.5, 0.4, 0.4)).plot([0, v, 3]),
    "twin": lambda ax, v: ax.twinx().plot([0, v, 3]),
    "polar": lambda ax, v: ax.figure.add_subplot(projection="polar").plot([0, v, 3]),
    "3d": lambda ax, v: ax.figure.add_subplot(projection="3d").scatter(X, X, [0, v, 2, 3]),
}
WORDS = {
    "title": lambda ax, word: ax.set_title(word, loc="left"),
    "figure title": lambda ax, word: ax.figure.suptitle(word),
    "label": lambda ax, word: ax.set_ylabel(word),
    "legend": lambda ax, word: ax.legend(ax.plot(X), [word]),
    "category": lambda ax, word: ax.bar([word], [1]),
    "tick": lambda ax, word: ax.set_xticks([0], [word]),
    "colour": lambda ax, word: ax.plot(X, color=word),
    "table": lambda ax, word: ax.table([[word]]),
}


def record(plot, value):
    figure = Figure(figsize=(1, 1), dpi=30)
    plot(figure.subplots(), value)
    figure.draw_without_rendering()
    return unpack(pack(plotted_data(figure)))


@pytest.mark.parametrize("kind", PLOTS)
def test_a_change_is_seen_and_rounding_error_is_not(kind):
    stored = record(PLOTS[kind], 1.5)
    assert list(differences(stored, record(PLOTS[kind], 1.503)))
    assert not list(differences(stored, record(PLOTS[kind], 1.5 + 1e-11)))


@pytest.mark.parametrize("kind", WORDS)
def test_changed_words_are_seen(kind):
    assert list(differences(record(WORDS[kind], "red"), record(WORDS[kind], "tan")))


def test_an_unknown_artist_is_not_passed_over():
    with pytest.raises(TypeError, match="Artist cannot be read"):
        record(lambda ax, _: ax.add_artist(Artist()), None)


def test_noise_around_zero_is_judged_by_the_axis():
    def residuals(ax, size):
        ax.plot(X, X, X, size * X)

    assert not list(differences(record(residuals, 1e-16), record(residuals, -3e-16)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ([1, 2], [1, 2, 3], "had 2 values, now has 3"),
        ([0, np.nan], [np.nan, 0], "other values are missing"),
        (np.arange(5000), with_one(np.arange(5000), [11, 12], [12, 11]), "[10] to [14]"),
    ],
)
def test_drift_is_described(old, new, message):
    (drift,) = differences({"y": series(old, 5000)}, {"y": series(new, 5000)})
    assert message in drift


def test_parts_that_come_and_go_are_named():
    assert list(differences({"a": "x"}, {"b": "x"})) == ["a: is gone", "b: is new"]
