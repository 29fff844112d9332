"""Markdown as safe HTML, read by nbconvert's parser."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from html import escape
from typing import ClassVar
from urllib.parse import unquote

from mistune import HTMLRenderer, import_plugin
from nbconvert.filters.markdown_mistune import MarkdownWithMath, MathInlineParser

from autograder.safe_html.fragments import (
    MAX_REPEATED_CHARACTERS,
    TAGS,
    clean,
    is_safe_picture,
    preformatted,
    svg_as_pictures,
)
from autograder.safe_html.highlight import highlight

MAX_CHARACTERS = 100_000
MAX_OPENED_FORMULAS = 500
"""The parser searches to the end of the cell for each formula that is opened and not closed."""

_SHORT_CHARACTERS = 10_000
_OPENED_FORMULA = re.compile(r"\\\\[\[(]|\\begin\{")
_PICTURE_DATA = re.compile(r";base64,[A-Za-z0-9+/=]+")
_ATTACHMENT = re.compile(
    r"""(?<=\()attachment:([^)\n"]{1,255}?)(?=\)| ")|(?<=["'])attachment:([^"'\n]+)"""
)
_ATTRIBUTE = r"""\s+(?:open|[\w-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))"""
_NOT_A_TAG = re.compile(
    rf"<(?!!--|/?(?:style|{'|'.join(sorted(TAGS))})(?:{_ATTRIBUTE})*\s*/?>)", re.IGNORECASE
)
# A dollar sign beside a number is money in "5$ or" and, unless a formula closes, in "$5 or $10".
_NOT_MONEY = r"(?!(?<=\d)\$[\s,.;)]|\$\d[^$]*(?:[\s(]\$|\$\d))"


def render_markdown(source: str, attachments: Mapping[str, str] | None = None) -> str:
    """Return safe HTML, with each formula's TeX in a `<span class="math">`.

    `attachments` holds the cell's pasted pictures as data URLs, by name.
    """
    if attachments:
        source = _embed(source, attachments)
    return _render_short(source) if len(source) <= _SHORT_CHARACTERS else _render(source)


def _render(source: str) -> str:
    if source.startswith("<div>") and "\n" not in source:
        return clean(source)
    return preformatted(source) if is_too_long(source) else clean(_parser().render(source))


_render_short = lru_cache(maxsize=512)(_render)  # The whole class has the same prompts.


def as_html_block(html: str) -> str:
    """Return Markdown that renders as exactly `html`: a block that no blank line can end."""
    line = html.strip().replace("\r", "").replace("\n", "&#10;")
    return line if line.startswith("<div>") else f"<div>{line}</div>"


def is_too_long(source: str) -> bool:
    return (
        len(_PICTURE_DATA.sub("", source)) > MAX_CHARACTERS
        or len(_OPENED_FORMULA.findall(source)) > MAX_OPENED_FORMULAS
        # Each use of a link reference repeats its definition.
        or ("]:" in source and source.count("]") * len(source) > MAX_REPEATED_CHARACTERS)
    )


def _embed(source: str, pictures: Mapping[str, str]) -> str:
    """Write the pictures into the text, but not so often that a small cell becomes a huge one."""
    allowance = 2 * sum(map(len, pictures.values())) + MAX_CHARACTERS

    def address(match: re.Match[str]) -> str:
        nonlocal allowance
        name = match[1] or match[2]
        url = pictures.get(name) or pictures.get(unquote(name), match[0])
        allowance -= len(url)
        return url if allowance >= 0 else match[0]

    return _ATTACHMENT.sub(address, source)


class _InlineParser(MathInlineParser):
    SPECIFICATION: ClassVar = MathInlineParser.SPECIFICATION | {
        "inline_math_tex": _NOT_MONEY + MathInlineParser.INLINE_MATH_TEX
    }


class _Renderer(HTMLRenderer):
    """Keeps as text what only looks like a tag, such as `a<b and c>d` or `<your answer>`."""

    def inline_html(self, html: str) -> str:
        return _NOT_A_TAG.sub("&lt;", html)

    def block_html(self, html: str) -> str:
        return self.inline_html(svg_as_pictures(html)) + "\n"

    def block_code(self, code: str, info: str | None = None) -> str:
        return highlight(code, (info or "").strip().partition(" ")[0])

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if is_safe_picture(url):
            return super().image(text, url, title)
        return self.link(f"[picture: {text or escape(url[:200])}]", url, title)

    def inline_math(self, tex: str) -> str:
        return _formula(f"${tex}$")

    def block_math(self, tex: str) -> str:
        return _formula(f"$${tex}$$")

    def latex_environment(self, name: str, body: str) -> str:
        return _formula(rf"\begin{{{name}}}{body}\end{{{name}}}")


def _formula(tex: str) -> str:
    return f'<span class="math">{escape(tex, quote=False)}</span>'


@cache
def _parser() -> MarkdownWithMath:
    plugins = [import_plugin(name) for name in ("strikethrough", "table", "url", "def_list")]
    # `clean` judges the URLs afterwards.
    renderer = _Renderer(escape=False, allow_harmful_protocols=True)
    return MarkdownWithMath(renderer, inline=_InlineParser(hard_wrap=False), plugins=plugins)
