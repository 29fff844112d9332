"""Take hidden tests and mark schemes, and whatever would give them away, out of a notebook."""

import html
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from nbconvert.filters.ansi import strip_ansi
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor

from autograder.safe_html.cells import HAS_HIDDEN_PART
from autograder.safe_html.notebook import defuse, nbgrader_fields
from autograder.safe_html.outputs import as_text

QUOTE_NOTICE = "[This output quotes a hidden test, so it is not shown.]\n"
MIN_QUOTED_CHARACTERS = 12
"""Shorter lines, such as `else:` or `n = 10`, turn up in honest output too."""

_INCIDENTAL = re.compile(r"""[\s\\'"]+""")
_TAG = re.compile(r"</?[a-z][^<>]*>")


class WithholdHiddenTests(NbGraderPreprocessor):
    """Leave only what a student may see, made safe. It fits `GenerateFeedback.preprocessors`."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        return self.withhold(nb, {}), resources

    def withhold(self, notebook: NotebookNode, released: Mapping[str, str]) -> NotebookNode:
        """Return the student's view. `released` is the text handed out for each test, if known."""
        notebook = defuse(notebook)
        hidden_lines: list[str] = []
        for cell in notebook.cells:
            visible, hidden = self._split(cell.source)
            handed_out = released.get(as_text(nbgrader_fields(cell).get("grade_id")))
            # The release may have used other delimiters, given on a command line.
            if handed_out is not None and _code(handed_out.split("\n")) < _code(visible):
                kept = handed_out.split("\n")
                visible, hidden = kept, hidden + [line for line in visible if line not in kept]
            cell.source = "\n".join(visible)
            if hidden and cell.cell_type == "code":
                cell.outputs = []
                cell.metadata[HAS_HIDDEN_PART] = True
                hidden_lines += hidden
        _withhold_quotes(notebook, hidden_lines)
        return notebook

    @cached_property
    def _delimiters(self) -> list[tuple[str, str]]:
        tests, scheme = ClearHiddenTests(parent=self), ClearMarkScheme(parent=self)
        return [
            (tests.begin_test_delimeter, tests.end_test_delimeter),
            (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
        ]

    def _split(self, source: str) -> tuple[list[str], list[str]]:
        """Part visible from hidden lines. Where nbgrader would refuse the cell, hide the rest."""
        visible, hidden = source.split("\n"), []
        for begin, end in self._delimiters:
            lines, visible, depth = visible, [], 0
            for line in lines:
                if begin in line:
                    depth += 1
                if depth:
                    hidden.append(line)
                elif end not in line:
                    visible.append(line)
                if depth and end in line and begin not in line:
                    depth -= 1
        return visible, hidden


def _withhold_quotes(notebook: NotebookNode, hidden_lines: list[str]) -> None:
    """Other cells can print a hidden test: from the history, the file or a traceback."""
    known = _gist("".join(cell.source for cell in notebook.cells))
    secrets = [
        line
        for line in set(map(_gist, hidden_lines))
        if len(line) >= MIN_QUOTED_CHARACTERS and line not in known
    ]
    if not secrets:
        return
    for cell in notebook.cells:
        texts = [_gist(_text_of(output)) for output in cell.get("outputs", [])]
        if any(secret in text for text in texts for secret in secrets):
            cell.outputs = [new_output("stream", text=QUOTE_NOTICE)]


def _text_of(output: NotebookNode) -> str:
    if output.output_type == "stream":
        return strip_ansi(output.text)
    if output.output_type == "error":
        return strip_ansi("".join([output.ename, output.evalue, *output.traceback]))
    markup = [output.data.get(kind, "") for kind in ("text/html", "text/markdown", "image/svg+xml")]
    plain = [output.data.get(kind, "") for kind in ("text/plain", "text/latex")]
    return strip_ansi("".join(plain)) + html.unescape(_TAG.sub("", "".join(markup)))


def _gist(text: str) -> str:
    """Drop what changes when code is wrapped or shown as a string."""
    return _INCIDENTAL.sub("", text)


def _code(lines: list[str]) -> set[str]:
    return {line.strip() for line in lines} - {""}
