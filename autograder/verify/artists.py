"""Reads what a matplotlib figure plots, in the units of its axes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.colors import Normalize, to_hex, to_rgba_array
from matplotlib.figure import Figure, FigureBase
from matplotlib.image import AxesImage, FigureImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.spines import Spine
from matplotlib.table import Table
from matplotlib.text import Annotation, Text
from matplotlib.ticker import LogFormatter, NullFormatter, ScalarFormatter
from matplotlib.transforms import Transform

from autograder.verify.record import Record, series

Parts = Iterator[tuple[str, Any]]
KINDS = (
    (Line2D, "line"),
    (PathCollection, "scatter"),
    (Rectangle, "bar"),
    (Patch, "shape"),
    (Collection, "collection"),
    (AxesImage | FigureImage, "image"),
    (Axes, "axes"),
)


def plotted_data(figure: Figure) -> Record:
    """Describe a figure that has been drawn. Raises TypeError on a kind of artist unknown here."""
    return dict(_contents(figure, None))


def _contents(parent: Artist, ax: Axes | None) -> Parts:
    seen: Counter[str] = Counter()
    for artist in parent.get_children():
        blank = type(artist) is Text and not artist.get_text()
        frame = artist is getattr(parent, "patch", None) or isinstance(artist, Spine | Axis)
        if artist.get_visible() and not (blank or frame):
            kinds = (name for kind, name in KINDS if isinstance(artist, kind))
            kind = next(kinds, type(artist).__name__.lower())
            seen[kind] += 1
            for part, value in _describe(artist, ax):
                yield f"{kind} {seen[kind]}, {part}", value


def _describe(artist: Artist, ax: Axes | None) -> Parts:
    if isinstance(artist, Axes):
        yield from _contents(artist, artist)
        yield from _frame(artist)
    elif isinstance(artist, FigureBase):
        yield from _contents(artist, None)
    elif isinstance(artist, Table):
        yield "words", [cell.get_text().get_text() for cell in artist.get_celld().values()]
    elif isinstance(artist, Legend):
        yield "words", [text.get_text() for text in artist.findobj(Text)]
    elif isinstance(artist, Text):
        yield from _text(artist, ax)
    elif isinstance(artist, Line2D):
        yield from _points(artist.get_xydata(), artist.get_transform(), ax)
        look = (to_hex(artist.get_color()), artist.get_linestyle(), artist.get_drawstyle())
        yield "marker", marker if isinstance(marker := artist.get_marker(), str) else "custom"
        yield "style", " ".join(map(str, look))
    elif isinstance(artist, Patch):
        yield from _points(artist.get_path().vertices, artist.get_transform(), ax)
        yield "colour", to_hex(artist.get_facecolor())
    elif isinstance(artist, Collection):
        yield from _collection(artist, ax)
    elif isinstance(artist, AxesImage | FigureImage):
        yield "shape", str(np.shape(np.asarray(artist.get_array())))
        yield from _mapped_values(artist)
        if isinstance(artist, AxesImage):
            corners = np.reshape(artist.get_extent(), (2, 2)).T
            yield from _points(corners, artist.get_transform(), ax)
    else:
        raise TypeError(f"The data of a {type(artist).__name__} cannot be read.")
    if (alpha := artist.get_alpha()) is not None:
        yield "opacity", series(alpha, 1)


def _frame(ax: Axes) -> Parts:
    for axis in (child for child in ax.get_children() if isinstance(child, Axis)):
        name = axis.axis_name  # type: ignore[attr-defined]
        limits = axis.get_transform().transform(np.reshape(axis.get_view_interval(), (2, 1)))
        yield f"{name} limits", series(limits, np.ptp(limits))
        yield f"{name} scale", axis.get_scale()
        yield f"{name} label", axis.get_label_text()
        # Automatic numbers follow from the limits; names do not.
        if not isinstance(
            axis.get_major_formatter(), ScalarFormatter | LogFormatter | NullFormatter
        ):
            yield f"{name} ticks", [label.get_text() for label in axis.get_ticklabels()]


def _text(text: Text, ax: Axes | None) -> Parts:
    yield "words", text.get_text()
    if ax is None:
        return
    # Words placed in any other units move with the layout, not with the data.
    if isinstance(text, Annotation):
        places = [(text.xy, text.xycoords), (text.xyann, text.anncoords)]
        points = [
            (ax.convert_xunits(x), ax.convert_yunits(y))
            for (x, y), units in places
            if units == "data"
        ]
        yield from _points(points, ax.transData, ax)
    elif text.get_transform() in (ax.transData, ax.transAxes):
        yield from _points([text.get_unitless_position()], text.get_transform(), ax)


def _collection(marks: Collection, ax: Axes | None) -> Parts:
    if isinstance(marks, QuadMesh):
        yield from _points(marks.get_coordinates(), marks.get_transform(), ax)
    else:
        corners = np.concatenate([np.empty((0, 2)), *(p.vertices for p in marks.get_paths())])
        if ax is not None and marks.get_offset_transform() is ax.transData:
            # Markers, arrows or cells: shapes in units of their own, placed at the data.
            yield from _points(marks.get_offsets(), ax.transData, ax)
            yield "marker", series(corners, np.abs(corners).max(initial=0))
        else:
            yield from _points(corners, marks.get_transform(), ax)
            offsets = np.asanyarray(marks.get_offsets(), float)
            yield "offsets", series(offsets, float(np.ptp(offsets)))
    if isinstance(marks, PathCollection):
        yield "sizes", series(marks.get_sizes(), marks.get_sizes().max(initial=0))
    if marks.get_array() is not None:
        yield from _mapped_values(marks)
    else:
        yield "colours", series(to_rgba_array(marks.get_facecolor()), 1)
        yield "edge colours", series(to_rgba_array(marks.get_edgecolor()), 1)


def _mapped_values(artist: Any) -> Parts:
    values = artist.get_array()
    if values.ndim == 3:
        yield "values", series(values, 255 if values.dtype.kind == "u" else 1)
        return
    low, high = (float(limit or 0) for limit in artist.get_clim())
    if type(artist.norm) is Normalize:
        yield "values", series(values, high - low)
    else:
        yield "shades", series(artist.norm(values), 1)
    yield "colour limits", series([low, high], high - low)
    yield "colour map", f"{artist.get_cmap().name} {type(artist.norm).__name__}"


def _points(points: Any, transform: Transform, ax: Axes | None) -> Parts:
    points = np.ma.asarray(points, dtype=float).filled(np.nan).reshape(-1, 2)
    if ax is None:
        yield "points", series(points, 1)
        return
    # On a log axis it is the logarithm that the reader sees, and so what must not move.
    with np.errstate(all="ignore"):
        scaled = ax.transScale.transform((transform - ax.transData).transform(points))
    spans = np.ptp(ax.transScale.transform(ax.viewLim.get_points()), axis=0)
    scales = (ax.get_xscale(), ax.get_yscale())
    for name, scale, values, span in zip("xy", scales, scaled.T, spans, strict=True):
        yield name if scale == "linear" else f"{scale} {name}", series(values, span)
