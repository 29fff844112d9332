import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.cli import app
from autograder.student.checking import check
from autograder.student.workbook import copy_notebooks
from tests.support.small_course import WRONG_ABOVE, SmallCourse, add_after, delete, strip_metadata


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return SmallCourse(tmp_path_factory.mktemp("course"))


@pytest.fixture
def save(small, tmp_path):
    def saved(notebook, *, has_original=True):
        (tmp_path / "few.txt").write_text("1\n2\n")
        if has_original:
            (tmp_path / materials.ORIGINALS).mkdir()
            (tmp_path / materials.ORIGINALS / "work.ipynb").write_text(json.dumps(small.blank))
        (tmp_path / "work.ipynb").write_text(json.dumps(notebook))
        return tmp_path / "work.ipynb"

    return saved


def run_check(path):
    result = CliRunner().invoke(app, ["check", str(path)])
    return result.exit_code, result.output


@pytest.mark.parametrize("has_original", [True, False])
def test_a_solved_notebook_is_ready_and_hidden_tests_play_no_part(small, save, has_original):
    code, output = run_check(save(small.notebook(above=WRONG_ABOVE), has_original=has_original))
    assert (code, output.count("passes")) == (0, 3)


@pytest.mark.parametrize("has_original", [True, False])
def test_a_blank_notebook_gets_one_calm_line_a_question(small, save, has_original):
    code, output = run_check(save(small.blank, has_original=has_original))
    assert (code, output.count("not answered")) == (1, 4)
    assert "Error" not in output


@pytest.mark.parametrize(
    ("edits", "answers", "advice"),
    [
        ([], {"above": "def above(values, limit):\n    return 0"}, "Go to cell 6, `def above"),
        ([], {"above": "def above(values, limit)\n    return 0"}, "SyntaxError"),
        (
            [add_after("essay", "one = 1")],
            {"above": "def above(*_):\n    return one"},
            "only later",
        ),
        ([], {"above": "def above(*_):\n    return one"}, "No cell defines `one`"),
        ([add_after("essay", "print(gone)")], {}, "No cell defines `gone`"),
        ([delete("test_above")], {}, "test_above was missing"),
        ([], {"test_above": "pass"}, "text changed"),
        ([strip_metadata], {}, "lost their metadata"),
        ([], {"essay": " "}, "not answered"),
    ],
)
def test_what_is_not_ready_is_named(small, save, edits, answers, advice):
    code, output = run_check(save(small.notebook(*edits, **answers)))
    assert code == 1
    assert advice in output


def test_an_edited_test_is_never_trusted_even_with_no_original(small, save):
    with pytest.raises(CourseError, match="test_above was edited"):
        check(save(small.notebook(test_above="pass"), has_original=False))


def test_an_exercise_is_found_by_name_from_the_top_of_the_work_folder(small, tmp_path, monkeypatch):
    def place(folder):
        (tmp_path / "exercises" / folder).mkdir(parents=True)
        (tmp_path / "exercises" / folder / "few.txt").write_text("1\n2\n")
        (tmp_path / "exercises" / folder / "work.ipynb").write_text(json.dumps(small.notebook()))

    monkeypatch.chdir(tmp_path)
    with pytest.raises(CourseError, match="There is no notebook"):
        check(Path("work.ipynb"))
    place("work")
    assert check(Path("work.ipynb")).is_ready
    place("work copy")
    with pytest.raises(CourseError, match=r"Which one.*work copy"):
        check(Path("work.ipynb"))


def test_an_update_never_replaces_work(tmp_path, monkeypatch):
    course, mine = tmp_path / "course", tmp_path / "mine"
    monkeypatch.setattr(materials, "notebooks_folder", lambda: course)
    course.mkdir()

    def publish(version):
        for name in ("read.ipynb", "worked.ipynb"):
            (course / name).write_text(version)
        copy_notebooks(mine)
        return {path.name: path.read_text() for path in mine.glob("*.ipynb")}

    publish("1")
    (mine / "worked.ipynb").write_text("my work")
    assert publish("1") == {"read.ipynb": "1", "worked.ipynb": "my work"}
    assert publish("2") == {"read.ipynb": "2", "worked.ipynb": "my work", "worked-v2.ipynb": "2"}
    (mine / "worked-v2.ipynb").write_text("more work")
    assert sorted(publish("3").values()) == ["3", "3", "more work", "my work"]


def test_help_and_check_import_nothing_heavy_or_linux_only():
    program = (
        "import sys, autograder.cli, autograder.student.checking, autograder.student.workbook\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    unwanted = {"nbgrader", "numpy", "IPython", "sqlalchemy", "landlockpy", "seccompy"}
    assert "autograder.cli.grading" in loaded
    assert not unwanted & set(loaded)
