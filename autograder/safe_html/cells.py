"""A student's cells and outputs as HTML."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from nbconvert.filters.ansi import strip_ansi
from nbformat import NotebookNode

from autograder.base.files import is_plain_file
from autograder.safe_html.fragments import (
    PICTURE_TYPES,
    data_url,
    preformatted,
    replace_picture_files,
)
from autograder.safe_html.highlight import highlight
from autograder.safe_html.markdown import render_markdown
from autograder.safe_html.maths import typeset
from autograder.safe_html.notebook import attachment_urls, nbgrader_fields
from autograder.safe_html.outputs import as_dict, as_text

HAS_HIDDEN_PART = "has_hidden_part"
MAX_PRINTED_CHARACTERS = 20_000
MAX_PICTURE_FILE_BYTES = 20 * 2**20
"""For all the picture files that one page takes in."""


@dataclass(frozen=True)
class ShownCell:
    """`source` and `outputs` are safe HTML."""

    name: str
    role: str
    is_code: bool
    source: str
    outputs: list[str]
    has_hidden_part: bool


def show_cells(notebook: NotebookNode, picture_folders: Sequence[Path]) -> list[ShownCell]:
    """Render a defused notebook, taking in the picture files that it names."""
    kernel = as_dict(as_dict(notebook.get("metadata")).get("kernelspec"))
    language = as_text(kernel.get("language")) or "python"
    pictures = _PictureFiles(picture_folders)
    return [
        ShownCell(
            name=as_text(nbgrader_fields(cell).get("grade_id")),
            role=_role(cell),
            is_code=cell.cell_type == "code",
            source=_source(cell, language, pictures),
            outputs=[_output(output, pictures) for output in cell.get("outputs", [])],
            has_hidden_part=cell.metadata.get(HAS_HIDDEN_PART) is True,
        )
        for cell in notebook.cells
        if cell.source.strip() or nbgrader_fields(cell)
    ]


def show_markdown(source: str) -> str:
    return _finished(render_markdown(source), _PictureFiles([]))


class _PictureFiles:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [folder.resolve() for folder in folders]
        self.allowance = MAX_PICTURE_FILE_BYTES

    def address(self, url: str) -> str | None:
        name = unquote(url)
        mime_type, _ = mimetypes.guess_type(name)
        for folder in self.folders:
            path = folder / name
            try:
                is_own = is_plain_file(path) and path.resolve().is_relative_to(folder)
            except OSError:  # No file can have such a name.
                continue
            if is_own and mime_type and path.stat().st_size <= self.allowance:
                self.allowance -= path.stat().st_size
                return data_url(mime_type, path.read_bytes())
        return None


def _role(cell: NotebookNode) -> str:
    fields = nbgrader_fields(cell)
    roles = {"solution": "answer", "task": "task", "grade": "test"}
    return next((role for field, role in roles.items() if fields.get(field)), "")


def _source(cell: NotebookNode, language: str, pictures: _PictureFiles) -> str:
    if not cell.source.strip():
        return ""
    if cell.cell_type == "code":
        return highlight(cell.source, language)
    if cell.cell_type != "markdown":
        return preformatted(cell.source)
    return _finished(render_markdown(cell.source, attachment_urls(cell)), pictures)


def _finished(safe_html: str, pictures: _PictureFiles) -> str:
    return typeset(replace_picture_files(safe_html, pictures.address))


def _output(output: NotebookNode, pictures: _PictureFiles) -> str:
    if output.output_type == "stream":
        return _printed(output.text, output.name)
    if output.output_type == "error":
        return _printed("\n".join(output.traceback) or f"{output.ename}: {output.evalue}", "error")
    data = output.data
    if markup := data.get("text/html") or data.get("text/markdown"):
        return f'<div class="prose">{_finished(markup, pictures)}</div>'
    if mime_type := next((kind for kind in PICTURE_TYPES if kind in data), None):
        is_svg = mime_type == "image/svg+xml"
        content = data[mime_type]
        url = (
            data_url(mime_type, content.encode())
            if is_svg
            else f"data:{mime_type};base64,{content}"
        )
        size = "".join(f' {side}="{n}"' for side, n in output.metadata.get(mime_type, {}).items())
        return f'<img src="{url}" alt="A figure drawn by this cell"{size}>'
    if "text/latex" in data:
        return f'<div class="prose">{show_markdown(data["text/latex"])}</div>'
    return _printed(data["text/plain"], "stdout")


def _printed(text: str, style: str) -> str:
    # A progress bar redraws its line after each carriage return.
    lines = strip_ansi(text).split("\n")
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines).strip("\n")
    if (excess := len(text) - MAX_PRINTED_CHARACTERS) > 0:
        half = MAX_PRINTED_CHARACTERS // 2
        text = f"{text[:half]}\n[{excess:,} characters are left out here.]\n{text[-half:]}"
    return f'<div class="{style}">{preformatted(text)}</div>'
