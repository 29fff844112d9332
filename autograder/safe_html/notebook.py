"""Defuse a whole notebook. nbgrader's templates show Markdown and outputs with no escaping."""

import json
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict

from autograder.safe_html.fragments import ACTIVE_TEX, PICTURE_TYPES, preformatted
from autograder.safe_html.markdown import as_html_block, is_too_long, render_markdown
from autograder.safe_html.outputs import as_base64, as_count, as_dict, as_text, safe_output

# Markdown needs one of these to make a tag, a character reference, a link, a picture or a fence.
_MARKUP = re.compile(r"<[^\s=]|&[#\w]+;|\][(:]|```|~~~")


def read_loosely(path: Path) -> dict[str, Any] | None:
    """Skip nbformat's slow validation: `defuse` rebuilds everything that a page uses."""
    try:
        notebook = json.loads(path.read_bytes())
        is_whole = all(
            cell["cell_type"] and isinstance(cell["metadata"], dict) for cell in notebook["cells"]
        )
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return notebook if is_whole else None


def defuse(notebook: NotebookNode) -> NotebookNode:
    """Return a copy in which nothing from a student can run script or load anything remote.

    Plain prose and maths stay as typed. Other Markdown is replaced by its sanitised HTML. The text
    of locked cells is the instructor's, and is left alone.
    """
    names = {as_text(nbgrader_fields(cell).get("grade_id")) for cell in notebook.cells} - {""}
    return from_dict({**notebook, "cells": [_safe_cell(cell, names) for cell in notebook.cells]})


def nbgrader_fields(cell: dict[str, Any]) -> dict[str, Any]:
    return as_dict(as_dict(cell.get("metadata")).get("nbgrader"))


def attachment_urls(cell: NotebookNode) -> dict[str, str]:
    """Return the pictures pasted into a cell, as data URLs by name."""
    return {
        name: f"data:{mime_type};base64,{content}"
        for name, bundle in _safe_attachments(cell).items()
        for mime_type, content in bundle.items()
    }


def _safe_cell(cell: NotebookNode, grade_ids: set[str]) -> dict[str, Any]:
    source = as_text(cell.get("source"))
    safe = {key: cell[key] for key in ("cell_type", "id", "metadata") if key in cell}
    safe["source"] = source
    if cell.cell_type == "code":
        outputs = cell.get("outputs")
        rebuilt = map(safe_output, outputs if isinstance(outputs, list) else [])
        safe["outputs"] = [output for output in rebuilt if output]
        safe["execution_count"] = as_count(cell.get("execution_count"))
    elif nbgrader_fields(cell).get("locked") is True:
        if attachments := _safe_attachments(cell):
            safe["attachments"] = attachments
    elif cell.cell_type != "markdown":
        if not _is_inert(source):
            safe.update(cell_type="markdown", source=as_html_block(preformatted(source)))
    # A heading's text becomes its id, which must not be that of one of Formgrader's score boxes.
    elif not _is_inert(source) or any(name in source for name in grade_ids):
        safe["source"] = as_html_block(render_markdown(source, attachment_urls(cell)))
    return safe


def _is_inert(source: str) -> bool:
    return not (_MARKUP.search(source) or ACTIVE_TEX.search(source) or is_too_long(source))


def _safe_attachments(cell: NotebookNode) -> dict[str, dict[str, str]]:
    return {
        name: {mime_type: content}
        for name, bundle in as_dict(cell.get("attachments")).items()
        for mime_type in reversed(PICTURE_TYPES)
        if (content := as_base64(as_dict(bundle).get(mime_type)))
    }
