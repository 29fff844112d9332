import ipywidgets
import matplotlib.pyplot as plt
import numba
import pytest

from course_utils import plots
from course_utils.plots import _notebook


@pytest.fixture
def shown(monkeypatch):
    plt.switch_backend("agg")
    shown = []
    monkeypatch.setattr(_notebook, "display", lambda thing, **options: shown.append(thing))
    monkeypatch.setattr(_notebook, "update_display", lambda thing, **options: shown.append(thing))
    return shown


@numba.njit
def double(x):
    """Twice x.

    More than a lecture needs.
    """
    return 2 * x


def test_source_is_shown_with_a_short_docstring(shown):
    plots.show_source(double)
    code = '@numba.njit\ndef double(x):\n    """Twice x."""\n    return 2 * x'
    assert shown[0].data == f"```python\n{code}\n```"


def test_a_slider_starts_at_the_default_and_redraws(shown):
    drawn = []

    def draw(colour, slope=0.3):
        drawn.append((colour, round(slope, 6)))
        plt.plot([0, slope], color=colour)
        plt.title(f"slope {slope:.1f}")

    plots.slider(draw, slope=[0.1, 0.1 + 0.2, 0.5], colour=["red", "blue"])
    model_id = shown[0][_notebook.WIDGET_VIEW]["model_id"]
    box = ipywidgets.widget_serialization["from_json"](f"IPY_MODEL_{model_id}", None)
    slope, _ = box.children
    slope.index = 2
    assert drawn == [("red", 0.3), ("red", 0.5)]
    assert [figure.axes[0].get_title() for figure in shown[2:]] == ["slope 0.3", "slope 0.5"]
    assert not plt.get_fignums()


def test_a_start_that_is_not_on_the_slider_is_refused():
    with pytest.raises(ValueError, match="k starts at 9, which is not among 1, 2"):
        plots.slider(lambda k=9: None, k=[1, 2])
