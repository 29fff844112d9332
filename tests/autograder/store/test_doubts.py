"""A score is final only when it is sure. One class is graded once, and each test takes a copy."""

import json
import shutil

import pytest

from autograder.base.errors import CourseError
from autograder.store.standings import load_standings
from tests.support.marked_class import run
from tests.support.small_course import (
    FULL,
    NO_ABOVE,
    SPREAD,
    WRONG_ABOVE,
    WRONG_SPREAD,
    SmallCourse,
    cell,
    judged,
    questions,
)

ESSAY = "It rests on two values."


def by_hand(small, student, name, **fields):
    """As Formgrader saves a mark."""
    with small.course.gradebook() as gradebook:
        grade = gradebook.find_grade(name, "work", "hw", student)
        for field, value in {"needs_manual_grade": False, **fields}.items():
            setattr(grade, field, value)
        gradebook.find_comment("essay", "work", "hw", student).manual_comment = "Clear."
        gradebook.db.commit()


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    small = SmallCourse(tmp_path_factory.mktemp("marked"))
    small.hand_in("ada", essay=ESSAY)
    small.hand_in("bo", essay=ESSAY, above=WRONG_ABOVE)
    small.grade()
    by_hand(small, "ada", "essay", manual_score=3)
    by_hand(small, "bo", "essay", manual_score=2)
    return small


@pytest.fixture
def small(marked, tmp_path, monkeypatch):
    small = SmallCourse.__new__(SmallCourse)
    root = shutil.copytree(marked.root, tmp_path / "course")
    vars(small).update(vars(marked), root=root, source=root / "source/hw")
    monkeypatch.chdir(root)
    return small


def standings(small):
    return {standing.student: standing for standing in load_standings(small.course, "hw")}


def finals(small):
    return {name: s.score for name, s in standings(small).items() if s.is_final}


def causes():
    listed = json.loads(run("review", "hw", "--format", "json").stdout)
    return {cause["name"]: cause["students"] for cause in listed}


def test_a_mistyped_test_is_one_doubt_that_every_command_counts_alike(small):
    cells = questions()
    cells[3] = judged("test_spread", "assert spraed([0, 3]) == 3")
    cells[1] = cell("## The spread", kind="markdown")
    small.write_master(cells)
    page = small.root / "feedback/ada/hw/work.html"
    with pytest.raises(CourseError, match="old pages were left"):
        run("feedback", "hw")
    assert not page.exists()

    assert "“The spread” (test_spread)" in run("grade", "hw").output
    assert causes() == {"faulty-test@work/test_spread": ["ada", "bo"]}
    for command in ("grade", "review", "export", "feedback", "report"):
        assert "2 provisional" in run(command, "hw").output
    assert "This score is provisional" in page.read_text("utf-8")

    run("review", "hw", "--accept", "ada")
    assert finals(small) == {"ada": FULL + 2}
    run("review", "hw", "--accept", "faulty-test")
    small.hand_in("cy", essay="")
    small.grade(force=True)
    assert finals(small) == {"ada": FULL + 2, "bo": NO_ABOVE + 1, "cy": FULL - 1}
    run("review", "hw", "--reopen", "all")
    assert finals(small) == {}


def test_a_master_without_solutions_raises_no_doubt_where_a_student_passes(small):
    cells = questions()
    cells[5] = cell("raise NotImplementedError()", "above", solution=True)
    small.write_master(cells)
    assert small.grade().notices == ["The master itself loses points on test_above."]
    assert finals(small) == {"ada": FULL + 3, "bo": NO_ABOVE + 2}


def test_a_mark_lapses_with_its_answer_and_returns_with_it(small):
    small.hand_in("ada", essay="")
    small.hand_in("bo", essay=f"  {ESSAY}\n", spread=WRONG_SPREAD)
    small.grade()
    ada = standings(small)["ada"]
    (essay,) = ada.unmarked
    assert (ada.status, ada.score, essay.manual) == ("provisional", FULL, 3)
    assert (ada.comments, ada.old_comments) == ({}, {"work/essay": "Clear."})
    assert finals(small) == {"bo": FULL + 1}

    small.hand_in("ada", essay=ESSAY)
    small.hand_in("bo", essay="Another idea.")
    small.grade()
    assert finals(small) == {"ada": FULL + 3}
    by_hand(small, "bo", "essay", manual_score=2)
    assert finals(small) == {"ada": FULL + 3, "bo": FULL + 2}


def test_a_damaged_record_loses_no_mark_and_hides_no_change(small):
    small.hand_in("bo", essay="Another idea.")
    for record in (small.root / "records").rglob("students/*.json"):
        record.write_text("")
    small.grade()
    assert finals(small) == {"ada": FULL + 3}
    assert causes() == {"answer-changed@work/essay": ["bo"]}


def test_overrides_and_marks_that_a_changed_master_has_overtaken(small):
    by_hand(small, "bo", "test_above", manual_score=1)
    by_hand(small, "ada", "test_total", manual_score=3)
    cells = questions()
    cells[6] = judged("test_above", "assert above([1, 9], 4) == 1", points=2)
    cells[-1]["metadata"]["nbgrader"]["points"] = 2.5
    small.write_master(cells)
    small.grade()
    assert causes() == {
        "points-changed@work/essay": ["ada", "bo"],
        "mark-out-of-range@work/essay": ["ada"],
        "override-overtaken@work/test_above": ["bo"],
    }


@pytest.mark.parametrize(
    ("fields", "is_final"),
    [
        ({"extra_credit": 1}, True),
        ({"extra_credit": 50}, False),
        ({"manual_score": 30}, False),
        ({"manual_score": -1}, False),
        ({"auto_score": 1}, True),
    ],
)
def test_odd_marks(small, fields, is_final):
    by_hand(small, "ada", "essay", **fields)
    assert ("ada" in finals(small)) == is_final


def test_a_score_that_another_grader_wrote_is_held(small):
    by_hand(small, "bo", "test_above", auto_score=2)
    assert standings(small)["bo"].status == "held"


def test_a_score_that_varies_stays_in_doubt(small):
    gate = small.root.with_name("gate")
    gate.mkdir()
    small.configure(f"c.Grader.readable = [{str(gate)!r}]")
    fickle = f"import os\n{SPREAD} + os.path.isdir({str(gate / 'x')!r})"
    small.hand_in("ada", essay=ESSAY, spread=fickle)
    small.grade()
    (gate / "x").mkdir()  # An empty folder is no part of the environment's digest.
    for _ in range(2):
        small.grade(force=True, student="ada")
        assert causes() == {"score-varies@work/test_spread": ["ada"]}
    by_hand(small, "ada", "test_spread", manual_score=1)
    assert causes() == {}


def test_saving_the_master_changes_nothing_and_an_old_schema_is_read(small):
    path = small.source / "work.ipynb"
    saved = json.loads(path.read_text())
    saved["metadata"]["language_info"] = {"name": "python"}
    for number, each in enumerate(saved["cells"]):
        each.update({"execution_count": number} if each["cell_type"] == "code" else {})
        if tags := each["metadata"].get("nbgrader"):
            del tags["task"]
            tags["schema_version"] = 1
    path.write_text(json.dumps(saved, indent=1))
    assert len(finals(small)) == 2
    assert small.grade().records == {}


@pytest.mark.parametrize("name", ["work-Copy1", "Copy of work", "work (2)", "backup", "worknew"])
def test_a_stray_copy_of_the_master_is_refused_by_name(small, name):
    small.write_master([*questions(), cell("# a draft")], name)
    with pytest.raises(CourseError) as refusal:
        small.grade()
    assert str(refusal.value).startswith(f"{name}.ipynb looks like a copy of work.ipynb")
