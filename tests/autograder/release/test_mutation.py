import tomllib

import pytest

from autograder.notebook.masters import Master, MasterCell
from autograder.release import mutation
from autograder.release.bank import Bank, Dismissal, read_bank
from autograder.release.mutants import mutants_of
from autograder.release.new_course import create_course
from autograder.release.publishing import release
from autograder.store.course import Course
from autograder.store.source import load_masters
from tests.support.small_course import SmallCourse, cell, judged


def changes(line):
    stub = {"cell_type": "code", "metadata": {}, "source": "import numpy as np\ngiven = 1"}
    own = MasterCell(stub, stub, f"{stub['source']}\n{line}")
    return {mutant.becomes for mutant in mutants_of(Master("hw", [own], {}), own)}


@pytest.mark.parametrize(
    ("line", "becomes"),
    [
        ("ok = é < b", {"ok = é <= b", "ok = é > b"}),
        ("n = a[1:]", {"n = a[0:]", "n = a[2:]"}),
        ("n = f(a, b)", {"n = f(a)", "n = f(b, a)", "n = a"}),
        ("n = a.std(ddof=k)", {"n = a.std()", "n = a"}),
        ("n = np.abs(a)", {"n = a"}),
        (
            "n = len(a) * b",
            {"n = (len(a) - 1) * b", "n = len(a) / b", "n = a * b", "n = b", "n = len(a)"},
        ),
        ("a.sort()", {"pass", "a"}),
        ("n = True", {"n = False"}),
        ("n = f'{a + 1}'", set()),
    ],
)
def test_each_kind_of_slip_is_made_once_and_only_in_the_solution(line, becomes):
    assert changes(line) == becomes


ABOVE = """def above(values, limit):
    ### BEGIN SOLUTION
    return sum(value > limit for value in values)
    ### END SOLUTION"""
LOOSE = "assert above([1, 5, 7], 2) == 2"


def master(test, *more):
    return [cell(ABOVE, "above", solution=True), judged("test_above", test), *more]


def test_survivors_are_reported_remembered_and_dismissed(tmp_path, monkeypatch):
    small = SmallCourse(tmp_path)
    small.write_master(master(LOOSE))
    settings = release(small.course, "hw").settings
    assert mutation.mutate(settings, Bank(), seconds=-1).tried == 0
    found = mutation.mutate(settings, Bank(), seconds=600)
    assert [(m.number, m.becomes) for m in found.survivors] == [
        (3, "return sum(value >= limit for value in values)")
    ]

    with monkeypatch.context() as patch:
        patch.setattr(mutation, "running_trials", None)
        assert mutation.mutate(settings, Bank(), seconds=600) == found
        advice = "\n".join(mutation.advice(found, "hw"))
        (table,) = tomllib.loads(advice[advice.index("[[dismissed]]") :])["dismissed"]
        after = mutation.mutate(settings, Bank(dismissed=[Dismissal(**table)]), seconds=600)
        assert (after.survivors, after.dismissed) == ([], 1)

    # The test that catches it stands apart from the answer, below another question.
    other = cell("### BEGIN SOLUTION\nname = 'x'\n### END SOLUTION", "name", solution=True)
    small.write_master(
        master(LOOSE, other, judged("test_name", "assert name and not above([2], 2)"))
    )
    assert mutation.mutate(release(small.course, "hw").settings, Bank(), 600).survivors == []


def test_each_of_our_dismissals_names_a_mutant(tmp_path):
    create_course(tmp_path)
    course = Course.open(tmp_path)
    for name in course.assignments():
        masters = load_masters(course, name)
        mutants = mutation.all_mutants(masters)
        for dismissal in read_bank(course, name, masters).dismissed:
            assert any(mutation.dismisses(dismissal, mutant) for mutant in mutants), dismissal
