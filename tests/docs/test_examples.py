"""Does what the guides say, and compares what happens with what they show."""

import json
import os
import re
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from traitlets.config import Config
from typer.testing import CliRunner

from autograder.cli import app
from autograder.store.course import Course
from autograder.student.workbook import copy_notebooks
from tests.support.downloads import CLASS, ROSTER, named, zipped
from tests.support.manual import PAGES, fences, tokens, typed_lines
from tests.support.small_course import cell

WRITING = "docs/writing-assignments.md"
RIGHT = "def centre(values): return sorted(values)[len(values) // 2]"
UNSORTED = "def centre(values): return values[len(values) // 2]"
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,ps1 (7)
    Points Possible,,,,3
"Baker, Bo",101,bbaker,A,
"Núñez, José",102,j_nunez,A,
"Lee, Sam",103,slee1,A,
"""


@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "python")])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"c": Config()}
    for block in fences(page, "python"):
        exec(compile(block, page, "exec"), names)
    plt.close("all")


def run(*arguments):
    return CliRunner().invoke(app, arguments)


def follow(page, by_hand, renamed=None, before_preview=None):
    """Type the page's lines. `by_hand` has what a person does at the lines that open a browser."""
    for typed in typed_lines(page):
        program, *arguments = ((renamed or {}).get(word, word) for word in typed.words)
        if "--preview" in arguments and before_preview:
            before_preview()
        if program == "cd":
            os.chdir(*arguments)
        elif program == "mkdir":
            Path(*arguments).mkdir()
        elif step := by_hand.get(arguments[0]):
            step()
        else:
            result = run(*arguments)
            assert result.exit_code == 0, (typed.words, result.output, result.exception)
            assert all(line in result.output for line in typed.shown), result.output


def write_assignment(*, has_hidden_tests=True):
    """Each of the guide's cells follows a paragraph that gives its type, its ID and its points."""
    cells, blocks = [], tokens(WRITING)
    for number, block in enumerate(blocks):
        if block.type == "fence" and block.info in ("python", "markdown"):
            caption = blocks[number - 2].content
            name, points = re.search(r"ID `(\w+)`", caption), re.search(r"(\d+) point", caption)
            source = block.content if has_hidden_tests else block.content.split("### BEGIN HID")[0]
            made = cell(
                source,
                name[1] if name else "",
                kind="code" if block.info == "python" else "markdown",
                solution="answer**" in caption,
                points=points and int(points[1]),
            )
            cells.append(nbformat.from_dict({"id": f"cell-{number}", **made}))
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    Path("source/ps1").mkdir(exist_ok=True)
    nbformat.write(notebook, "source/ps1/ps1.ipynb")
    Path("banks/ps1.toml").write_text(*fences(WRITING, "toml"))


def answered(path, answer):
    notebook = nbformat.read(path, 4)
    notebook.cells[2].source, notebook.cells[5].source = answer, "Only the order matters."
    return nbformat.writes(notebook)


def download_from_canvas():
    files = {}
    for person, answer in zip(CLASS, (RIGHT, UNSORTED), strict=False):
        files[named("canvas", person, "ps1.ipynb")] = answered("release/ps1/ps1.ipynb", answer)
    Path("submissions.zip").write_bytes(zipped(files))
    Path("gradebook.csv").write_text(GRADEBOOK, "utf-8")
    Path("class.csv").write_text(ROSTER, "utf-8")


def mark():
    with Course.open().gradebook() as gradebook:
        for student in ("bbaker", "j_nunez"):
            grade = gradebook.find_grade("outliers", "ps1", "ps1", student)
            grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()


def uploaded():
    return [
        row.rpartition(",")[2] for row in Path("upload.csv").read_text("utf-8").splitlines()[2:]
    ]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("guide")):
        follow(WRITING, {"lab": write_assignment})
        download_from_canvas()
        return Path.cwd()


@pytest.fixture
def in_course(written, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(written, tmp_path / "my-course"))


def test_the_guides_assignment_goes_out_without_its_secrets(written):
    with zipfile.ZipFile(written / "release/ps1.zip") as archive:
        text = json.dumps(json.loads(archive.read("ps1/ps1.ipynb")))
    assert all(
        stub in text for stub in ("NotImplementedError", "YOUR ANSWER HERE", "visible_checks")
    )
    assert not any(secret in text for secret in ("np.median", "hidden_checks", "how far away"))


def test_check_works_in_the_unpacked_zip_before_and_after_answering(written, tmp_path):
    shutil.unpack_archive(written / "release/ps1.zip", tmp_path)
    notebook = tmp_path / "ps1/ps1.ipynb"
    assert "Not ready to hand in: 0 of 2" in run("check", str(notebook)).output
    notebook.write_text(answered(notebook, RIGHT), "utf-8")
    assert "Ready to hand in" in run("check", str(notebook)).output


def test_without_its_hidden_check_it_is_refused_in_the_guides_words(in_course):
    write_assignment(has_hidden_tests=False)
    assert f"{run('release', 'ps1').exception}\n" == fences(WRITING, "text")[0]


def test_the_instructors_round_ends_in_a_filled_gradebook(in_course):
    def drop_the_hidden_test():
        assert uploaded() == ["3", "1"]
        write_assignment(has_hidden_tests=False)

    os.chdir("..")
    follow("docs/instructors.md", {"mark": mark}, {"evaluation": "ps1"}, drop_the_hidden_test)
    assert uploaded() == ["3", "3"]


def test_the_lms_and_feedback_pages_can_be_followed(in_course):
    follow("docs/lms.md", {"mark": mark}, {"bbaker": "slee1", "7": "2"})  # Only Sam lacks a score.
    follow("docs/feedback.md", {"mark": mark})
    assert uploaded() == ["3", "1"]
    assert Path("feedback/bbaker/ps1/ps1.html").exists() and Path("reports/ps1.html").exists()


def test_a_students_first_check_reads_as_the_guide_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_notebooks(tmp_path)
    (check,) = (typed for typed in typed_lines("docs/students.md") if "check" in typed.words)
    result = run(*check.words[1:])
    assert (result.exit_code, result.output.splitlines()[-1:]) == (1, check.shown)
