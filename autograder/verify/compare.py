"""Explains how a cell's fresh outputs differ from its stored ones."""

import difflib
import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from nbformat import NotebookNode
from PIL import Image

from autograder.verify.kernel import picture_of
from autograder.verify.record import KEY, differences, picture_digest, unpack

MOST_LINES = 20
Outputs = Sequence[NotebookNode]


def figures(outputs: Outputs) -> list[NotebookNode]:
    return [output for output in outputs if picture_of(output.get("data", {}))]


def text_drift(stored: Outputs, fresh: Outputs) -> str:
    """A diff of the plain text, or nothing if the change is in a richer form of it."""
    diff = difflib.unified_diff(_lines(stored), _lines(fresh), "stored", "now", n=1, lineterm="")
    return shorten(line for line in diff if not line.startswith("@@"))


def figure_drift(stored: Outputs, fresh: Outputs) -> Iterator[tuple[str, str]]:
    """Yield what is wrong, and the detail, for each figure that has changed."""
    old, new = figures(stored), figures(fresh)
    if len(old) != len(new):
        yield f"stores {len(old)} figures but now draws {len(new)}.", ""
        return
    for number, pair in enumerate(zip(old, new, strict=True), start=1):
        name = "its figure" if len(old) == 1 else f"its figure {number}"
        try:
            if drift := _one_figure(*pair):
                yield f"{name} {drift[0]}", drift[1]
        except (OSError, ValueError, KeyError, TypeError, zlib.error) as error:
            yield f"{name} is stored in a damaged form.", str(error)


def shorten(lines: Iterable[str]) -> str:
    kept = [line[:200] for line in islice(lines, MOST_LINES + 1)]
    return "\n".join(kept if len(kept) <= MOST_LINES else [*kept[:-1], "..."])


def _one_figure(stored: NotebookNode, fresh: NotebookNode) -> tuple[str, str] | None:
    picture = picture_of(stored.data) or b""
    old, new = stored.metadata.get(KEY), fresh.metadata.get(KEY)
    if old and new:
        if old["picture"] != picture_digest(picture):
            return "is not the picture that its plotted data were stored with.", ""
        drift = shorten(differences(unpack(old["data"]), unpack(new["data"])))
        return ("plots other data.", drift) if drift else None
    before, now = _pixels(picture), _pixels(picture_of(fresh.data) or b"")
    if before.shape != now.shape:
        sizes = (f"{pixels.shape[1]} x {pixels.shape[0]}" for pixels in (before, now))
        drift = "was {} pixels, is now {}".format(*sizes)
    elif changed := np.count_nonzero((before != now).any(axis=2)):
        drift = f"{changed} of {before[..., 0].size} pixels differ"
    else:
        return None
    return "looks different, and no plotted data are stored to say how.", drift


def _pixels(picture: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGBA"))


def _lines(outputs: Outputs) -> list[str]:
    texts = (
        output.text
        if output.output_type == "stream"
        else output.data.get("text/markdown", output.data.get("text/plain", ""))
        for output in outputs
        if output.output_type != "error"
    )
    return [line for text in texts for line in text.splitlines()]
