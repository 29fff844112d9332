"""What Sphinx lacks here: maths without a CDN, and links that were written for a repository."""

import html
import posixpath
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

from autograder.safe_html.maths import typeset
from docs._site.pages import HOME, LECTURES
from docs._site.slides import SKIP_FROM, SKIP_TO

LOG = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("repository_folder", "", "env")
    app.add_config_value("repository_url", "", "env")
    app.add_html_math_renderer("mathml", (_write_maths, None), (_write_maths, None))
    app.connect("source-read", _mark_skipped_cells)
    app.connect("doctree-read", _redirect_links)
    app.connect("autodoc-skip-member", _skip_borrowed)
    return {"parallel_read_safe": True}


def _write_maths(writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    is_block = isinstance(node, nodes.math_block)
    fence = "$$" if is_block else "$"
    drawn = typeset(f'<span class="math">{fence}{html.escape(node.astext())}{fence}</span>')
    if "\\" in drawn or not drawn.startswith("<math"):
        LOG.warning("This formula cannot be drawn: %s", node.astext(), location=node)
    writer.body.append(f'<div class="formula">{drawn}</div>' if is_block else drawn)
    raise nodes.SkipNode


def _mark_skipped_cells(_app: Sphinx, name: str, source: list[str]) -> None:
    """A page keeps no trace of a cell's slide type, and the deck is cut from the page."""
    if name.startswith(LECTURES):
        notebook = nbformat.reads(source[0], 4)
        start, end = (f"<!-- {words} -->" for words in (SKIP_FROM, SKIP_TO))
        for number, cell in reversed(list(enumerate(notebook.cells))):
            if cell.metadata.get("slideshow", {}).get("slide_type") == "skip":
                notebook.cells.insert(number + 1, nbformat.v4.new_markdown_cell(end))
                notebook.cells.insert(number, nbformat.v4.new_markdown_cell(start))
        source[0] = nbformat.writes(notebook)


def _redirect_links(app: Sphinx, page: nodes.document) -> None:
    """A link to a file that the site leaves out leads to the repository, or becomes text."""
    for link in list(page.findall(addnodes.pending_xref)):
        if link["reftype"] != "myst" or link["refdomain"]:
            continue
        path, _, fragment = link["reftarget"].partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link["refdoc"]), path))
        if target == "README.md":
            link.attributes.update(refdomain="doc", reftarget=HOME, reftargetid=fragment or None)
        elif path and Path(app.config.repository_folder, target).exists():
            text, url = link.children[0].children, app.config.repository_url
            link.replace_self(
                nodes.reference("", "", *text, refuri=f"{url}/{target}") if url else list(text)
            )


def _skip_borrowed(_app: Sphinx, kind: str, _name: str, member: object, *_: object) -> bool | None:
    """The methods that come from scikit-learn or a built-in type are described there."""
    function = getattr(member, "fget", member)
    home = getattr(function, "__module__", None) or ""
    return (kind != "module" and not home.startswith("course_utils")) or None
