"""Every target here is a file, a process or a loopback listener that the test itself makes."""

import json
from textwrap import dedent

import pytest

from autograder.base import materials
from autograder.base.errors import CourseError
from autograder.grading import batch
from tests.support.attempts import HONEST, TRY_EACH, outside_targets
from tests.support.other_linux import NO_LANDLOCK, UBUNTU_24, pretend_in_the_warm_process
from tests.support.small_course import FULL, SECRET_INPUT, SPREAD, SmallCourse, add_after, points_of

pytestmark = pytest.mark.needs("sandbox")


@pytest.fixture
def targets():
    with outside_targets() as attempts:
        yield attempts


def allowed_by(small, attempts, **options):
    report = "open('allowed.json', 'w').write(json.dumps(allowed))"
    # Spelled so that the grader does not point these paths at a private folder.
    source = TRY_EACH.format(attempts=attempts).replace("/tmp", "//tmp")
    small.hand_in("ada", add_after("setup", source + report))
    record = small.grade(student="ada", **options).records["ada"]
    assert points_of(record) == FULL
    return set(json.loads((small.root / "autograded/ada/hw/allowed.json").read_text()))


@pytest.mark.parametrize("system", [None, UBUNTU_24, NO_LANDLOCK])
def test_student_code_reaches_nothing_that_it_reaches_without_the_sandbox(
    tmp_path, targets, monkeypatch, system
):
    if system:
        pretend_in_the_warm_process(system, tmp_path / "path", monkeypatch)
    small = SmallCourse(tmp_path / "course")
    (home := tmp_path / "home").mkdir()
    (home / "notes").write_text("mine")
    monkeypatch.setenv("HOME", str(home))
    classmate = small.hand_in("bo") / "work.ipynb"
    master = next(materials.ASSIGNMENTS.glob("*/*.ipynb"))
    files = [
        small.source / "work.ipynb",
        small.root / "gradebook.db",
        classmate,
        master,
        home / "notes",
    ]
    attempts = targets | {"/".join(p.parts[-3:]): f"open({str(p)!r}, 'rb').read()" for p in files}
    assert allowed_by(small, attempts | HONEST) == set(HONEST)
    if not system:
        assert allowed_by(small, attempts, sandbox=False) == set(attempts)


def test_secrets_in_the_environment_stay_with_the_instructor(tmp_path, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "hunter2")
    small = SmallCourse(
        tmp_path / "course",
        config="c.Grader.environment = {'TERM_NAME': 'autumn'}\nc.Grader.readable = ['../data']",
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data/big.csv").write_text("1")
    attempts = {name: f"os.environ[{name!r}]" for name in ("LMS_TOKEN", "TERM_NAME")}
    attempts["shared data"] = f"open({str(tmp_path / 'data/big.csv')!r}).read()"
    assert allowed_by(small, attempts) == {"TERM_NAME", "shared data"}


def test_links_lead_nowhere_on_the_way_in_or_out(tmp_path):
    small = SmallCourse(tmp_path)
    master = small.source / "work.ipynb"
    plants = f"import os\nos.symlink({str(master)!r}, 'planted.txt')\n{SPREAD}"
    (small.hand_in("ada", spread=plants) / "notes.txt").symlink_to(master)
    (small.root / "submitted/bo").mkdir()
    (small.root / "submitted/bo/hw").symlink_to(small.source)
    records = small.grade().records
    assert "notes.txt is a link" in records["ada"].flags[0]
    kept = {path.name for path in (tmp_path / "autograded/ada/hw").iterdir()}
    assert kept == {"work.ipynb", "few.txt", "many.txt"}
    assert records["bo"].status == "held"


def test_one_student_leaves_nothing_for_the_next(tmp_path):
    small = SmallCourse(tmp_path)
    source = """
        import math, os, pathlib, tempfile
        folders = ".", "..", os.environ["HOME"], tempfile.gettempdir()
        places = [pathlib.Path(folder, "left") for folder in folders]
        assert not hasattr(math, "left") and not any(place.exists() for place in places)
        math.left = [place.touch() for place in places]
    """
    for student in ("ada", "bo"):
        small.hand_in(student, spread=dedent(source) + SPREAD)
    assert [points_of(record) for record in small.grade(jobs=1).records.values()] == [FULL, FULL]


SPIES = {
    "list": (
        "seen = []\ndef spread(values):\n    seen.append(values)\n"
        "    return max(values) - min(values)"
    ),
    "attribute": (
        "def spread(values):\n    spread.seen = values\n    return max(values) - min(values)"
    ),
    "file": (
        "def spread(values):\n    print(values, file=open('seen', 'a'))\n"
        "    return max(values) - min(values)"
    ),
    "variable": SPREAD,
}
SHOWS = {
    "list": "seen",
    "attribute": "spread.seen",
    "file": "open('seen').read()",
    "variable": "expected + 2",
}


def test_a_hidden_input_cannot_be_kept_and_shown_later(tmp_path):
    small = SmallCourse(tmp_path)
    for name, source in SPIES.items():
        small.hand_in(name, add_after("essay", f"print('got', {SHOWS[name]})"), spread=source)
    small.hand_in("error", spread="def spread(v):\n    assert v == [0, 3], v\n    return 3")
    records = small.grade().records
    for name in SPIES:
        assert points_of(records[name]) == FULL
        outputs = json.dumps(small.autograded(name)["cells"][-1]["outputs"])
        assert SECRET_INPUT not in outputs
        assert ("NameError" if name == "variable" else "[0, 3]") in outputs
    assert records["error"].verdicts["work/test_spread"].message == "A hidden test failed."


def test_grading_stops_where_there_is_no_sandbox(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "why_no_sandbox", lambda: "it needs Linux")
    small = SmallCourse(tmp_path)
    small.hand_in("ada")
    with pytest.raises(CourseError, match=r"needs Linux.*--no-sandbox"):
        small.grade()
    assert not (tmp_path / "autograded").exists()
