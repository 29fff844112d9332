"""Fixtures for reading results: a released assignment out of 10, and the `course` command."""

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.store.standings import load_standings
from tests.support.graded_course import GradedCourse


def fully_marked(graded, student, **details):
    """Hand in work that earns 5 from tests and 3 from the marker."""
    graded.hand_in(student, **details)
    graded.mark(student, "essay", 2)
    graded.mark(student, "plot", 1)


def results_of(graded):
    return {result.student: result for result in load_standings(graded.course, "ps1")}


def run(*arguments):
    """Run `course` in the current folder, in this process."""
    outcome = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    graded = GradedCourse.create(tmp_path_factory.mktemp("released"))
    fully_marked(graded, "ana")
    return graded


@pytest.fixture
def graded(released, tmp_path, monkeypatch):
    """The course, as the current folder. Its one student, ana, has a final 8."""
    copy = released.copy_to(tmp_path / "course")
    monkeypatch.chdir(copy.course.root)
    return copy
