import json
import random
import re
import subprocess
import sys

import pytest

from autograder.base.files import folder_digest
from tests.autograder.desk.audit.test_alike import essay
from tests.autograder.desk.audit.test_second_look import GOOD, POOR
from tests.support.browser import browser_page, needs_browser
from tests.support.graded_course import GradedCourse
from tests.support.marked_class import run


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """s0 has a slip of the pen, and the twins share an essay with script in it."""
    graded, rng = GradedCourse.create(tmp_path_factory.mktemp("audited")), random.Random(0)
    for number in range(8):
        is_good = number < 5
        graded.hand_in(f"s{number}", essay=" ".join(rng.sample(GOOD if is_good else POOR, 7)))
        graded.mark(f"s{number}", "essay", 3 * (is_good and number > 0))
    shared = f"{essay(rng)} <script>document.title = 'ran'</script>"
    for twin in ("twin1", "twin2"):
        graded.hand_in(twin, essay=shared)
    return graded


def test_the_command_lists_both_kinds_of_lead_and_writes_nothing(audited, monkeypatch):
    monkeypatch.chdir(audited.course.root)
    before = folder_digest(audited.course.root)
    found = json.loads(run("audit", "ps1", "--format", "json").stdout)
    assert [(each["student"], each["cell"]) for each in found["second_look"]] == [
        ("s0", "p1/essay")
    ]
    assert [(each["students"], each["cells"]) for each in found["alike"]] == [
        (["twin1", "twin2"], ["p1/essay"])
    ]
    assert "Likeness is not proof" in run("audit", "ps1").stdout
    assert folder_digest(audited.course.root) == before


@needs_browser
def test_the_desk_shows_a_pair_and_takes_a_confirmation(audited, tmp_path):
    command = [sys.executable, "-m", "autograder", "mark", "ps1", "--no-browser", "--port", "0"]
    root = audited.copy_to(tmp_path / "course").course.root
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as desk:
        try:
            link = next(m for line in desk.stdout if (m := re.search(r"(http://[^/]+)\S+", line)))
            with browser_page(link[1]) as (page, _):
                page.set_default_timeout(60_000)
                page.goto(link[0])
                page.get_by_role("link", name="Audit").click()
                page.get_by_role("button", name="Confirm it").click()
                page.get_by_text("No mark stands far").wait_for()
                page.get_by_role("link", name="twin2").click()
                page.locator("mark").first.wait_for()
                sides = page.locator(".typed").all()
                one, other = (" ".join(side.locator("mark").all_inner_texts()) for side in sides)
                assert one == other and "document.title" in one
                assert page.title() != "ran"
        finally:
            desk.kill()
