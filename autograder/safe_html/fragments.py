"""The HTML that students may show: text, tables, links and pictures that load nothing remote."""

import re
from base64 import b64encode
from collections.abc import Callable
from html import escape

import nh3
from pygments.token import STANDARD_TYPES

MAX_TAGS = 20_000
MAX_WORDS = 100_000
MAX_REPEATED_CHARACTERS = 20_000_000

# MathJax reads across <wbr>, which would hide a command from `disarm_tex`.
TAGS = (nh3.ALLOWED_TAGS | {"font", "tfoot"}) - {"area", "map", "nav", "wbr"}
PICTURE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")

_ATTRIBUTES = {
    "*": {"align", "style", "title"},
    "a": {"href"},
    "details": {"open"},
    "font": {"color"},
    "img": {"alt", "height", "src", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
# No ids, and few classes: Formgrader finds its score boxes by both.
_CLASSES = {
    "div": {"highlight", "alert", "alert-info", "alert-success", "alert-warning", "alert-danger"},
    "span": {"math", *STANDARD_TYPES.values()},
    "table": {"dataframe"},
}
# None of these takes a URL or moves an element over the rest of the page.
_STYLES = {"color", "background-color", "font-style", "font-weight", "text-align", "width"}

_EMBEDDED_PICTURE = re.compile(
    rf"data:(?:{'|'.join(map(re.escape, PICTURE_TYPES))});base64,[A-Za-z0-9+/=\s]*"
)
_NAME = r"(?:\w|%[89A-F][0-9A-F])(?:[\w .()-]|%20|%[89A-F][0-9A-F])*"
_LOCAL_PICTURE = re.compile(rf"(?:\./)?(?:{_NAME}/)*{_NAME}\.(?:png|jpe?g|gif|webp|svg)", re.I)
_PICTURE_FILE = re.compile(r' src="(?!data:)')
# A relative link could open a student's own HTML file with Formgrader's rights.
_LINK = re.compile(r"https?://|mailto:|#", re.I)
_INLINE_SVG = re.compile(r"<svg\b((?:(?!<svg\b).)*?</svg>)", re.DOTALL)
_FORMATTING_TAG = re.compile(
    r"<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/])"
    r"""((?:\s+[\w-]+=(?:"[^"<]*"|'[^'<]*'|[\w#%.-]+))*\s*>)?""",
    re.IGNORECASE,
)
ACTIVE_TEX = re.compile(
    r"\\(?=(?:href|url|require|style|class|cssId|data|unicode|mmlToken|bbox|enclose|fcolorbox"
    r"|includegraphics)(?![A-Za-z]))"
)


def clean(html: str) -> str:
    """Return balanced HTML that runs no script and loads nothing remote."""
    html = svg_as_pictures(html)
    return preformatted(html) if is_too_intricate(html) else disarm_tex(_CLEANER.clean(html))


def is_too_intricate(html: str) -> bool:
    """Tell whether parsing could take quadratic time or memory.

    A parser searches the open tags at every tag and a tag's attributes at every attribute, and
    reopens unclosed formatting in every block.
    """
    tags = html.count("<")
    formatting = sum(
        len(match[0]) if match[1] else len(html) for match in _FORMATTING_TAG.finditer(html)
    )
    # Spaces, quotes and slashes all part attributes, but 1 in 64 characters of base64 is a slash.
    words = len(html.split()) + (html.count('"') + html.count("'")) // 2
    words += max(0, html.count("/") - len(html) // 50)
    return tags > MAX_TAGS or words > MAX_WORDS or tags * formatting > MAX_REPEATED_CHARACTERS


def preformatted(text: str) -> str:
    return f"<pre>{escape(text, quote=False)}</pre>"


def disarm_tex(text: str) -> str:
    """Break the MathJax commands that set URLs, styles or attributes, with an invisible joiner."""
    return ACTIVE_TEX.sub("\\\\\N{WORD JOINER}", text)


def is_safe_picture(url: str) -> bool:
    """Tell whether `url` holds a picture itself, or names one in the notebook's own folder."""
    return bool(_EMBEDDED_PICTURE.fullmatch(url) or _LOCAL_PICTURE.fullmatch(url))


def data_url(mime_type: str, content: bytes) -> str:
    return f"data:{mime_type};base64,{b64encode(content).decode()}"


def svg_as_pictures(html: str) -> str:
    """Move each <svg> into an <img>, where browsers give it no script and no network."""

    def picture(match: re.Match[str]) -> str:
        has_namespace = "xmlns=" in match[1].partition(">")[0]
        namespace = "" if has_namespace else ' xmlns="http://www.w3.org/2000/svg"'
        return f'<img src="{data_url("image/svg+xml", f"<svg{namespace}{match[1]}".encode())}">'

    return _INLINE_SVG.sub(picture, html)


def replace_picture_files(safe_html: str, address: Callable[[str], str | None]) -> str:
    """Give each picture that names a file the address that `address` returns for that name."""
    return _cleaner(address).clean(safe_html) if _PICTURE_FILE.search(safe_html) else safe_html


def _cleaner(file_address: Callable[[str], str | None]) -> nh3.Cleaner:
    def filter_attribute(_tag: str, name: str, value: str) -> str | None:
        if name == "href":
            return value if _LINK.match(value) else None
        if name != "src" or _EMBEDDED_PICTURE.fullmatch(value):
            return value
        return file_address(value) if _LOCAL_PICTURE.fullmatch(value) else None

    return nh3.Cleaner(
        tags=TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=filter_attribute,
        allowed_classes=_CLASSES,
        filter_style_properties=_STYLES,
        url_schemes={"data", "http", "https", "mailto"},
    )


_CLEANER = _cleaner(lambda name: name)
