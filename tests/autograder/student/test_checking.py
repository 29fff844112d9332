import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import nbformat
import pytest
import typer
from typer.testing import CliRunner

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.base.files import write_files
from autograder.cli import app
from autograder.notes import Held
from autograder.student import check_progress
from autograder.student.checking import check
from autograder.student.finding import find_notebook, remember_work_folder
from autograder.student.work import Work
from tests.support.small_course import (
    ABOVE,
    SPREAD,
    WRONG_ABOVE,
    SmallCourse,
    add_after,
    cell,
    delete,
    find,
    move,
    paste,
    questions,
    retype,
    strip_metadata,
)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return SmallCourse(tmp_path_factory.mktemp("course"))


@pytest.fixture
def save(small, tmp_path):
    return partial(hand_out, tmp_path, small)


def hand_out(folder, course, notebook, *, has_original=True):
    files = {"few.txt": "1\n2\n", "work.ipynb": json.dumps(notebook)}
    if has_original:
        files[f"{materials.ORIGINALS}/work.ipynb"] = json.dumps(course.blank)
    write_files(folder, {name: text.encode() for name, text in files.items()})
    return folder / "work.ipynb"


def checked(path):
    return check(Work(path, path.read_bytes()))


def run_check(path, *options):
    result = CliRunner().invoke(app, ["check", str(path), *options], catch_exceptions=False)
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
        ([delete("test_above")], {}, "test_above is missing. It belongs below cell 6"),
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
    with pytest.raises(Held, match="test_above was edited"):
        checked(save(small.notebook(test_above="pass"), has_original=False))


def test_a_scratch_comment_is_no_written_answer(small, save):
    scratch = add_after("test_total", "# this one needs more thought later")
    result = checked(save(small.notebook(scratch, essay="YOUR ANSWER HERE")))
    assert [finding.status for finding in result.findings] == ["passes"] * 3 + ["not answered"]


def test_an_answer_that_calls_an_unfinished_one_waits_for_it(small, save):
    spread = "def spread(values):\n    raise NotImplementedError()"
    above = f"{ABOVE} + 0 * spread(values)"
    first, second, *_ = checked(save(small.notebook(spread=spread, above=above))).findings
    assert first.status == "not answered" and "still there" in first.advice
    assert second.status == "waits" and "Go to cell 3, `def spread" in second.advice
    assert "NotImplementedError" not in second.advice


@pytest.mark.parametrize("name", ["figure", ""])
def test_a_supplied_cell_that_an_answer_breaks_is_a_problem(tmp_path, name):
    course = SmallCourse(tmp_path / "course", [*questions(), cell("spread([2, 2]) + 1", name)])

    def errors(notebook):
        return checked(hand_out(tmp_path, course, notebook)).errors

    assert errors(course.blank) == []
    (error,) = errors(course.notebook(spread=f"{SPREAD} or None"))
    assert "supplied cell 13" in error and "TypeError" in error and "cell 3, `def spread" in error


def test_a_notebook_of_written_questions_alone_is_checked(tmp_path):
    course = SmallCourse(tmp_path / "course", questions()[-2:])
    assert "0 of 1" in run_check(hand_out(tmp_path, course, course.blank))[1]
    renamed = hand_out(tmp_path, course, course.solved).rename(tmp_path / "mine.ipynb")
    assert run_check(renamed) == (0, "essay  written\n\nReady to hand in: 1 of 1 question done.\n")


def test_a_repair_mends_every_fault_and_keeps_answers_outputs_and_a_copy(small, save):
    output = {"output_type": "stream", "name": "stdout", "text": "1"}
    faults = [delete("test_above"), move("test_spread", 0), retype("total", "markdown")]
    notebook = small.notebook(*faults, paste("above"), setup="import math", test_total="pass")
    find(notebook, "spread")["outputs"] = [output]
    path = save(notebook)
    before = path.read_bytes()
    code, said = run_check(path)
    assert (code, said.count("Problem:"), path.read_bytes()) == (1, 5, before)
    assert "test_spread is out of place, in cell 1" in said and "--repair" in said

    assert run_check(path, "--repair")[0] == 0
    assert path.with_name("work-before-repair.ipynb").read_bytes() == before
    mended = nbformat.reads(path.read_text(), 4)
    nbformat.validate(mended)
    assert find(mended, "spread").outputs == [output]
    named = [(each.id, each.source) for each in mended.cells if "nbgrader" in each.metadata]
    wanted = (each for each in small.solved["cells"] if "nbgrader" in each["metadata"])
    assert named == [(each["id"], "".join(each["source"])) for each in wanted]


def test_a_notebook_is_found_by_name_from_any_folder(tmp_path, monkeypatch):
    work = tmp_path / "clone/my-notebooks"
    mine = work / "exercises/iris/iris.ipynb"
    others = ("clone/notebooks/exercises/iris/iris.ipynb", "clone/my-notebooks/lectures/01.ipynb")
    write_files(tmp_path, dict.fromkeys([str(mine), *others, "far/away"], b""))
    monkeypatch.setattr(typer, "get_app_dir", lambda _: tmp_path / "settings")

    def found(folder, typed):
        monkeypatch.chdir(folder)
        return find_notebook(Path(typed)).resolve()

    for folder in (work.parent, work, work / "lectures", mine.parent):
        assert found(folder, "iris") == found(folder, "iris.ipynb") == mine
    assert found(work, "exercises/iris") == found(work, "exercises/iris/iris") == mine
    with pytest.raises(CourseError, match="There is no notebook"):
        found(tmp_path / "far", "iris")
    remember_work_folder(work)
    assert found(tmp_path / "far", "iris") == mine
    write_files(work, {"exercises/iris copy/iris.ipynb": b""})
    with pytest.raises(CourseError, match=r"Which one.*iris copy"):
        found(work, "iris")


def test_the_last_cell_does_nothing_under_a_grader(monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    check_progress()
    assert capsys.readouterr().out == ""


def test_help_and_check_import_nothing_heavy_or_linux_only():
    program = (
        "import sys, autograder.cli, autograder.student.checking, autograder.student.workbook\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    unwanted = {"nbgrader", "numpy", "IPython", "sqlalchemy", "landlockpy", "seccompy"}
    assert "autograder.cli.grading" in loaded
    assert not unwanted & set(loaded)
