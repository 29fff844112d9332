"""The README and the pages under docs/, as Markdown tokens."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = [path.relative_to(ROOT).as_posix() for path in ROOT.glob("*.md")] + sorted(
    f"docs/{path.name}" for path in ROOT.glob("docs/*.md")
)
SHELLS = ("", "console", "sh", "bash", "shell", "bat")


@dataclass
class Typed:
    """A line to type, and the part of its output that the page shows."""

    words: list[str]
    shown: list[str]


def parse(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


@cache
def tokens(page):
    return parse((ROOT / page).read_text("utf-8"))


def inline(blocks, *kinds):
    return [child for block in blocks for child in block.children or () if child.type in kinds]


def fences(page, *languages):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info in languages]


def typed_lines(page):
    typed = []
    for block in fences(page, *SHELLS):
        has_prompts = block.startswith("$ ")
        for line in filter(str.strip, block.replace("\\\n", " ").splitlines()):
            if has_prompts and not line.startswith("$ "):
                typed[-1].shown.append(line)
            else:
                typed += [Typed(words, []) for words in _commands(line.removeprefix("$ "))]
    return typed


def _commands(line):
    line = re.sub(r"\.venv[/\\](bin|Scripts)[/\\](?=course )", "", line.partition(" #")[0])
    for part in re.split(r"&&|\|", line):
        if re.search(r"\b(course|make|cd|mkdir|jupyter) ", part):
            words = shlex.split(part.partition(" > ")[0])
            while re.match(r"\w+=", words[0]):
                words.pop(0)
            yield words
