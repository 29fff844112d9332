import random
import shutil

import pytest

from autograder.base.errors import CourseError
from tests.support.downloads import zipped

ATTEMPTS = {
    "canvas": "bakerbo_101_900{n}_hw.ipynb",
    "blackboard": "HW_bo_attempt_2026-10-0{n}-10-00-00_hw.ipynb",
    "brightspace": "1-2 - Bo Baker - Oct {n}, 2026 905 AM/hw.ipynb",
}
MOODLE = "Bo Baker_1_assignsubmission_file/hw.ipynb"


def kept_work(inbox):
    return [text for text in inbox.kept() if "UTC" not in text]


@pytest.mark.parametrize("form", ATTEMPTS)
@pytest.mark.parametrize("seed", range(3))
def test_the_latest_counts_and_none_is_lost_in_any_order_of_downloads(inbox, form, seed):
    rng, seen = random.Random(seed), set()
    for _ in range(5):
        numbers = rng.sample(range(1, 7), rng.randint(1, 3))
        inbox.collect({ATTEMPTS[form].format(n=n): str(n) for n in numbers})
        seen |= set(map(str, numbers))
        assert list(inbox.notebooks().values()) == [max(seen)]
        assert kept_work(inbox) == sorted(seen)[:-1]


def test_canvas_copies_of_one_notebook_are_attempts(inbox):
    inbox.collect(
        {"bo_1_9001_hw.ipynb": "old", "bo_1_9002_hw-1.ipynb": "new", "bo_1_9000_a.csv": ""}
    )
    assert inbox.submitted() == {"bo_1": {"hw.ipynb": "new", "a.csv": ""}}
    assert inbox.kept() == ["", "old"]


def test_an_old_moodle_download_undoes_nothing_but_a_student_may_go_back(inbox):
    first = zipped({MOODLE: "first"}, date=(2026, 10, 1, 0, 0, 0))
    inbox.collect(first)
    assert inbox.collect({MOODLE: "second"}).outcomes == {"bo_baker": "replaced"}
    assert inbox.collect(first).outcomes == {"bo_baker": "older"}
    assert inbox.notebooks() == {"bo_baker": "second"}
    inbox.collect(zipped({MOODLE: "first"}, date=(2026, 10, 9, 0, 0, 0)))
    assert inbox.notebooks() == {"bo_baker": "first"}


def test_the_instructors_fix_survives_collecting_and_a_new_attempt(inbox):
    inbox.collect({MOODLE: "broken"})
    (inbox.course.submissions("ps1")["bo_baker"] / "hw.ipynb").write_text("fixed")
    inbox.collect({MOODLE: "broken"})
    assert inbox.notebooks() == {"bo_baker": "fixed"}
    inbox.collect({MOODLE: "again"})
    assert (inbox.notebooks(), inbox.kept()) == ({"bo_baker": "again"}, ["fixed"])


def test_work_that_came_another_way_is_kept(inbox):
    folder = inbox.course.folder("submitted", "ps1", "ana")
    folder.mkdir(parents=True)
    (folder / "hw.ipynb").write_text("by exchange")
    inbox.collect({"ana/hw.ipynb": "by email"})
    assert (inbox.notebooks(), inbox.kept()) == ({"ana": "by email"}, ["by exchange"])


@pytest.mark.parametrize("failing_move", [1, 2])
def test_collecting_resumes_after_a_full_disk(inbox, monkeypatch, failing_move):
    inbox.collect({MOODLE: "first"})
    moves, move = [], shutil.move

    def fail(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise OSError("No space left on device")
        move(source, target)

    monkeypatch.setattr(shutil, "move", fail)
    with pytest.raises(OSError, match="No space"):
        inbox.collect({MOODLE: "second"})
    inbox.collect({MOODLE: "second"})
    assert (inbox.notebooks(), inbox.kept()) == ({"bo_baker": "second"}, ["first"])


def test_collecting_waits_for_no_other_command(inbox):
    with inbox.course.exclusive("ps1"), pytest.raises(CourseError, match="Another"):
        inbox.collect({MOODLE: "x"})
