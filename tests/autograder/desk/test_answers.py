import pytest

from autograder.desk import similarity
from autograder.desk.answers import load_answers, read_answer
from autograder.desk.dealing import Dealer, Hand
from autograder.desk.questions import load_questions
from autograder.store import claims
from autograder.store.source import load_masters
from autograder.store.standings import load_standings
from tests.support.desk import CODE, ESSAY, TASK, TEST


def sources(cells):
    return [cell["source"].strip() for cell in cells]


def dealer_of(work, key):
    course = work.course
    return Dealer(course, "hw", load_questions(course, "hw")[key], load_standings(course, "hw"))


def test_each_kind_of_question_has_its_model_and_a_rubric_that_students_lack(work):
    found = load_questions(work.course, "hw")
    assert sources(found[ESSAY].prompt) == ["## Why\nWhy is the spread fragile?"]
    assert [(*sources(found[k].model), found[k].rubric[0].text) for k in (ESSAY, CODE, TASK)] == [
        ("Extremes decide it.", "Names outliers."),
        ("print(1)", "Is short."),
        ("Any output will do.", "Prints nothing."),
    ]
    (master,) = load_masters(work.course, "hw")
    assert not any("Rubric" in cell.released for cell in master.cells)


def test_an_answer_comes_with_the_outputs_or_the_code_that_it_is_about(work):
    found = load_questions(work.course, "hw")
    essay, task, test = (
        read_answer(work.course, "hw", found[k], "bo")[1] for k in (ESSAY, TASK, TEST)
    )
    assert [cell["outputs"][0]["text"] for cell in essay.outputs] == ["The spread is 90\n"]
    assert sources(task.own) == ["print('More from bo')"]
    assert sources(test.own) == ["def spread(values):\n    return max(values)"]


@pytest.mark.parametrize(
    ("key", "piles"),
    [
        (ESSAY, ["ed flo"]),
        (CODE, ["ada bo cy di ed flo"]),
        (TASK, []),
        (TEST, ["ada cy ed flo", "bo di"]),
    ],
)
def test_identical_answers_and_alike_failures_make_one_pile(work, key, piles):
    course, alike = work.course, {}
    question = load_questions(course, "hw")[key]
    for answer in load_answers(course, "hw", question, load_standings(course, "hw")):
        alike.setdefault(answer.identity, []).append(answer.student)
    assert [" ".join(students) for students in alike.values() if len(students) > 1] == piles


def test_similar_answers_are_neighbours(work):
    order = dealer_of(work, ESSAY).order
    assert {frozenset(order[n : n + 2]) for n in (0, 2, 4)} == set(
        map(frozenset, [("ada", "cy"), ("bo", "di"), ("ed", "flo")])
    )


@pytest.mark.parametrize("texts", [[], [""], ["", " "], ["a", "a", "b", "字", ""]])
def test_any_class_can_be_ordered(texts, monkeypatch):
    monkeypatch.setattr(similarity, "MAX_ORDERED", 2)
    assert sorted(similarity.alike_together(texts)) == list(range(len(texts)))


def test_two_desks_never_hand_out_one_answer_until_its_tab_falls_silent(work, monkeypatch):
    desks = [dealer_of(work, ESSAY), dealer_of(work, ESSAY)]
    piles = [desks[tab % 2].deal("ana", Hand(str(tab)))[0] for tab in range(6)]
    assert piles.pop() is None
    dealt = [answer.student for pile in piles for answer in pile.answers]
    assert sorted(dealt) == sorted(desks[0].answers)
    monkeypatch.setattr(claims, "LIFETIME_SECONDS", -1)
    desks[0].fetch("ana", Hand("0"), dealt[0], [])
    assert dealt[0] in [a.student for a in desks[1].deal("ben", Hand("new"))[0].answers]
