import sqlite3

import pytest

from autograder.base.errors import CourseError
from autograder.base.files import folder_digest
from autograder.store.standings import load_standings
from tests.support.small_course import (
    FULL,
    NO_ABOVE,
    NO_TOTAL,
    WRONG_ABOVE,
    SmallCourse,
    judged,
    points_of,
    questions,
)


@pytest.fixture
def small(tmp_path):
    small = SmallCourse(tmp_path)
    small.hand_in("ada")
    small.hand_in("bo", above=WRONG_ABOVE)
    small.grade()
    return small


def scores(small):
    return {result.student: result.score for result in load_standings(small.course, "hw")}


def mark_by_hand(small, student, cell, points):
    with small.course.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, "work", "hw", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.find_comment("essay", "work", "hw", student).manual_comment = "Clear."
        gradebook.db.commit()


def test_only_what_changed_in_content_is_redone(small):
    before = folder_digest(small.root / "submitted")
    small.hand_in("ada")
    assert small.grade().records == {}
    assert folder_digest(small.root / "submitted") == before

    small.hand_in("bo")
    assert list(small.grade().records) == ["bo"]
    assert scores(small) == {"ada": FULL, "bo": FULL}

    (small.source / "many.txt").write_text("1")
    assert scores(small) == {"ada": None, "bo": None}
    small.grade()
    assert scores(small) == {"ada": NO_TOTAL, "bo": NO_TOTAL}

    small.configure("c.Execute.timeout = 21")
    assert len(small.grade().records) == 2

    with sqlite3.connect(small.root / "gradebook.db") as connection:
        connection.execute("update grade set auto_score = 1 where auto_score = 0")
    assert len(small.grade().records) == 2


def test_no_score_survives_an_earlier_attempt_but_manual_marks_do(small):
    mark_by_hand(small, "ada", "essay", 2.5)
    (small.hand_in("ada") / "work.ipynb").write_text("{")
    small.grade()
    with small.course.gradebook() as gradebook:
        assert gradebook.find_submission("hw", "ada").score == 2.5
    assert not (small.root / "autograded/ada").exists()

    small.hand_in("ada", above=WRONG_ABOVE)
    assert small.grade().records["ada"].flags == []
    ada = load_standings(small.course, "hw")[0]
    assert (ada.score, ada.comments) == (NO_ABOVE + 2.5, {"work/essay": "Clear."})


def test_tests_can_be_fixed_added_and_removed_after_the_deadline(small):
    mark_by_hand(small, "bo", "essay", 3)
    cells = questions()
    cells[6] = judged("test_above", "assert above([1, 9], 4) == 1", points=2)
    cells[9] = judged("test_empty", "assert above([], 1) == 0", points=0.5)
    small.write_master(cells)

    stored = folder_digest(small.root, ["*.lock"])
    preview = small.grade(preview=True)
    assert folder_digest(small.root, ["*.lock"]) == stored
    assert {(c.cell, c.before, c.after) for c in preview.changes if c.student == "bo"} == {
        ("work/test_above", 0, 2),
        ("work/test_empty", None, 0.5),
        ("work/test_total", 4, None),
    }

    summary = small.grade()
    assert set(summary.changes) == set(preview.changes)
    assert [record.flags for record in summary.records.values()] == [[], []]
    assert scores(small) == {"ada": 3.5, "bo": 6.5}


def test_marks_on_a_removed_question_return_with_it(small):
    mark_by_hand(small, "ada", "essay", 2)
    small.write_master(questions()[:-1])
    assert "work/essay was removed" in small.grade().notices[0]
    assert scores(small)["ada"] == FULL

    small.write_master(questions())
    small.grade()
    ada = load_standings(small.course, "hw")[0]
    assert (ada.score, ada.comments) == (FULL + 2, {"work/essay": "Clear."})


def test_a_second_notebook_sees_the_firsts_files_and_a_missing_one_earns_nothing(tmp_path):
    small = SmallCourse(tmp_path)
    small.write_master([judged("test_left", "assert open('left').read() == 'here'")], "zlast")
    last = {"zlast.ipynb": (small.source / "zlast.ipynb").read_text()}
    leaves_a_file = "file = open('left', 'w')\nfile.write('here')"
    small.hand_in("ada", files=last, total=leaves_a_file)
    small.hand_in("bo")
    records = small.grade().records
    assert points_of(records["ada"]) == NO_TOTAL + 1
    assert (points_of(records["bo"]), len(records["bo"].flags)) == (FULL, 1)


def test_the_configuration_is_obeyed(tmp_path):
    small = SmallCourse(tmp_path)
    for student in ("ada", "bo"):
        small.hand_in(student, files={"many.txt": "1"})
    (tmp_path / "submitted").rename(tmp_path / "inbox")
    small.configure(
        "c.CourseDirectory.submitted_directory = 'inbox'\n"
        "c.CourseDirectory.student_id_exclude = 'bo'\n"
        "c.Autograde.exclude_overwriting = {'hw': ['many.txt']}\n"
        "c.Autograde.post_convert_hook = lambda student, **_: "
        f"open({str(tmp_path / 'hook')!r}, 'w').write(student)"
    )
    assert {s: points_of(r) for s, r in small.grade().records.items()} == {"ada": NO_TOTAL}
    assert (tmp_path / "hook").read_text() == "ada"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("c.Grader.memory = 1", "memory_mb"),
        ("c.Grader.memory_mb = 'lots'", "memory_mb"),
        ("c.Execute.kernel_name = 'absent'", "not installed"),
        ("1 / 0", "does not load"),
    ],
)
def test_a_bad_configuration_is_named(tmp_path, config, message):
    small = SmallCourse(tmp_path)
    small.hand_in("ada")
    small.configure(config)
    with pytest.raises(CourseError, match=message):
        small.grade()
