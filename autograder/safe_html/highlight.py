"""Code in colour."""

from functools import cache, lru_cache

import pygments
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from autograder.safe_html.fragments import preformatted

MAX_CHARACTERS = 20_000
# Students name the language, and some of Pygments' rarer lexers can be made to run for hours.
_LEXERS = {"py": "python", "python3": "python", "ipython": "python", "ipython3": "python"} | {
    name: name for name in ("python", "r", "julia", "bash", "sql", "octave", "c", "c++", "java")
}
_FORMATTER: "HtmlFormatter[str]" = HtmlFormatter()


def highlight(code: str, language: str) -> str:
    """Return `code` as HTML, in colour if the language is known and the code of ordinary length."""
    name = _LEXERS.get(language.lower())
    if name is None or len(code) > MAX_CHARACTERS:
        return f'<div class="highlight">{preformatted(code)}</div>'
    return _highlight(code, name)


@lru_cache(maxsize=512)  # Most cells are the same for the whole class.
def _highlight(code: str, name: str) -> str:
    return pygments.highlight(code, _lexer(name), _FORMATTER)


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name)
