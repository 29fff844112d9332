"""Links each name from `course_utils`, in prose and in code, to its entry in the API reference."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from bs4 import BeautifulSoup, Tag

DOTTED_NAME = re.compile(r"(?:course_utils\.)?([A-Za-z_][\w.]*)(?:\(.*\))?", re.DOTALL)
IMPORT = re.compile(r"from course_utils\.(\w+) import (\([^)]*\)|.*)")


def api_entries(pages: Mapping[str, BeautifulSoup]) -> dict[str, str]:
    """The address of each entry, by a name such as `clustering.KMeans`."""
    return {
        str(entry["id"]).removeprefix("course_utils."): f"{name}#{entry['id']}"
        for name, page in pages.items()
        if name.startswith("api/")
        for entry in page.select("dt.sig[id]")
    }


def link_names(name: str, page: BeautifulSoup, entries: Mapping[str, str]) -> None:
    code = "\n".join(block.text for block in page.select("article pre"))
    imported = {
        word: f"{module}.{word}"
        for module, words in IMPORT.findall(code)
        for word in re.findall(r"\w+", words)
    }
    in_prose = _bare_names(code, entries) | imported

    def link(tag: Tag, full_name: str) -> None:
        if full_name in entries and not tag.find_parent(["a", "summary", "h1", "h2", "h3"]):
            address = posixpath.relpath(entries[full_name], posixpath.dirname(name) or ".")
            tag.wrap(page.new_tag("a", attrs={"class": "api", "href": address}))

    for literal in page.select("article code.literal"):
        before = literal.previous_sibling
        is_borrowed = before and before.text.endswith("'s ")  # "scikit-learn's `DBSCAN`"
        if not is_borrowed and (found := DOTTED_NAME.fullmatch(literal.text)):
            link(literal, _in_full(found[1], in_prose))
    for token, dotted_name in _names_in_code(page):
        link(token, _in_full(dotted_name, imported))


def _bare_names(code: str, entries: Mapping[str, str]) -> dict[str, str]:
    """A plain word such as `pam` may be R's function, so it counts only if the code uses ours."""
    return {
        word: entry
        for entry in entries
        for word in [entry.partition(".")[2]]
        if entry in code or (re.search("[A-Z_]", word) and not re.search(rf"\b{word}\b", code))
    }


def _in_full(dotted_name: str, known: Mapping[str, str]) -> str:
    first, dot, rest = dotted_name.partition(".")
    return known.get(first, first) + dot + rest


def _names_in_code(page: BeautifulSoup) -> Iterator[tuple[Tag, str]]:
    """Each name that is not a keyword argument, with the dotted names that lead up to it."""
    for block in page.select("article :is(.highlight-ipython3, .highlight-python) pre"):
        tokens = list(block.children)
        texts = [token.text for token in tokens]
        dotted_name = ""
        for token, before, after in zip(tokens, ["", *texts], [*texts[1:], ""], strict=False):
            if isinstance(token, Tag) and token.get("class") == ["n"]:
                dotted_name = f"{dotted_name}.{token.text}" if before == "." else token.text
                if after != "=":
                    yield token, dotted_name
            elif token.text != ".":
                dotted_name = ""
