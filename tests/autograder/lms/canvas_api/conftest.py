import pytest

from autograder.lms.canvas_api import transport
from tests.support.canvas import TOKEN, Canvas


@pytest.fixture
def canvas(graded, monkeypatch):
    """A class of bo, cy and di, whose Canvas ids are 1, 2 and 3."""
    monkeypatch.setenv(transport.TOKEN_VARIABLE, TOKEN)
    monkeypatch.setattr(transport, "WAITS_SECONDS", [0] * 6)
    stand_in = Canvas()
    for user, login in enumerate(["bo", "cy", "di"], 1):
        stand_in.enrol(user, login)
    yield stand_in
    stand_in.close()
