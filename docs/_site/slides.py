"""Cuts a lecture's web page into a deck, by the rule that docs/reproducibility.md gives."""

import copy
import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bs4 import Comment, Tag

SKIP_FROM, SKIP_TO = "no slides from here", "slides again"
"""The comments that surround a cell whose slide type is "skip"."""
SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
WHOLE_SENTENCE = re.compile(r"(\S+\s+){2,}\S+[.?!]")


@dataclass
class Slide:
    kind: str
    heading: str
    parts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def cut(article: Tag) -> list[Slide]:
    article = copy.copy(article)
    _leave_out(article)
    slides: list[Slide] = []
    for section in article.select("section"):
        title, *blocks = (b for b in section.find_all(recursive=False) if b.name != "section")
        heading = title.decode_contents()
        if title.name == "h1":
            slides.append(_title_slide(heading, blocks))
        elif title.text in ("Take-aways", "Next"):
            slides.append(Slide("text", heading, _html(blocks)))
            continue
        elif points := list(_key_points(blocks)):
            slides.append(Slide("section", heading, points))
        _add_blocks(slides, heading, blocks)
    return slides


def _leave_out(article: Tag) -> None:
    for start in article.find_all(string=lambda text: _is_comment(text, SKIP_FROM)):
        for following in list(start.next_elements):
            if _is_comment(following, SKIP_TO):
                break
            if isinstance(following, Tag) and following.parent and _is_block(following):
                following.extract()
    imports = article.select("div.cell")[:1]
    unwanted = "#references, .headerlink, .tag_hide-cell, .tag_hide-input > details, span[id]:empty"
    for tag in (*imports, *article.select(unwanted)):
        tag.extract()


def _is_comment(node: object, words: str) -> bool:
    return isinstance(node, Comment) and node.strip() == words


def _is_block(tag: Tag) -> bool:
    is_frame = tag.name == "section" or re.fullmatch(r"h\d", tag.name)
    return not is_frame and tag.parent is not None and tag.parent.name == "section"


def _title_slide(heading: str, blocks: list[Tag]) -> Slide:
    """Takes the question and the outcomes out of `blocks`. The prose between them is a note."""
    outcomes = next((n for n, block in enumerate(blocks) if block.name == "ul"), 0)
    question, *rest = opening = blocks[: outcomes + 1]
    del blocks[: len(opening)]
    return Slide("title", heading, _html([question, *rest[-2:]]), _html(rest[:-2]))


def _key_points(blocks: list[Tag]) -> Iterator[str]:
    for paragraph in (block for block in blocks if block.name == "p"):
        for bold in paragraph.select("strong"):
            if WHOLE_SENTENCE.fullmatch(bold.text):
                yield f"<p>{bold.decode_contents()}</p>"


def _add_blocks(slides: list[Slide], heading: str, blocks: list[Tag]) -> None:
    lead: list[str] = []  # The sentences of the paragraph before this block.
    for block in blocks:
        last = slides[-1]
        if block.name == "details":
            asked = [slide for slide in slides if slide.kind == "predict"]
            is_answer = asked and block.text.strip().startswith("Answer")
            (asked[-1].parts if is_answer else last.notes).append(str(block))
        elif block.name == "p" and block.text.startswith("Predict."):
            slides.append(Slide("predict", heading, [str(block)]))
        elif block.name == "p":
            last.notes.append(str(block))
            lead = _sentences(block)
            if last.kind == "formula" and len(last.notes) == 1 and block.text[:1].islower():
                last.parts.append(f"<p>{lead.pop(0)}</p>")  # "where n is ..."
            continue
        elif block.css.match(".cell"):
            slides.extend(_cell_slides(heading, block))
        elif block.css.match(".quiz-question"):
            slides.append(Slide("quiz", heading, [str(block)]))
        elif not block.css.match(".math-wrapper"):
            # A sentence with a full stop closes the paragraph, and does not introduce the block.
            opening = [f"<p>{sentence}</p>" for sentence in lead[-1:] if sentence.endswith(":")]
            slides.append(Slide("text", heading, [*opening, str(block)]))
        elif last.kind == "formula" and not lead:
            last.parts.append(str(block))
        else:
            slides.append(Slide("formula", heading, [f"<p>{' '.join(lead[-2:])}</p>", str(block)]))
        lead = []


def _cell_slides(heading: str, cell: Tag) -> Iterator[Slide]:
    """A figure has a slide to itself, after its code and whatever that printed."""
    figures = [figure.extract() for figure in cell.select("img")]
    if cell.select(".slider-note"):
        cell.select(".cell_output")[0].extract()  # It only says to run the cell.
    if cell.text.strip() and cell.select("pre, table, p"):
        yield Slide("code", heading, [str(cell)])
    yield from (Slide("figure", heading, [str(figure)]) for figure in figures)


def _sentences(paragraph: Tag) -> list[str]:
    """Each sentence keeps its maths, code and links."""
    sentences = [""]
    for child in paragraph.children:
        if isinstance(child, Tag):
            sentences[-1] += str(child)
            sentences += [""] * bool(child.name == "strong" and child.text.endswith("."))
        else:
            first, *others = SENTENCE_END.split(html.escape(child.text))
            sentences[-1] += first
            sentences += others
    return [sentence.strip() for sentence in sentences if sentence.strip()]


def _html(blocks: Iterable[Tag]) -> list[str]:
    return [str(block) for block in blocks]
