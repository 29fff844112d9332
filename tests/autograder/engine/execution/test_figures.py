import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autograder.engine.execution.linux.figures import draw_and_crop


def figure_with_legend(layout, anchor):
    figure = Figure((3, 2), layout=layout)
    FigureCanvasAgg(figure)
    axes = figure.subplots()
    axes.plot([0, 1], label="a rather long label")
    axes.set(xlabel="x", ylabel="y")
    axes.legend(loc="upper left", bbox_to_anchor=(anchor, 1))
    return figure


def ink(png):
    return (255 - np.asarray(Image.open(io.BytesIO(png)).convert("L"), float)).sum()


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
def test_one_drawing_shows_all_that_matplotlibs_tight_crop_shows(layout):
    tight = io.BytesIO()
    figure_with_legend(layout, 0).savefig(tight, bbox_inches="tight")
    figure = figure_with_legend(layout, 0)
    engine = figure.get_layout_engine()
    assert ink(draw_and_crop(figure)) == pytest.approx(ink(tight.getvalue()), rel=0.02)
    assert figure.get_layout_engine() is engine


def test_what_runs_past_the_margin_is_left_to_matplotlib():
    assert draw_and_crop(figure_with_legend(None, 1)) is None
