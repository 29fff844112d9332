"""What a lecture shows besides figures: source code, sliders and the score of its quiz."""

import ast
import inspect
import textwrap
import uuid
from collections.abc import Callable, Iterable
from importlib import resources
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import Markdown, display, update_display
from matplotlib.figure import Figure

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def show_source(*functions: Callable[..., Any]) -> None:
    """Show the code that really runs, with each docstring cut to its first line.

    Examples
    --------
    >>> from course_utils import evaluation, plots
    >>> plots.show_source(evaluation.holdout_splits)
    <IPython.core.display.Markdown object>
    """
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

    A slider starts at the default of `draw`'s parameter, or else at its first value. Each move
    calls `draw` again, so a title made from the parameter follows the slider. The picture is an
    ordinary figure, which a saved notebook still shows when its kernel has gone.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import numpy as np
    >>> from course_utils import plots
    >>> def wave(frequency=2):
    ...     plt.plot(np.sin(frequency * np.linspace(0, 2 * np.pi, 200)))
    ...     plt.title(f"{frequency} waves")
    >>> plots.slider(wave, frequency=range(1, 6))  # doctest: +ELLIPSIS
    {...Run this cell to get a slider for frequency...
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

    first, picture_id = figure_now(), uuid.uuid4().hex
    for control in controls.values():
        control.observe(lambda _: update_display(figure_now(), display_id=picture_id), "value")
    box = ipywidgets.VBox(list(controls.values()))
    note = f"Run this cell to get a slider for {' and '.join(controls)}."
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({WIDGET_VIEW: view, "text/plain": note}, raw=True)
    display({"text/html": _snippet("slider.html").replace("NOTE", note)}, raw=True)
    display(first, display_id=picture_id)


def quiz_score() -> None:
    """Keep the score of the quiz in the text cell above, by each question's first choice.

    The quiz itself is plain Markdown, so it marks and explains each choice even where this
    cannot run: on GitHub, on Colab and in a notebook that is not trusted.

    Examples
    --------
    >>> from course_utils import plots
    >>> plots.quiz_score()  # doctest: +ELLIPSIS
    {'text/html': ...
    """
    display({"text/html": _snippet("quiz.html")}, raw=True)


def _snippet(name: str) -> str:
    return (resources.files(__package__) / "snippets" / name).read_text("utf-8")


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
