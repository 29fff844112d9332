import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.base.errors import CourseError
from autograder.release.new_course import create_course
from autograder.store.course import Course
from autograder.store.source import load_masters
from docs._site.api_links import link_names
from docs._site.build import render
from docs._site.faults import find_faults
from docs._site.pages import gather
from tests.support.manual import ROOT
from tests.support.small_course import SPREAD, SmallCourse

HOME = "# Home\n\n## Limits\n\n```{toctree}\n:glob:\n*/*\n```\n"


@pytest.fixture(scope="module")
def masters(tmp_path_factory):
    return load_masters(SmallCourse(tmp_path_factory.mktemp("course")).course, "hw")


def test_a_page_keeps_its_maths_folds_and_links_with_no_network(tmp_path, masters, monkeypatch):
    monkeypatch.setenv("REPOSITORY_URL", "https://example.org/tree")
    text = (
        "# Lesson\n\n$\\frac{a}{b} < 1$ [limits](../README.md#limits) [code](../autograder/cli)\n\n"
        "<details><summary>Answer</summary>\n\n**Yes.**\n\n</details>"
    )
    lesson = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    sources = {"index.md": HOME, "notebooks/lesson.ipynb": nbformat.writes(lesson)}
    site = render({name: text.encode() for name, text in sources.items()}, tmp_path)
    page = "".join(site["notebooks/lesson.html"].decode().split())
    assert (
        "<mfrac>" in page and "<summary>Answer</summary><p><strong>Yes.</strong></p></det" in page
    )
    assert 'href="../index.html#limits"' in page
    assert 'href="https://example.org/tree/autograder/cli"' in page
    assert list(find_faults(site, masters)) == []


def test_a_dead_link_or_an_undrawable_formula_stops_the_build(tmp_path, capsys):
    with pytest.raises(CourseError):
        render({"index.md": b"# Home\n\n[gone](gone.md) $\\nonsense{x}$"}, tmp_path)
    warnings = capsys.readouterr().err
    assert "gone.md" in warnings and "cannot be drawn" in warnings


FAULTS = {
    "not in the site": '<a href="../gone.html">',
    "no such heading": '<a href="../index.html#gone">',
    "needs the network": '<script src="https://example.org/maths.js"></script>',
    "with no alt text": '<img src="../index.html" alt="../index.html">',
    "give away the solution to spread": SPREAD.replace("max", "<span>max</span>"),
    "would go out with": "### BEGIN HIDDEN TESTS",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_page_is_found(fault, masters):
    site = {"index.html": b'<h1 id="top">', "notebooks/page.html": FAULTS[fault].encode()}
    (found,) = find_faults(site, masters)
    assert fault in found


def test_the_navigation_lists_each_page_once():
    sources = gather(ROOT)
    lines = sources.pop("index.md").decode().partition("```{toctree}")[2].splitlines()
    pages = [name.rpartition(".")[0] for name in sources if name.endswith(("md", "ipynb", "rst"))]
    assert sorted(line for line in lines if line and line[0] not in ":`") == sorted(pages)


def test_the_held_back_prices_are_found_without_their_test(tmp_path):
    create_course(tmp_path / "course")
    capstone = load_masters(Course.open(tmp_path / "course"), "capstone")
    prices = re.search(r'prices = """(.+?)"""', "".join(c.solution for c in capstone[0].code), re.S)
    rows = (f"<tr><th>{n}</th><td>{price}.0</td></tr>" for n, price in enumerate(prices[1].split()))
    table = "\n".join(list(rows)[100:105]).replace("><", "> <")
    (found,) = find_faults({"notebooks/page.html": f"<table>{table}</table>".encode()}, capstone)
    assert "hidden numbers of test_price_model" in found


def linked_names(body):
    page = BeautifulSoup(f"<article>{body}</article>", "html.parser")
    names = ("clustering.KMeans", "clustering.pam", "evaluation.purity", "distances.dist")
    link_names("notebooks/page.html", page, {name: f"api/all.html#{name}" for name in names})
    return [link["href"].removeprefix("../api/all.html#") for link in page.select("a")]


def test_only_the_course_s_own_names_link_to_the_api():
    code = (
        "from course_utils.clustering import KMeans\n"
        "sklearn.cluster.KMeans(KMeans=3)\n"
        "evaluation.purity(dist, purity)"
    )
    block = highlight(code, PythonLexer(), HtmlFormatter(cssclass="highlight-python"))
    assert linked_names(block) == ["clustering.KMeans", "evaluation.purity"]
    prose = "".join(
        f'<code class="literal">{name}</code>' for name in ("pam", "purity(a)", "distances.dist")
    )
    assert linked_names(prose + block)[:2] == ["evaluation.purity", "distances.dist"]
    model = '<code class="literal">KMeans</code>'
    assert linked_names(f"{model} is like scikit-learn's {model}") == ["clustering.KMeans"]
