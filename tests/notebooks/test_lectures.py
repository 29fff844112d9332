"""What can be checked without running the lectures. `course verify` runs them."""

import ast
import builtins
import importlib
import re
import symtable

import nbformat
import pytest

from autograder.base.materials import notebooks_folder
from autograder.verify import compare, lint
from autograder.verify.record import KEY

LECTURES = {
    path: nbformat.read(path, 4) for path in sorted(notebooks_folder().glob("lectures/*.ipynb"))
}
GLOSSARY = notebooks_folder().parent / "docs" / "glossary.md"
TOPICS = notebooks_folder().parent / "docs" / "topics.md"
ROWS = [line for line in TOPICS.read_text("utf-8").splitlines() if "/lectures/" in line]
each_lecture = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)


def prose(path):
    return "\n".join(cell.source for cell in LECTURES[path].cells if cell.cell_type == "markdown")


def headings(path):
    return re.findall(r"(?m)^#+ (.+)$", re.sub(r"(?s)```.*?```", "", prose(path)))


def is_folded(cell):
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def visible_code(path):
    return "\n".join(cell.source for cell in lint.code_cells(LECTURES[path]) if not is_folded(cell))


@each_lecture
def test_every_figure_is_stored_with_its_plotted_data(path):
    outputs = [output for cell in lint.code_cells(LECTURES[path]) for output in cell.outputs]
    figures = compare.figures(outputs)
    assert figures
    assert all(KEY in figure.metadata for figure in figures), lint.RERUN


@each_lecture
def test_a_lecture_opens_anywhere(path):
    assert LECTURES[path].metadata.kernelspec.name == "python3"
    assert path.stat().st_size < 1_000_000


@each_lecture
def test_each_text_cell_closes_what_it_opens(path):
    for text in (cell.source for cell in LECTURES[path].cells if cell.cell_type == "markdown"):
        assert text.count("```") % 2 == text.count("$$") % 2 == 0, text
        assert text.count("<details>") == text.count("</details>"), text


@each_lecture
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https?:)([^)#]+\.\w+)", prose(path))
    assert links
    assert [link for link in links if not (path.parent / link).exists()] == []


@each_lecture
def test_every_figure_has_alt_text_of_its_own(path):
    for cell in lint.code_cells(LECTURES[path]):
        alt = cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")
        assert len(compare.figures(cell.outputs)) == bool(alt), cell.source


def test_every_lecture_begins_with_the_same_set_up():
    [source] = {lint.code_cells(notebook)[0].source for notebook in LECTURES.values()}
    assert source.startswith("# Set-up")


@each_lecture
def test_a_folded_cell_is_folded_everywhere_and_says_what_it_holds(path):
    for cell in lint.code_cells(LECTURES[path]):
        on_the_site = any(re.match("hide-|remove-", tag) for tag in cell.metadata.get("tags", ()))
        on_colab = cell.metadata.get("cellView") == "form"
        assert is_folded(cell) == on_the_site == on_colab, cell.source
        assert cell.source.startswith("# ") or not is_folded(cell), cell.source


@each_lecture
def test_the_visible_code_is_plain(path):
    for node in ast.walk(ast.parse(visible_code(path))):
        assert not isinstance(node, ast.Assert | ast.NamedExpr | ast.Starred), ast.unparse(node)


@each_lecture
def test_the_visible_code_needs_no_name_from_a_folded_cell(path):
    scopes = [symtable.symtable(visible_code(path), path.name, "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()]
    bound = {
        symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()
    }
    assert {symbol.get_name() for symbol in symbols} - bound - set(dir(builtins)) == set()


@each_lecture
def test_each_quiz_question_has_one_right_choice_and_explains_them_all(path):
    cells = LECTURES[path].cells
    [position] = [n for n, cell in enumerate(cells) if cell.source.startswith("## Quiz")]
    questions = cells[position].source.split('<div class="quiz-question">')[1:]
    assert len(questions) >= 4
    for question in questions:
        marks = re.findall(r"</summary>\s+(✓ \*\*Right|✗ \*\*No)\.\*\* \S", question)
        assert len(marks) == question.count("<details>") >= 3, question
        assert question.count("✓") == 1, question
    assert "plots.quiz_score()" in cells[position + 1].source


@each_lecture
def test_the_topic_map_leads_to_real_sections(path):
    number = re.match(r"0?(\w+?)_", path.name)[1]
    pattern = rf"\[{number}\. ([^]]+)\]\(\.\./notebooks/lectures/{path.name}#([^)]+)\)"
    links = re.findall(pattern, "\n".join(ROWS))
    assert 0 < len(links) == "".join(ROWS).count(path.name)
    for section, anchor in links:
        assert section in headings(path)
        assert anchor == re.sub(r"[^\w -]", "", section.lower()).replace(" ", "-")


def test_the_glossary_is_in_order_and_draws_on_every_lecture():
    text = GLOSSARY.read_text("utf-8")
    terms = [term.lower().replace("-", " ") for term in re.findall(r"(?m)^- \*\*(.+?)\.\*\*", text)]
    lectures = re.findall(r"/lectures/([^)]+)", text)
    assert terms == sorted(set(terms))
    assert len(lectures) == len(terms)
    assert set(lectures) == {path.name for path in LECTURES}


def test_the_topic_map_names_real_lectures_and_functions():
    assert set(re.findall(r"/lectures/([^)#]+)", "".join(ROWS))) == {path.name for path in LECTURES}
    names = [name for row in ROWS for name in re.findall("`(.+?)`", row.split("|")[-2])]
    assert names
    for name in names:
        module, *attributes = name.split(".")
        found = importlib.import_module(f"course_utils.{module}")
        for attribute in attributes:
            found = getattr(found, attribute)
        assert callable(found), name
