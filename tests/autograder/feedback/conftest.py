import pytest

from tests.support.graded_course import GradedCourse


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    return GradedCourse.create(tmp_path_factory.mktemp("released"))


@pytest.fixture
def graded(released_course, tmp_path):
    return released_course.copy_to(tmp_path / "course")
