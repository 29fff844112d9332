import base64
import copy
import random
import re

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html_mistune, strip_files_prefix
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from sklearn.tree import DecisionTreeClassifier

from autograder.safe_html import defuse
from tests.support.graded_course import PIXEL, course_cell, showing, visible_text
from tests.support.unsafe_cells import unsafe_cells, unsafe_markdown

ADDRESS = "https://example.invalid/x"
ACTIVE_TAGS = {"script", "style", "iframe", "object", "link", "meta", "input", "svg", "plaintext"}
EXPORTER = HTMLExporter(template_name="classic", template_file="base.html.j2")


def shown(*cells):
    """Render the defused cells with the template that Formgrader and stock feedback extend."""
    return EXPORTER.from_notebook_node(defuse(new_notebook(cells=list(cells))))[0]


def hazards(html):
    soup = BeautifulSoup(html, "html.parser")
    found = []
    for tag in soup.find_all():
        found += [tag.name] * (tag.name in ACTIVE_TAGS)
        found += [name for name in tag.attrs if name.startswith("on") or name == "background"]
        found += re.findall(r"url\(|position", tag.get("style", ""))
        if not re.match(r"$|data:image/|\w+\.png$", tag.get("src", "")):
            found.append(tag["src"])
        if not re.match(r"$|https?://|mailto:|#", tag.get("href", "")):
            found.append(tag["href"])
    for code in soup(["pre", "code"]):
        code.decompose()
    return found + re.findall(r"\\(?:href|style|require)\b", soup.get_text())


def test_the_unsafe_cells_are_unsafe_without_defusing():
    sources = [source for source in unsafe_markdown(ADDRESS) if "attachment:" not in source]
    found = [hazard for source in sources for hazard in hazards(markdown2html_mistune(source))]
    assert {"script", "onerror", ADDRESS, r"\href", "javascript:window.ran=1"} <= set(found)


def test_nothing_active_is_left():
    html = shown(*unsafe_cells(ADDRESS), course_cell(new_markdown_cell(), "essay", solution=True))
    assert hazards(html) == []
    assert BeautifulSoup(html, "html.parser").find(id="essay") is None


def test_the_input_is_untouched_and_a_second_pass_changes_nothing_more():
    notebook = new_notebook(cells=unsafe_cells(ADDRESS))
    before = copy.deepcopy(notebook)
    once = defuse(notebook)
    assert notebook == before
    assert defuse(once) == once


PIECES = [*unsafe_markdown(ADDRESS), *'\n`$\\<>[]()!&"*|#', "\n\n", "    ", "<div>", "href", "$$"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_mixture_of_markdown_gets_through(source):
    [cell] = defuse(new_notebook(cells=[new_markdown_cell(source)])).cells
    assert hazards(strip_files_prefix(markdown2html_mistune(cell.source))) == []


KEYS = st.sampled_from(
    ["text/html", "text/plain", "text/markdown", "image/png", "image/svg+xml", "width", "filenames"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["<script>", "\ud800", PIXEL, 7]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
FIELDS = ["data", "metadata", "name", "text", "traceback", "execution_count", "svg_filename"]
OUTPUT = st.fixed_dictionaries(
    {"output_type": st.sampled_from(["stream", "error", "display_data", "execute_result", "x"])},
    optional=dict.fromkeys(FIELDS, JUNK),
)


@pytest.mark.filterwarnings("ignore:Your element with mimetype")
@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(OUTPUT | JUNK, max_size=4), JUNK, JUNK)
def test_malformed_outputs_become_valid_ones(outputs, count, attachments):
    notebook = new_notebook(cells=[new_code_cell(), new_markdown_cell("![](attachment:width)")])
    notebook.cells[0].update(outputs=outputs, execution_count=count)
    notebook.cells[1].update(attachments=attachments)
    safe = defuse(notebook)
    nbformat.validate(safe)
    assert hazards(EXPORTER.from_notebook_node(safe)[0].encode().decode()) == []


@pytest.mark.parametrize(
    "source", ["If a < b & b <= c, then **a** < c.", "## Part 1\n\n$\\sum_i x_i^2 > 0$\n\n- one"]
)
def test_plain_prose_stays_as_typed(source):
    assert defuse(new_notebook(cells=[new_markdown_cell(source)])).cells[0].source == source


@pytest.mark.parametrize(
    "text",
    [
        "when a<b and c>d it holds",
        "<your answer here>",
        "a List<int> of <unknown> length",
        "$x<y$ and $y>z$",
        r"\begin{align}a&<b\\c&>d\end{align}",
        "<script>x = 1</script>",
    ],
)
@pytest.mark.parametrize("new_cell", [new_markdown_cell, new_raw_cell])
def test_what_only_looks_like_a_tag_keeps_its_text(new_cell, text):
    assert visible_text(shown(new_cell(text))) == text


def test_honest_markup_survives():
    source = (
        '<b style="color: red">bold</b> [docs](https://example.org/a?b=1&c=2)\n\n'
        "| a |\n|---|\n| 1 |\n\n```python\nif a<b:\n\n    pass\n```"
    )
    soup = BeautifulSoup(shown(new_markdown_cell(source)), "html.parser")
    assert soup.b["style"] == "color:red"
    assert soup.a["href"] == "https://example.org/a?b=1&c=2"
    assert soup.td.text == "1"
    assert soup.pre.text == "if a<b:\n\n    pass\n"


@pytest.mark.parametrize(
    "source",
    [
        "![](attachment:my plot.png)",
        '![](attachment:my%20plot.png "title")',
        '<img src="attachment:my plot.png" width=200>',
        f"![](data:image/png;base64,{PIXEL})",
    ],
)
def test_pasted_pictures_survive(source):
    cell = new_markdown_cell(source, attachments={"my plot.png": {"image/png": PIXEL}})
    assert f'src="data:image/png;base64,{PIXEL}"' in shown(cell)


def test_a_large_photo_survives_but_a_tag_with_endless_attributes_is_not_parsed():
    photo = base64.b64encode(random.Random(0).randbytes(6_000_000)).decode()
    cells = [
        new_markdown_cell("![](attachment:a)", attachments={"a": {"image/jpeg": photo}}),
        showing({"text/html": "<p " + "/".join(f"a{n}" for n in range(200_000)) + ">"}),
    ]
    pasted, endless = defuse(new_notebook(cells=cells)).cells
    assert pasted.source.startswith('<div><p><img src="data:image/jpeg;base64,')
    assert endless.outputs[0].data["text/html"].startswith("<pre>&lt;p a0/a1")


def test_a_remote_picture_becomes_a_link():
    soup = BeautifulSoup(shown(new_markdown_cell(f"![my tree]({ADDRESS})")), "html.parser")
    assert (soup.img, soup.a["href"], soup.a.text) == (None, ADDRESS, "[picture: my tree]")


def test_a_data_frame_keeps_its_table():
    frame = pd.DataFrame({"rule": ["x < 1", "<NA>"], "n": [3, 4]})
    html = shown(showing({"text/html": frame._repr_html_(), "text/plain": repr(frame)}))
    cells = BeautifulSoup(html, "html.parser").select("table.dataframe td")
    assert [cell.text for cell in cells] == ["x < 1", "3", "<NA>", "4"]


def test_a_model_diagram_gives_way_to_its_text():
    html = shown(showing(DecisionTreeClassifier(max_depth=2)._repr_mimebundle_()))
    assert visible_text(html).endswith("show() DecisionTreeClassifier(max_depth=2)")


def test_figures_keep_their_content_and_size():
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><circle r="4"/></svg>'
    html = shown(
        showing({"image/png": PIXEL + "\n"}, **{"image/png": {"width": 320}}),
        showing({"image/svg+xml": svg}),
        showing({"text/html": '<svg><circle r="4"/></svg>'}),
    )
    png, *drawings = BeautifulSoup(html, "html.parser")("img")
    assert (png["src"], png["width"]) == (f"data:image/png;base64,{PIXEL}", "320")
    assert [base64.b64decode(img["src"].split(",")[1]).decode() for img in drawings] == [svg, svg]


def test_a_locked_cell_keeps_its_text_but_not_its_outputs():
    text = course_cell(new_markdown_cell("<iframe src='https://example.org'></iframe>"), "video")
    code = course_cell(showing({"text/html": "<script>1</script><b>ok</b>"}), "given")
    safe = defuse(new_notebook(cells=[text, code]))
    assert safe.cells[0] == text
    assert safe.cells[1].outputs[0].data == {"text/html": "<b>ok</b>"}


@pytest.mark.parametrize(
    "source",
    [
        "<div><p>" + "".join(f"<b title={n}>" for n in range(3000)) + "<p>x" * 3000,
        "[a]: https://" + "x" * 40_000 + "\n\n" + "[a] " * 10_000,
        "![](attachment:big)" * 2000,
    ],
    ids=["reopened tags", "references", "attachments"],
)
def test_a_small_cell_cannot_become_a_huge_one(source):
    cell = new_markdown_cell(source, attachments={"big": {"image/png": "A" * 100_000}})
    assert len(defuse(new_notebook(cells=[cell])).cells[0].source) < 1_000_000
