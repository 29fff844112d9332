"""Each question's tests, alone, against the answers in its bank."""

import os
import re

import pytest

from tests.support.failing import failure
from tests.support.masters import QUESTIONS, RANDOM_QUESTIONS, assignment

HARD_CODED = "hard-codes the visible case"
STREAMS = int(os.environ.get("COURSE_TEST_STREAMS", "1"))


def lost(score):
    return [str(part.failure) for part in score.parts if part.failure]


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_right_answers_earn_everything_with_every_other_part_unanswered(name, question):
    master = assignment(name)
    sources = master.right_answers(question)
    assert len(sources) >= 2
    for source in sources:
        score = master.score(question, master.with_answers(source))
        assert (lost(score), score) == ([], master.points[question])


@pytest.mark.filterwarnings("ignore")  # Wrong answers divide by zero, and worse.
@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_wrong_answers_lose_points_and_the_hard_coded_one_loses_all(name, question):
    master = assignment(name)
    scores = {
        answer["why"]: master.score(question, master.with_answers(answer["source"]))
        for answer in master.banked(question, "wrong")
    }
    assert len(scores) >= 3
    assert [why for why, score in scores.items() if score == master.points[question]] == []
    assert scores[HARD_CODED] == 0


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_a_students_copy_says_one_calm_line_before_and_after_the_work(name, question, capsys):
    master = assignment(name)
    namespace = master.with_answers(master.stub(question))
    error = failure(master.score, question, namespace, as_released=True)
    assert [line[:15] for line in error._render_traceback_()] == ["Not started yet"]

    exec(master.code[question], namespace)
    before = dict(namespace)
    capsys.readouterr()
    assert master.score(question, namespace, as_released=True) is None
    assert capsys.readouterr() == (f"{question}: the visible checks pass.\n", "")
    changed = [key for key in namespace if key not in before or namespace[key] is not before[key]]
    assert changed == [f"check_{question}"]


def calls_of_earlier_answers():
    for name, question in QUESTIONS:
        master = assignment(name)
        for earlier in master.questions[: master.questions.index(question)]:
            for answer in master.banked(question, "right"):
                if re.search(rf"\b{earlier}\(", answer["source"]):
                    yield pytest.param(master, question, answer["source"], earlier, id=question)


@pytest.mark.parametrize(("master", "question", "source", "earlier"), [*calls_of_earlier_answers()])
def test_a_slip_costs_nothing_in_the_answers_that_call_it(master, question, source, earlier):
    for wrong in master.banked(earlier, "wrong"):
        namespace = master.with_answers(wrong["source"], source)
        own = namespace[earlier]
        assert master.score(question, namespace) == master.points[question], wrong["why"]
        assert namespace[earlier] is own


@pytest.mark.parametrize(("name", "question"), RANDOM_QUESTIONS)
def test_right_answers_pass_on_other_random_streams(name, question):
    """Set COURSE_TEST_STREAMS=200 for the full count."""
    master = assignment(name)
    for source in master.right_answers(question):
        for stream in range(1, STREAMS + 1):
            assert lost(master.score_on_another_stream(question, source, stream)) == [], stream
