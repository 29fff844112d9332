"""What version 0.1.0 stored opens whole.

The archive is a course folder that it wrote, with its own export as `export.json`. The invented
students are named for their cases. A marked question, `bonus`, was removed from the master.
"""

import json
import tarfile
from pathlib import Path

import pytest

from autograder.base.errors import CourseError
from autograder.base.files import folder_digest
from autograder.store.course import Course
from autograder.store.standings import load_standings
from tests.support.marked_class import run
from tests.support.small_course import cell

SAME = ("status", "score", "max_score", "late", "cells", "final", "penalty", "seconds_late")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "course")
    return by_student(Path("export.json").read_text())


def by_student(export):
    return {row["student"]: {key: row[key] for key in SAME} for row in json.loads(export)}


def exported():
    return by_student(run("export", "hw", "--format", "json").stdout)


def test_the_scores_are_the_same_before_and_after_a_regrade(stored):
    # Its marks were for an earlier attempt, as the gradebook says, so they wait to be confirmed.
    assert not exported()["resubmitted_106"]["final"]
    run("review", "hw", "--accept", "resubmitted_106")
    assert exported() == stored
    assert "0 unchanged" in run("grade", "hw").stdout
    assert exported() == stored

    master = json.loads(Path("source/hw/work.ipynb").read_text())
    bonus = cell("A second reason.", "bonus", kind="markdown", solution=True, points=1)
    master["cells"].append(bonus | {"id": "bonus"})
    Path("source/hw/work.ipynb").write_text(json.dumps(master))
    run("grade", "hw")
    assert exported()["marked_101"]["score"] == stored["marked_101"]["score"] + 1


def test_reading_writes_nothing(stored):
    before = folder_digest(Path())
    exported()
    run("due", "hw")
    assert folder_digest(Path()) == before


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 2, "status": 7}', '{"version": "2"}'])
def test_a_damaged_record_holds_only_its_student(stored, damage):
    Path("records/hw/students/marked_101.json").write_text(damage)
    now = exported()
    assert now.pop("marked_101")["status"] == "held"
    assert now["repaired_103"] == stored["repaired_103"]


@pytest.mark.parametrize("name", ["students/late_102", "receipts/late_102", "decisions"])
def test_a_later_format_is_refused_by_name(stored, name):
    Path(f"records/hw/{name}.json").write_text('{"version": 3}')
    with pytest.raises(CourseError, match=rf"{Path(name).name}\.json was written by a later"):
        load_standings(Course.open(), "hw")
