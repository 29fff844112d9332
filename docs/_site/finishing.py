"""Adds to Sphinx's pages: links to the API, downloads, figures that enlarge, and the decks."""

import posixpath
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
        for image in page.select("article img"):
            if not image.find_parent("a"):
                image.wrap(page.new_tag("a", attrs={"class": "enlarge", "href": str(image["src"])}))
    return site | added | {name: page.encode() for name, page in pages.items()}


def _deck(page: BeautifulSoup, lecture: str, root: str) -> bytes:
    """It lies beside its lecture, so that the lecture's links and pictures hold in it."""
    slides = cut(_one(page, "article"))
    title = _one(page, "title").text
    deck = TEMPLATES.get_template("deck.html").render(
        title=title, slides=slides, root=root, lecture=lecture
    )
    return deck.replace('href="#', f'href="{lecture}#').encode()


def _one(page: BeautifulSoup, selector: str) -> Tag:
    return page.select(selector, limit=1)[0]
