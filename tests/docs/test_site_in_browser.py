"""A small site with the real styles: one lecture, its deck, and every formula of the course.

With BUILT_SITE=site, the layout of every page and deck in that folder is checked too.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from autograder.base.files import write_files
from autograder.release.wheel import Wheel
from docs._site.build import render
from docs._site.finishing import finish
from tests.support.browser import browser_page, needs_browser
from tests.support.layout import layout_faults
from tests.support.manual import ROOT

pytestmark = needs_browser

LECTURE = "notebooks/lectures/08_kmeans"
WHEEL = Wheel("course_utils-1+gabc-py3-none-any.whl", b"the software")
FORMULA = re.compile(r"\$\$.+?\$\$|(?<![\\$])\$[^$\n]+\$", re.DOTALL)
API = "# API\n\n```{py:class} course_utils.clustering.KMeans\n```\n"
TOO_WIDE = "+".join("abcdefghijklmnopqrstuvwxyz")
SKIPPED = "An aside that is not projected"


def every_formula():
    for path in sorted(ROOT.glob("notebooks/*/**/[!.]*.ipynb")):
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "markdown":
                yield from FORMULA.findall(re.sub(r"(?s)(`+).*?\1", "", cell.source))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    lecture = nbformat.read(ROOT / f"{LECTURE}.ipynb", 4)
    skip = {"slideshow": {"slide_type": "skip"}}
    lecture.cells.insert(3, new_markdown_cell(f"- {SKIPPED}", metadata=skip))
    formulas = new_markdown_cell("\n\n".join(["# Formulas", *dict.fromkeys(every_formula())]))
    sources = {
        "index.md": "# Home\n\n```{toctree}\n:glob:\n**\n```\n",
        "api/clustering.md": API,
        "faulty.md": f"# Faulty\n\n$${TOO_WIDE}$$\n\n${TOO_WIDE}$\n",
        "formulas.ipynb": nbformat.writes(new_notebook(cells=[formulas])),
        f"{LECTURE}.ipynb": nbformat.writes(lecture),
    }
    scratch = tmp_path_factory.mktemp("site")
    built = render({name: text.encode() for name, text in sources.items()}, scratch)
    write_files(scratch / "site", finish(built, WHEEL))
    return scratch / "site"


@pytest.fixture(scope="module")
def page():
    with browser_page("file://") as (page, requested):
        yield page
    assert all(address.startswith("file://") for address in requested)


def test_nothing_is_cut_off_and_no_page_scrolls_sideways(site, page):
    for name in ("formulas.html", f"{LECTURE}.html", f"{LECTURE}.slides.html"):
        assert layout_faults(page, site / name) == []
    assert (site / "formulas.html").read_text("utf-8").count('class="formula"') > 40
    found = "\n".join(layout_faults(page, site / "faulty.html"))
    assert found.count("390 px: this formula is cut off") == 2 and "sideways" in found


@pytest.mark.skipif("BUILT_SITE" not in os.environ, reason="BUILT_SITE names no built site.")
def test_the_layout_of_a_whole_site(page):
    folder = Path(os.environ["BUILT_SITE"]).resolve()
    pages = sorted(folder.rglob("*.html"))
    assert pages and [fault for path in pages for fault in layout_faults(page, path)] == []


def test_a_reader_can_download_enlarge_look_up_and_answer(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / f"{LECTURE}.html").as_uri())
    offered = page.eval_on_selector_all("a[download]", "links => links.map(link => link.href)")
    notebook, wheel = (Path(unquote(urlsplit(address).path)) for address in offered)
    assert nbformat.read(notebook, 4).cells[1].source.startswith("# Set-up")
    assert (wheel.name, wheel.read_bytes()) == WHEEL

    page.locator("a.enlarge img").first.click()
    assert page.locator("dialog img").bounding_box()["width"] > 2 * 390
    page.get_by_role("button", name="Close").click()

    answer_rightly(page)
    assert page.locator("p a.api", has_text="KMeans").count()
    page.locator("pre a.api:visible", has_text="KMeans").first.click()
    assert page.locator("dt:target").inner_text().startswith("class course_utils.clustering.KMeans")


def test_the_deck_follows_the_lecture(site, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    selectors = ("img", ".formula", ".quiz-question")
    page.goto((site / f"{LECTURE}.html").as_uri())
    in_lecture = [page.locator(f"article {selector}").count() for selector in selectors]
    assert SKIPPED in page.content()

    page.goto((site / f"{LECTURE}.slides.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    assert [page.locator(f".room {selector}").count() for selector in selectors] == in_lecture
    projected = " ".join(page.locator(".room").all_text_contents())
    for left_out in (SKIPPED, "# Figure", "# Check", "use_style", "Run this cell", "(1982)"):
        assert left_out not in projected
    assert page.locator("aside.notes p").count() > 20

    page.keyboard.press("Space")
    assert page.evaluate("Reveal.getIndices().h") == 1
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(s => s.matches('.quiz-slide')))")
    answer_rightly(page)


def answer_rightly(page):
    page.locator(".quiz-question details", has_text="✓").first.locator("summary").click()
    page.locator(".quiz-score", has_text="Right first time: 1 of 1.").wait_for(state="attached")
