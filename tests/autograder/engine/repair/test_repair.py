import json
import random
from dataclasses import replace
from textwrap import indent

import pytest

from autograder.engine.repair import Matching, locate, read_cells, repair
from autograder.grading.autograded import notebook_file
from autograder.grading.settings import Settings
from autograder.notes import Held
from tests.support.small_course import (
    ABOVE,
    FULL,
    NO_ABOVE,
    POINTS,
    SPREAD,
    WRONG_ABOVE,
    WRONG_SPREAD,
    SmallCourse,
    add_after,
    delete,
    find,
    flags_of,
    move,
    paste,
    retag,
    retype,
    strip_metadata,
)

STUB = "def above(values, limit):\n    # YOUR CODE HERE\n    raise NotImplementedError()"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return SmallCourse(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def mark(small):
    def encoded(content):
        return content if isinstance(content, bytes) else json.dumps(content).encode()

    with Settings(small.course, "hw", small.masters, True).scorer(1) as (scorer, _):
        yield lambda files: scorer.score({name: encoded(each) for name, each in files.items()})


def points(scored):
    return sum(verdict.score for verdict in scored.notebooks["work"].verdicts.values())


def skip_tests(notebook):
    for name in POINTS:
        find(notebook, name)["metadata"]["tags"] = ["skip-execution"]


def indent_last(source):
    return lambda notebook: notebook["cells"][-1].update(source=indent(source, "  "))


# Edits, replaced cells, the fair total, and words that a flag must have.
DAMAGE = {
    "pasted test": ([paste("test_above")], {}, FULL, None),
    "pasted answer": ([paste("above")], {}, FULL, None),
    "stub pasted below": ([paste("above", STUB)], {}, FULL, None),
    "split answer": (
        [paste("above", ABOVE.replace("len(", "size("))],
        {"above": "size = len"},
        FULL,
        None,
    ),
    "answer above its stub": ([add_after("c4", ABOVE)], {"above": STUB}, FULL, None),
    "answer below its test": (
        [add_after("test_above", ABOVE)],
        {"above": STUB},
        FULL,
        None,
    ),
    "answer at the end": ([delete("above"), add_after("essay", ABOVE)], {}, FULL, None),
    "answer in the test": ([], {"above": STUB, "test_above": ABOVE}, FULL, "text"),
    "deleted answer": ([delete("above")], {}, NO_ABOVE, "no answer"),
    "deleted set-up": ([delete("setup")], {}, FULL, None),
    "deleted failing test": ([delete("test_above")], {"above": WRONG_ABOVE}, NO_ABOVE, "missing"),
    "test at the top": ([move("test_above", 0)], {}, FULL, None),
    "set-up at the end": ([move("setup", 99)], {}, FULL, None),
    "import in the set-up": (
        [],
        {
            "setup": "import math, operator",
            "spread": SPREAD.replace(
                "max(values) - min(values)", "operator.sub(max(values), min(values))"
            ),
        },
        FULL,
        None,
    ),
    "fenced answer": (
        [retype("above", "markdown")],
        {"above": f"```python\n{ABOVE}\n```"},
        FULL,
        "markdown",
    ),
    "raw test": ([retype("test_above", "raw")], {"above": WRONG_ABOVE}, NO_ABOVE, "type"),
    "flipped flag": ([retag("test_above", grade=False)], {"above": WRONG_ABOVE}, NO_ABOVE, "role"),
    "foreign metadata": ([retag("above", colour="red", schema_version=9)], {}, FULL, None),
    "unknown id": ([retag("above", grade_id="other")], {}, FULL, None),
    "no metadata": ([strip_metadata], {"above": WRONG_ABOVE}, NO_ABOVE, "metadata"),
    "skipped tests": ([skip_tests], {"above": WRONG_ABOVE}, NO_ABOVE, None),
    "answer merged into its test": (
        [delete("above")],
        {"test_above": f"fs = []\n{ABOVE}\nfs.append(above)\nabove = fs[0]\nassert fs"},
        FULL,
        "text",
    ),
    "indented answer in a new cell": (
        [delete("above"), add_after("essay", "pass"), indent_last(ABOVE)],
        {},
        FULL,
        None,
    ),
    "scratch copy of an answer at the end": (
        [paste("above", "above([], 0)"), move("twin", 99)],
        {},
        FULL,
        None,
    ),
    "missing library used above an answer": (
        [add_after("setup", "import seaborn_ as sns")],
        {"above": f"sns.set()\n{ABOVE}"},
        FULL,
        None,
    ),
    "copy of a test at the end": ([paste("test_spread"), move("twin", 99)], {}, FULL, None),
}
SENTENCE = "A single outlier decides all of it."
# Where a student may have put the answer, and whether a person must look.
ESSAY_ELSEWHERE = {
    "nowhere": ([], {}, False),
    "only scratch work": ([add_after("essay", "spread([1, 2])")], {}, False),
    "below": ([add_after("essay", "Outliers.", "markdown")], {}, True),
    "in the prompt": ([], {"c10": "Why is the spread fragile? Outliers."}, True),
    "as a comment": ([add_after("essay", f"# {SENTENCE}")], {}, True),
    "scratch comment": ([add_after("essay", "# try again")], {}, False),
    "note to self": (
        [add_after("essay", "# TODO: come back to this one later")],
        {},
        False,
    ),
    "comment on code": ([add_after("essay", f"# {SENTENCE}\nspread([1])")], {}, False),
    "mark in the prompt": ([], {"c10": "Why is the [--] spread fragile? ??? 2/3"}, False),
    "older prompt": ([], {"c10": "Why is the spread so brittle?"}, False),
    "about another question": ([add_after("spread", SENTENCE, "markdown")], {}, False),
    "printed": ([add_after("essay", "print('Outliers')")], {}, True),
    "typed as code": ([add_after("essay", SENTENCE)], {}, True),
    "at the top": ([add_after("setup", SENTENCE, "markdown")], {}, True),
    "in a test": ([], {"test_total": f"assert total('few.txt') == 3\n# {SENTENCE}"}, True),
}


@pytest.mark.parametrize("losses", [[], [strip_metadata]])
@pytest.mark.parametrize("name", ESSAY_ELSEWHERE)
def test_a_blank_essay_is_zero_only_if_no_other_cell_could_answer_it(small, name, losses):
    edits, cells, is_open = ESSAY_ELSEWHERE[name]
    notebook = small.notebook(*edits, *losses, essay="YOUR ANSWER HERE", **cells)
    repaired = repair(Matching(small.masters[0], read_cells("", json.dumps(notebook).encode())))
    essay = next(cell for cell in repaired.cells if cell.name == "essay")
    assert essay.is_unanswered != is_open
    assert not is_open or "outlier" in " ".join(cell.source for cell in repaired.cells).lower()


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_repaired(small, mark, name):
    edits, cells, fair, flag = DAMAGE[name]
    scored = mark({"work.ipynb": small.notebook(*edits, **cells)})
    assert points(scored) == fair
    assert flag in flags_of(scored) if flag else not flags_of(scored)


def test_a_written_answer_survives_the_loss_of_its_metadata(small, mark):
    scored = mark({"work.ipynb": small.notebook(strip_metadata, essay="It uses two points.")})
    essay = next(cell for cell in scored.notebooks["work"].repaired.cells if cell.name == "essay")
    assert (essay.source, essay.is_unanswered) == ("It uses two points.", False)


def test_the_notebook_is_found_among_stray_files(small, mark):
    solved, other = small.notebook(), {"cells": [{"cell_type": "code", "source": "1"}]}
    uses_helper = small.notebook(above="from helper import above")
    for files in [
        {"Work (1).IPYNB": solved, "lecture.ipynb": other, "__MACOSX/._work.ipynb": b"\0"},
        {"work.ipynb.json": solved},
        {"work.ipynb": small.blank, "work-Copy1.ipynb": solved},
        {"a.ipynb": solved, "b.ipynb": solved},
        {"hw/hw/work.ipynb": uses_helper, "hw/hw/helper.py": ABOVE.encode()},
    ]:
        scored = mark(files)
        assert points(scored) == FULL
        assert "was graded as work.ipynb" in scored.notes[0].words()
    assert points(mark({"work.ipynb": json.dumps(solved).encode("utf-16")})) == FULL


def test_what_is_unreadable_or_ambiguous_is_held(small, mark):
    solved = small.notebook()
    for files, reason in [
        ({}, "there are none"),
        ({"work.pdf": b"%PDF"}, "work.pdf"),
        ({"work.ipynb": b""}, "empty"),
        ({"work.ipynb": json.dumps(solved).encode()[:500]}, "cut short"),
        ({"work.ipynb": b'{\n<<<<<<< HEAD\n"cells": []}'}, "merge conflict"),
        ({"work.ipynb": b"[" * 10**5}, "damaged"),
        ({"work.ipynb": [1]}, "not a Jupyter notebook"),
        ({"work.ipynb": {"cells": [{"cell_type": "code", "source": "x = 1"}]}}, "wrong file"),
        ({"work.ipynb": small.blank, "final.ipynb": b"{"}, "is blank"),
        ({"a.ipynb": solved, "b.ipynb": small.notebook(above=WRONG_ABOVE)}, "differ"),
    ]:
        with pytest.raises(Held, match=reason):
            mark(files)


def test_one_notebook_of_two_handed_in_as_a_pdf_is_held(small):
    masters = [*small.masters, replace(small.masters[0], name="more")]
    files = {"work.ipynb": json.dumps(small.solved).encode()}
    assert "more.ipynb was not handed in" in locate(masters, files).notes[0].words()
    with pytest.raises(Held, match=r"More\.pdf"):
        locate(masters, files | {"More.pdf": b"%PDF"})


JUNK = [None, 3, -1.5, True, "", "x", [], ["a", 1], {}, {"a": []}, "\ud800"]


def damage_at_random(notebook, rng):
    """Return whether the damage spares every answer and keeps the answers in their order."""
    cells = notebook["cells"]
    index = rng.randrange(len(cells))
    chosen = cells[index]
    is_answer = "def " in str(chosen.get("source")) and "def close" not in str(chosen["source"])
    match rng.randrange(8):
        case 0:
            del cells[index]
            return not is_answer
        case 1:
            cells.insert(rng.randrange(len(cells)), cells.pop(index))
        case 2:
            cells.insert(rng.randrange(len(cells)), json.loads(json.dumps(chosen)))
        case 3:
            chosen["cell_type"] = rng.choice(["code", "markdown", "raw"])
        case 4:
            chosen[rng.choice(["metadata", "id", "outputs", "attachments"])] = rng.choice(JUNK)
        case 5:
            key = rng.choice(["grade", "solution", "locked", "points", "grade_id", "checksum"])
            chosen["metadata"] = {"nbgrader": {"grade_id": chosen.get("id"), key: rng.choice(JUNK)}}
        case 6:
            chosen["source"] = rng.choice(["pass", "4", *JUNK])
            return False
        case 7:
            strip_metadata(notebook)
    return True


@pytest.mark.parametrize("seed", range(4))
def test_random_damage_never_raises_a_score(small, mark, seed):
    rng = random.Random(seed)
    for _ in range(40):
        wrong = {
            n: s
            for n, s in [("spread", WRONG_SPREAD), ("above", WRONG_ABOVE)]
            if rng.random() < 0.5
        }
        deserved = {
            test: 0 if test.removeprefix("test_") in wrong else p for test, p in POINTS.items()
        }
        notebook = small.notebook(**wrong)
        spared = [damage_at_random(notebook, rng) for _ in range(rng.randint(1, 4))]
        try:
            scored = mark({"work.ipynb": notebook}).notebooks["work"]
        except Held:
            assert not all(spared)
            continue
        earned = {test: verdict.score for test, verdict in scored.verdicts.items()}
        assert all(earned[test] <= deserved[test] for test in POINTS), notebook
        assert earned == deserved or not all(spared), notebook
        assert json.loads(notebook_file(scored))["cells"]
