import shutil

import pytest

from autograder.store.course import Course
from tests.support.downloads import Inbox
from tests.support.marked_class import graded, released

__all__ = ["graded", "released"]


@pytest.fixture(scope="session")
def empty_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("empty")
    for assignment in ("ps1", "ps2"):
        (root / "source" / assignment).mkdir(parents=True)
        (root / "source" / assignment / "hw.ipynb").write_text("{}")
    with Course.open(root).gradebook():
        pass
    return root


@pytest.fixture
def inbox(empty_course, tmp_path):
    return Inbox(shutil.copytree(empty_course, tmp_path / "course"))
