"""Cuts text into phrases that survive a disguise, each with its place in the text."""

import builtins
import keyword
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Channel = Literal["prose", "comments", "names", "code"]
WORDS_IN_A_PHRASE = 3
TOKENS_IN_A_PHRASE = 6
LETTERS_IN_A_WORD = 5
"""Words are cut short, so that another ending does not make another word."""
MOST_CHARACTERS = 20_000

WORD = re.compile(r"\w+")
# Brackets, commas and line breaks are what a formatter changes, so they are no tokens.
TOKEN = re.compile(
    r"""(?P<comment>\#.*|"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3})
    |(?P<string>"[^"\n]*"|'[^'\n]*')
    |(?P<number>\d[\w.]*)
    |(?P<attribute>\.\s*\w+)
    |(?P<call>\w+)(?=\()
    |(?P<name>\w+)
    |(?P<operator>[-+*/%@&|^~<>=!]+|[\[{])""",
    re.VERBOSE,
)
DEFINED = re.compile(r"\b(?:def|class)\s+(\w+)")
FIXED_NAMES = {*keyword.kwlist, *vars(builtins)}


class Phrase(NamedTuple):
    channel: Channel
    text: str
    start: int
    end: int


def phrases_in(source: str, is_code: bool) -> Iterator[Phrase]:
    source = source[:MOST_CHARACTERS]
    return _in_code(source) if is_code else _in_words("prose", source, 0, len(source))


def _in_words(channel: Channel, source: str, start: int, end: int) -> Iterator[Phrase]:
    words = list(WORD.finditer(source, start, end))
    stems = [word[0].casefold()[:LETTERS_IN_A_WORD] for word in words]
    for first, last in enumerate(range(WORDS_IN_A_PHRASE - 1, len(words))):
        text = " ".join(stems[first : last + 1])
        yield Phrase(channel, text, words[first].start(), words[last].end())


def _in_code(source: str) -> Iterator[Phrase]:
    defined = set(DEFINED.findall(source))
    tokens: list[tuple[str, bool]] = []
    places: list[tuple[int, int]] = []
    for match in TOKEN.finditer(source):
        kind, text = match.lastgroup, match[0]
        if kind in ("comment", "string"):
            yield from _in_words("comments", source, *match.span())
        if kind == "comment":
            continue
        is_chosen = text in defined or (kind == "name" and text not in FIXED_NAMES)
        if is_chosen or kind == "number":  # An odd name or number is a clue by itself.
            yield Phrase("names", text, *match.span())
        tokens.append((text.strip("'\"") if kind == "string" else text, is_chosen))
        places.append(match.span())
    for first, last in enumerate(range(TOKENS_IN_A_PHRASE - 1, len(tokens))):
        # A name that the student chose counts only by where else in the phrase it stands.
        order: dict[str, str] = {}
        text = " ".join(
            [
                order.setdefault(token, f"${len(order)}") if is_chosen else token
                for token, is_chosen in tokens[first : last + 1]
            ]
        )
        yield Phrase("code", text, places[first][0], places[last][1])
