"""What a lecture shows besides figures: source code and sliders."""

import ast
import inspect
import io
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.formatters import DisplayFormatter
from IPython.core.getipython import get_ipython
from IPython.display import Markdown, display
from matplotlib.figure import Figure

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def show_source(*functions: Callable[..., Any]) -> None:
    """Show the code that really runs, with each docstring cut to its first line."""
    code = "\n\n\n".join(map(_short_source, functions))
    display(Markdown(f"```python\n{code}\n```"))


def _short_source(function: Callable[..., Any]) -> str:
    source = textwrap.dedent(inspect.getsource(function))
    lines = source.splitlines()
    definition = ast.parse(source).body[0]
    if isinstance(definition, ast.FunctionDef | ast.ClassDef) and (
        docstring := ast.get_docstring(definition)
    ):
        node = definition.body[0]
        summary = f'{" " * node.col_offset}"""{docstring.splitlines()[0]}"""'
        lines[node.lineno - 1 : node.end_lineno] = [summary]
    return "\n".join(lines)


def slider(draw: Callable[..., object], **choices: Iterable[Any]) -> None:
    """Show the figure that `draw` makes, with a slider for each keyword's values.

    A slider starts at the default of `draw`'s parameter, or else at its first value. That first
    picture is stored as an ordinary figure, so the page reads whole without a kernel.

    Examples
    --------
    ::

        def wave(frequency=2):
            plt.plot(np.sin(frequency * np.linspace(0, 6, 200)))

        slider(wave, frequency=range(1, 6))
    """
    import ipywidgets  # Slow to import, and most notebooks have no slider.

    controls = {}
    for name, values in choices.items():
        options = {_text(value): value for value in values}
        default = inspect.signature(draw).parameters[name].default
        start = next(iter(options)) if default is inspect.Parameter.empty else _text(default)
        if start not in options:
            raise ValueError(f"{name} starts at {start}, which is not among {', '.join(options)}.")
        controls[name] = ipywidgets.SelectionSlider(
            options=list(options.items()),
            index=list(options).index(start),
            description=name,
            continuous_update=False,
            style={"description_width": "initial"},
        )

    def figure_now() -> Figure:
        draw(**{name: control.value for name, control in controls.items()})
        figure = plt.gcf()
        plt.close(figure)
        return figure

    def redraw(_change: object) -> None:
        picture.value = _png(figure_now())

    # An Image, not an Output widget: what an Output captures differs from one client to the next.
    first = figure_now()
    picture = ipywidgets.Image(value=_png(first), layout={"max_width": "100%"})
    for control in controls.values():
        control.observe(redraw, "value")
    box = ipywidgets.VBox([*controls.values(), picture], layout={"align_items": "flex-start"})
    formatter = getattr(get_ipython(), "display_formatter", None) or DisplayFormatter()
    data, metadata = formatter.format(first)
    data[WIDGET_VIEW] = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display(data, metadata=metadata, raw=True)


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
