"""Adds to Sphinx's pages: links to the API, downloads, figures that enlarge, and the decks."""

import posixpath
import re
from pathlib import Path

import jinja2
from bs4 import BeautifulSoup, Tag
from sphinx_revealjs.utils import get_revealjs_path

from autograder.base.files import Files
from autograder.release.wheel import Wheel
from docs._site.api_links import api_entries, link_names
from docs._site.pages import HOME, LECTURES
from docs._site.slides import cut

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
REVEAL = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")


def finish(site: Files, wheel: Wheel) -> Files:
    pages = {
        name: BeautifulSoup(content, "html.parser")
        for name, content in site.items()
        if name.endswith(".html")
    }
    entries = api_entries(pages)
    added = {f"_static/reveal/{name}": (get_revealjs_path() / name).read_bytes() for name in REVEAL}
    added[wheel.name] = wheel.content
    for name, page in pages.items():
        if not name.startswith("api/"):
            link_names(name, page, entries)
        stem = name.removesuffix(".html")
        root = posixpath.relpath(".", posixpath.dirname(name) or ".")
        notebook = f"_sources/{stem}.ipynb" if f"_sources/{stem}.ipynb" in site else None
        deck = f"{stem}.slides.html" if stem.startswith(LECTURES) else None
        if deck:
            added[deck] = _deck(page, posixpath.basename(name), root)
        if notebook or stem == HOME:
            offer = TEMPLATES.get_template("downloads.html").render(
                root=root, notebook=notebook, deck=deck, wheel=wheel.name
            )
            _one(page, "article h1").insert_after(BeautifulSoup(offer, "html.parser"))
        _link_figures(page)
        _name_folded_cells(page)
        _let_names_break(page)
    return site | added | {name: page.encode() for name, page in pages.items()}


def _link_figures(page: BeautifulSoup) -> None:
    for image in page.select("article img:not(a img)"):
        image.wrap(page.new_tag("a", attrs={"class": "enlarge", "href": str(image["src"])}))


def _name_folded_cells(page: BeautifulSoup) -> None:
    """As in JupyterLab, a folded cell shows its first line."""
    for fold in page.select("details.hide"):
        first_line = _one(fold, "pre").text.partition("\n")[0].removeprefix("# ")
        fold["class"] = "folded"
        _one(fold, "summary").replace_with(page.new_tag("summary", string=f"Code · {first_line}"))


def _let_names_break(page: BeautifulSoup) -> None:
    """In a narrow column, a long name breaks after a dot or an underscore."""
    for word in page.select("td code span.pre"):
        first, *others = re.split(r"(?<=\w[._])(?=[A-Za-z])", word.text)
        word.string = first
        for piece in others:
            word.extend([page.new_tag("wbr"), piece])


def _deck(page: BeautifulSoup, lecture: str, root: str) -> bytes:
    """It lies beside its lecture, so that the lecture's links and pictures hold in it."""
    slides = cut(_one(page, "article"))
    title = _one(page, "title").text
    deck = TEMPLATES.get_template("deck.html").render(
        title=title, slides=slides, root=root, lecture=lecture
    )
    return deck.replace('href="#', f'href="{lecture}#').encode()


def _one(within: Tag, selector: str) -> Tag:
    return within.select(selector, limit=1)[0]
