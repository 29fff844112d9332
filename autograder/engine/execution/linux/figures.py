"""Turns figures into pictures with one drawing, where IPython's tight cropping takes two.

Drawing is most of what a typical notebook costs to grade.
"""

import base64 as encodings
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core import pylabtools

MARGIN_INCHES = 0.5
BORDER_INCHES = 0.1
_print_as_ipython_does = pylabtools.print_figure


def install(*, draws_figures: bool) -> None:
    pylabtools.print_figure = _print_figure if draws_figures else lambda *_, **__: None


def stop_redrawing(after_each_cell: list[Any]) -> None:
    """pyplot would draw each figure once more, for a screen that is not there."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        redraw = getattr(pyplot, "_draw_all_if_interactive", None)
        after_each_cell[:] = [callback for callback in after_each_cell if callback is not redraw]


@contextmanager
def undrawn() -> Iterator[None]:
    usual = pylabtools.print_figure
    install(draws_figures=False)
    try:
        yield
    finally:
        pylabtools.print_figure = usual


def _print_figure(
    fig: Any, fmt: str = "png", bbox_inches: Any = "tight", base64: bool = False, **options: Any
) -> Any:
    is_usual = fmt == "png" and bbox_inches == "tight" and base64 and fig.axes and not options
    if is_usual and hasattr(fig.canvas, "buffer_rgba") and (picture := draw_and_crop(fig)):
        return encodings.b64encode(picture).decode()
    return _print_as_ipython_does(fig, fmt, bbox_inches, base64, **options)


def draw_and_crop(figure: Any) -> bytes | None:
    """Draw with a margin and cut the blank part off. None if something runs past the margin."""
    import numpy as np
    from PIL import Image

    pixels = io.BytesIO()
    area = figure.bbox_inches.frozen().padded(MARGIN_INCHES)
    engine = figure.get_layout_engine()
    try:
        if engine:  # Left on, it would make matplotlib draw twice.
            engine.execute(figure)
            figure._layout_engine = None
        colours = {"facecolor": figure.get_facecolor(), "edgecolor": figure.get_edgecolor()}
        figure.canvas.print_figure(pixels, figure.dpi, format="raw", bbox_inches=area, **colours)
    finally:
        figure._layout_engine = engine
    height, width = figure.canvas.renderer.buffer_rgba().shape[:2]
    canvas = np.frombuffer(pixels.getbuffer(), np.uint32).reshape(height, width)

    is_inked = canvas != canvas[0, 0]
    rows, columns = np.flatnonzero(is_inked.any(axis=1)), np.flatnonzero(is_inked.any(axis=0))
    if not rows.size:
        return None
    border = round(BORDER_INCHES * figure.dpi)
    left, top = columns[0] - border, rows[0] - border
    right, bottom = columns[-1] + border + 1, rows[-1] + border + 1
    if min(left, top, width - right, height - bottom) < 0:
        return None
    image = Image.frombuffer("RGBA", (width, height), canvas).crop((left, top, right, bottom))
    file = io.BytesIO()
    is_opaque = figure.get_facecolor()[3] == 1
    (image.convert("RGB") if is_opaque else image).save(file, "png", compress_level=1)
    return file.getvalue()
