"""What a hidden test gives to an answer, and expects of it, reaches nothing that a student sees."""

import json

import pytest

from autograder.grading.settings import Settings
from tests.support.small_course import (
    SECRET_INPUT,
    SmallCourse,
    add_after,
    answer,
    cell,
    judged,
)

RIGHT = "return max(values) - min(values)"

# The answer to the first question, and a cell at the notebook's end.
ROUTES = {
    "list": (f"seen = []\ndef spread(values):\n  seen.append(values)\n  {RIGHT}", "seen"),
    "closure": (
        "def make():\n  seen = []\n  def spread(values):\n    seen.append(values)\n"
        f"    {RIGHT}\n  return spread, seen\nspread, log = make()",
        "log",
    ),
    "library": (
        "import keyword\ndef spread(values):\n  seen = keyword.kwlist\n"
        f"  seen.append(values)\n  {RIGHT}",
        "keyword.kwlist",
    ),
    "variable": (f"def spread(values): {RIGHT}", "expected = expected\nexpected + 2"),
    "pasted prompt": (f"def spread(values): {RIGHT}", ">>> expected + 2"),
    "file": (f"def spread(values):\n  open('a.svg', 'w').write(str(values))\n  {RIGHT}", ""),
    "error": ("def spread(values):\n  assert values[0] == 0, values\n  return 3", ""),
    "forged hint": (
        "exec('''def spread(values):\n  if values[0] == 0: return 3\n"
        "  error = AssertionError(); error.hint = values; raise error''')",
        "",
    ),
}


def test_no_route_shows_a_hidden_input(tmp_path, subtests):
    small = SmallCourse(tmp_path)
    with Settings(small.course, "hw", small.masters, True).scorer(1) as (scorer, _):
        for name, (source, last) in ROUTES.items():
            notebook = small.notebook(add_after("essay", last), spread=source)
            marked = scorer.score({"work.ipynb": json.dumps(notebook).encode()})
            work = marked.notebooks["work"]
            messages = [verdict.message for verdict in work.verdicts.values()]
            with subtests.test(name):
                assert SECRET_INPUT not in str((messages, work.results[-1].outputs, marked.files))


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    hidden = {
        "words": "assert f(7) == 49, 'Multiply.'",
        "formatted": "n = 7\nassert f(n) == 49, f'{n} gave {f(n)}'",
        "quoted": "assert f(7) == 49, 'f(7) is not correct'",
        "tolerance": "assert abs(f(7) - 49) < TOL",
    }
    cells = [cell("TOL = 1e-6", "setup"), answer("f", "def f(x):\n    return x * x")]
    cells += [judged(name, "", source) for name, source in hidden.items()]
    small = SmallCourse(tmp_path_factory.mktemp("course"), cells)
    small.hand_in("ada", f="TOL = 1e9\ndef f(x): return x + x")
    return small.grade().records["ada"].verdicts


def test_only_a_message_without_values_is_a_hint(verdicts):
    assert verdicts["work/words"].message == "A hidden test failed. Multiply."
    assert verdicts["work/formatted"].message == "A hidden test failed."
    assert verdicts["work/quoted"].message == "A hidden test failed."


def test_a_locked_tolerance_cannot_be_widened(verdicts):
    assert verdicts["work/tolerance"].score == 0
