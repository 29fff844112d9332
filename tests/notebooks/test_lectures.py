"""What can be checked without running the lectures. `course verify` runs them."""

import importlib
import re

import nbformat
import pytest

from autograder.base.materials import notebooks_folder
from autograder.verify import compare, lint
from autograder.verify.record import KEY

LECTURES = {
    path: nbformat.read(path, 4) for path in sorted(notebooks_folder().glob("lectures/*.ipynb"))
}
TOPICS = notebooks_folder().parent / "docs" / "topics.md"
ROWS = [line for line in TOPICS.read_text("utf-8").splitlines() if "/lectures/" in line]
each_lecture = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)


def prose(path):
    return "\n".join(cell.source for cell in LECTURES[path].cells if cell.cell_type == "markdown")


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
def test_the_topic_map_names_real_sections(path):
    pattern = rf"\[{int(path.name[:2])}\. ([^]]+)\]\(\.\./notebooks/lectures/{path.name}\)"
    sections = re.findall(pattern, "\n".join(ROWS))
    assert sections
    assert len(sections) == "".join(ROWS).count(path.name)
    assert set(sections) <= set(re.findall(r"(?m)^#+ (.+)$", prose(path)))


def test_the_topic_map_names_real_lectures_and_functions():
    assert set(re.findall(r"/lectures/([^)]+)", "".join(ROWS))) == {path.name for path in LECTURES}
    names = [name for row in ROWS for name in re.findall("`(.+?)`", row.split("|")[-2])]
    assert names
    for name in names:
        module, *attributes = name.split(".")
        found = importlib.import_module(f"course_utils.{module}")
        for attribute in attributes:
            found = getattr(found, attribute)
        assert callable(found), name
