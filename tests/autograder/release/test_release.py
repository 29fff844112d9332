import io
import json
import os
import zipfile

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.base.files import CLUTTER, folder_digest, walk
from autograder.notebook.cells import checksum
from autograder.release.bank import read_bank
from autograder.release.exercises import students_copies
from autograder.release.new_course import create_course
from autograder.release.publishing import release
from autograder.store.course import Course
from autograder.store.source import load_masters
from tests.support.small_course import (
    ABOVE,
    SECRET_INPUT,
    SPREAD,
    WRONG_ABOVE,
    SmallCourse,
    cell,
    judged,
    questions,
)

ASSIGNMENTS = sorted(path.stem for path in materials.ASSIGNMENTS.glob("*/*.ipynb"))


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    small = SmallCourse(tmp_path_factory.mktemp("course"))
    return small, release(small.course, "hw")


def test_the_release_is_a_valid_nbgrader_release(released):
    small, result = released
    notebook = nbformat.read(result.folder / "work.ipynb", as_version=4)
    nbformat.validate(notebook)
    for each in (each for each in notebook.cells if "nbgrader" in each.metadata):
        tags = each.metadata.nbgrader
        assert (
            tags.checksum == compute_checksum(each) == checksum(each.source, each.cell_type, tags)
        )
    with small.course.gradebook() as gradebook:
        assert gradebook.find_assignment("hw").max_score == result.points == 10


def test_the_zip_holds_no_master_bank_or_hidden_test(released):
    with zipfile.ZipFile(io.BytesIO(released[1].archive.read_bytes())) as archive:
        names = archive.namelist()
        assert {"hw/work.ipynb", "hw/few.txt", "hw/requirements.txt"} <= set(names)
        assert not [name for name in names if "assignments" in name or "bank.toml" in name]
        assert SECRET_INPUT.encode() not in archive.read("hw/work.ipynb")


def bank(verdict, source):
    return f'[[answer]]\ncell = "above"\nverdict = "{verdict}"\nsource = {json.dumps(source)}'


FAULTS = {
    "master loses points": ({6: judged("test_above", "assert above([1], 0) == 5")}, {}),
    "blank notebook earns points": ({6: judged("test_above", "assert callable(above)")}, {}),
    "read as the score": ({6: judged("test_above", "above([1, 2, 3], 0)")}, {}),
    "spelling": ({6: cell("### BEGIN HIDDEN TEST\nassert above([1], 0)", "t", points=1)}, {}),
    "give away the solution to spread": ({}, {"source/hw/answers.py": SPREAD}),
    "belongs in banks/": ({}, {"source/hw/bank.toml": bank("wrong", WRONG_ABOVE)}),
    "passes every test": ({}, {"banks/hw.toml": bank("wrong", ABOVE)}),
    "right answer to above .* loses points": ({}, {"banks/hw.toml": bank("right", WRONG_ABOVE)}),
    "a verdict is": ({}, {"banks/hw.toml": bank("fine", ABOVE)}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_assignment_is_refused_and_the_old_release_kept(tmp_path, message):
    small = SmallCourse(tmp_path)
    replaced, files = FAULTS[message]
    for name, text in {"release/hw/work.ipynb": "old", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    small.write_master([replaced.get(n, each) for n, each in enumerate(questions())])
    before = folder_digest(tmp_path / "release")
    with pytest.raises(CourseError, match=message):
        release(small.course, "hw")
    assert folder_digest(tmp_path / "release") == before


def test_init_keeps_what_is_there(tmp_path):
    written, _ = create_course(tmp_path)
    (tmp_path / written[-1]).write_text("mine")
    assert create_course(tmp_path) == ([], written)
    assert (tmp_path / written[-1]).read_text() == "mine"


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_each_of_our_assignments_passes_the_gates(tmp_path, assignment):
    create_course(tmp_path)
    course = Course.open(tmp_path)
    (master,) = load_masters(course, assignment)
    answers = read_bank(course, assignment, [master]).answers
    for question in (own.name for own in master.cells if own.role == "answer"):
        verdicts = [answer.verdict for answer in answers if answer.cell == question]
        assert verdicts.count("wrong") >= 3 and "right" in verdicts, question
    # tests/autograder/assignments tries every banked answer, at a small part of this cost.
    if not os.environ.get("COURSE_TEST_BANKS"):
        (tmp_path / f"banks/{assignment}.toml").unlink()
        answers = []
    assert release(course, assignment).bank.answers == answers


def test_the_committed_exercises_are_those_of_the_masters():
    folder = materials.notebooks_folder() / "exercises"
    committed = {p.relative_to(folder).as_posix(): p.read_bytes() for p in walk(folder, CLUTTER)}
    assert committed == students_copies(), "Run `make exercises`."
