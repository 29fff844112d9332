"""Runs inside a notebook's kernel, and attaches its plotted data to every figure shown."""

import base64
import sys
from contextlib import suppress
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from autograder.verify.record import KEY, pack, picture_digest

LOAD = f"__import__('importlib').import_module('{__name__}').record_figures(get_ipython())"
"""The code that starts the recording. It leaves no name behind for a notebook to lean on."""
PICTURE_TYPES = ("image/png", "image/jpeg")


def picture_of(data: dict[str, Any]) -> bytes | None:
    """The picture in an output's data, if it has one that nbval would not compare."""
    picture = next((data[kind] for kind in PICTURE_TYPES if kind in data), None)
    return base64.b64decode(picture) if isinstance(picture, str) else picture


def record_figures(shell: InteractiveShell) -> None:
    formatter: Any = shell.display_formatter
    format_plainly = formatter.format

    def format_with_record(shown: object, *args: Any, **kwargs: Any) -> tuple[dict, dict]:
        data, metadata = format_plainly(shown, *args, **kwargs)
        # Importing matplotlib is left to the notebook, which may want to set it up first.
        figures = sys.modules.get("matplotlib.figure")
        if figures and isinstance(shown, figures.Figure) and (picture := picture_of(data)):
            from autograder.verify.artists import plotted_data

            # Any library can add artists. A figure that cannot be read is compared by its pixels.
            with suppress(Exception):
                record = pack(plotted_data(shown))
                metadata[KEY] = {"picture": picture_digest(picture), "data": record}
        return data, metadata

    formatter.format = format_with_record
