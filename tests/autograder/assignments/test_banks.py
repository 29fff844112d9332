"""Each question's tests, alone, against the answers in its bank."""

import os

import pytest

from tests.support.masters import QUESTIONS, RANDOM_QUESTIONS, assignment

HARD_CODED = "hard-codes the visible case"
STREAMS = int(os.environ.get("COURSE_TEST_STREAMS", "2"))


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_right_answers_pass_with_every_other_part_unanswered(name, question, capsys):
    master = assignment(name)
    sources = master.right_answers(question)
    assert len(sources) >= 2
    for source in sources:
        assert master.first_failure(question, master.with_answer(source)) is None
        assert capsys.readouterr() == (f"{question}: the visible checks pass.\n", "")


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_wrong_answers_fail_and_only_a_hidden_test_stops_the_hard_coded_one(name, question):
    master = assignment(name)
    failures = {
        answer["why"]: master.first_failure(question, master.with_answer(answer["source"]))
        for answer in master.banked(question, "wrong")
    }
    assert len(failures) >= 3
    assert [why for why, failure in failures.items() if failure is None] == []
    assert failures[HARD_CODED][0] == "hidden"


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_an_unstarted_answer_gets_one_calm_line(name, question):
    master = assignment(name)
    part, error = master.first_failure(question, master.with_answer(master.stub(question)))
    assert part == "visible"
    assert [line[:15] for line in error._render_traceback_()] == ["Not started yet"]


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_a_test_leaves_only_its_own_functions_behind(name, question):
    master = assignment(name)
    namespace = master.with_answer(master.code[question])
    before = dict(namespace)
    master.first_failure(question, namespace)
    changed = [key for key in namespace if key not in before or namespace[key] is not before[key]]
    assert [key for key in changed if not key.startswith(("check_", "visible_", "hidden_"))] == []


@pytest.mark.parametrize(("name", "question"), RANDOM_QUESTIONS)
def test_right_answers_pass_on_other_random_streams(name, question):
    """Set COURSE_TEST_STREAMS=200 for the full count."""
    master = assignment(name)
    for source in master.right_answers(question):
        for stream in range(1, STREAMS + 1):
            assert master.failure_on_another_stream(question, source, stream) is None, stream
