"""nbgrader's autograde tests, from the installed package, with our grader in place of its own."""

import re
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.apps import autogradeapp
from nbgrader.converters import NbGraderException
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.tests.apps import conftest as fixtures
from nbgrader.tests.apps import test_nbgrader_autograde as suite

from autograder.base.errors import CourseError
from autograder.grading import Options, grade
from autograder.store.course import Course

db, course_dir, temp_cwd = fixtures.db, fixtures.course_dir, fixtures.temp_cwd
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")

DOCUMENT = Path(__file__).parents[3] / "docs/differences-from-nbgrader.md"
DELIBERATE = set(re.findall(r"`(test_\w+)`", DOCUMENT.read_text()))


class OurGrader:
    """Stands in for nbgrader's converter. Like it, it fails if any submission is not graded."""

    def __init__(self, coursedir, parent):
        self.course = Course(parent.config, coursedir)

    def start(self):
        options = Options(force=self.course.config.BaseConverter.get("force", False))
        try:
            summary = grade(self.course, self.course.directory.assignment_id, options)
        except CourseError as error:
            raise NbGraderException(str(error)) from error
        if any(record.status == "held" for record in summary.records.values()):
            raise NbGraderException("Some work is held.")


@pytest.fixture(autouse=True)
def our_grader(monkeypatch, request):
    if request.node.originalname in DELIBERATE:
        request.applymarker(pytest.mark.xfail(reason="listed as deliberate", strict=True))
    monkeypatch.setattr(autogradeapp, "Autograde", OurGrader)
    # Spares each test the seconds that nbgrader takes to ask a subprocess for this.
    monkeypatch.setattr(
        api, "get_alembic_version", lambda: ScriptDirectory(ALEMBIC_DIR).get_heads()[0]
    )


TestAutograde = suite.TestNbGraderAutograde
