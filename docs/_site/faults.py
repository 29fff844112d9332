"""What must be true of a built site before anyone sees it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from autograder.base.files import Files
from autograder.notebook.masters import Master
from autograder.release.leaks import MARKER, find_leaks
from autograder.release.unpacking import texts_in

SHOWS_THE_MARKERS = ("docs/", "_sources/docs/", "index.", "_sources/index.")
LONG_NUMBER = re.compile(r"(?<![\w.])\d{5,}(?!\w)")
RUN_LENGTH = 5


def find_faults(site: Files, masters: Sequence[Master]) -> Iterator[str]:
    pages = {
        name: BeautifulSoup(content, "html.parser")
        for name, content in site.items()
        if name.endswith(".html")
    }
    yield from _bad_links(site, pages)
    yield from _undescribed_pictures(pages)
    # Highlighting breaks code up with tags, so it is a page's text that is scanned.
    texts = site | {name: page.get_text().encode() for name, page in pages.items()}
    for name in site:
        if name.startswith(SHOWS_THE_MARKERS):
            texts[name] = MARKER.sub("", texts[name].decode(errors="replace")).encode()
    yield from find_leaks(masters, texts)
    yield from _leaked_numbers(masters, texts)


def _leaked_numbers(masters: Sequence[Master], files: Files) -> Iterator[str]:
    """A hidden test's data, such as held-back prices, are a secret without the code around them."""
    secrets = {
        run: cell.name
        for master in masters
        for cell in master.code
        for run in _runs(cell.solution) - _runs(cell.released)
    }
    for name, content in files.items():
        for place, text in texts_in(name, content):
            for cell_name in {secrets[run] for run in _runs(text) & secrets.keys()}:
                yield f"{place} would give away the hidden numbers of {cell_name}."


def _runs(text: str) -> set[tuple[str, ...]]:
    numbers = LONG_NUMBER.findall(text)
    return {tuple(numbers[n : n + RUN_LENGTH]) for n in range(len(numbers) - RUN_LENGTH + 1)}


def _undescribed_pictures(pages: dict[str, BeautifulSoup]) -> Iterator[str]:
    for name, page in pages.items():
        for image in page.select("img"):
            # Where a picture has no description, Sphinx puts its path.
            if image.get("alt") in (None, "", image["src"]):
                yield f"{name} shows {image['src']} with no alt text."


def _bad_links(site: Files, pages: dict[str, BeautifulSoup]) -> Iterator[str]:
    anchors = {name: {tag["id"] for tag in page.select("[id]")} for name, page in pages.items()}
    for name, page in pages.items():
        for tag in page.select("[href], [src]"):
            address = str(tag.get("href", tag.get("src")))
            scheme, host, path, _, fragment = urlsplit(address)
            if scheme or host:
                if tag.name != "a" and scheme != "data":
                    yield f"{name} needs the network for {address}."
                continue
            target = posixpath.join(posixpath.dirname(name), unquote(path)) if path else name
            target = posixpath.normpath(target)
            if target not in site:
                yield f"{name} links to {address}, which is not in the site."
            elif fragment and target in anchors and unquote(fragment) not in anchors[target]:
                yield f"{name} links to {address}, and that page has no such heading."
