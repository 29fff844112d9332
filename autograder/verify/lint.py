"""Rejects whatever would let a notebook pass nbval without being compared."""

import io
import tokenize
from collections.abc import Iterator

from nbformat import NotebookNode
from nbval.plugin import comment_markers, metadata_tags

from autograder.verify.findings import Problem

# Asking for a check is the one marker that weakens nothing.
MARKERS = set(comment_markers) - {"NBVAL_CHECK_OUTPUT"}
TAGS = set(metadata_tags) - {"nbval-check-output"} | {"skip-execution"}
RERUN = "Run `course verify --refresh` on the notebook."


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def source_problems(notebook: NotebookNode) -> Iterator[Problem]:
    """Faults in what the author typed, which no new run would mend."""
    for number, cell in enumerate(code_cells(notebook), start=1):
        lines = cell.source.splitlines()
        comments = {line.strip().lstrip("#").strip() for line in lines if "#" in line}
        for marker in sorted(comments & MARKERS | set(cell.metadata.get("tags", ())) & TAGS):
            what = f"is marked {marker}, which switches its check off. Remove the marker."
            yield Problem(what, "", number, cell.source)
        if _ends_in_semicolon(cell.source):
            what = "ends in `;`, which nbval does not obey. End a figure with `plt.show()`."
            yield Problem(what, "", number, cell.source)


def output_problems(notebook: NotebookNode) -> Iterator[Problem]:
    """Signs that the stored outputs are not those of one clean run from the top."""
    cells = [(n, c) for n, c in enumerate(code_cells(notebook), start=1) if c.source.strip()]
    for expected, (number, cell) in enumerate(cells, start=1):
        if (count := cell.execution_count) != expected:
            what = "was never run." if count is None else f"was run out of order, as [{count}]."
            yield Problem(what, RERUN, number, cell.source)
            break
    for number, cell in cells:
        for output in cell.outputs:
            if output.output_type == "error":
                detail = f"{output.ename}: {output.evalue}"
                yield Problem("stores an error.", detail, number, cell.source)
            elif output.get("name") == "stderr":
                yield Problem("stores a warning. Mend its cause.", output.text, number, cell.source)


def _ends_in_semicolon(source: str) -> bool:
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (tokenize.TokenError, SyntaxError):  # A cell magic need not hold Python.
        return False
    code = [t.string for t in tokens if t.string.strip() and t.type != tokenize.COMMENT]
    return code[-1:] == [";"] and not source.lstrip().startswith("%%")
