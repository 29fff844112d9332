"""All the answers here are invented."""

import random

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from autograder.desk.audit import marks
from autograder.desk.audit.second_look import MarkedAnswer, judge_marks
from autograder.store.standing import Grade

GOOD = str.split("averaging many decorrelated trees cancels their errors so variance falls")
POOR = str.split("because it is bigger and the computer works much harder on it")


def marked(size, rng, harshness=0.0):
    answers = []
    for number in range(size):
        is_good, marker = rng.random() < 0.6, rng.choice(["ann", "ben"])
        text = " ".join(rng.sample(GOOD if is_good else POOR, 7))
        points = 0.5 + 3 * is_good + rng.choice([0, 0.5]) - harshness * (marker == "ben")
        grade = Grade("hw", "why", "written", 4, manual=points)
        answers.append(MarkedAnswer(f"s{number}", grade, text, marker))
    return answers


def test_residuals_equal_refitting_without_each_mark():
    answers = marked(12, random.Random(0))
    shares = np.array([answer.grade.manual / 4 for answer in answers])
    model = marks.MarkModel([answer.text for answer in answers], shares)
    for left_out in range(12):
        rest = np.delete(np.arange(12), left_out)
        ridge = KernelRidge(alpha=marks.NOISE, kernel="precomputed")
        ridge.fit(model.kernel[np.ix_(rest, rest)], shares[rest] - 0.5)
        expected = (ridge.predict(model.kernel[[left_out]][:, rest]) + 0.5).clip(0, 1)
        assert model.residuals[left_out] == pytest.approx(shares[left_out] - expected[0], abs=1e-5)


@pytest.mark.parametrize("size", [20, 100])
def test_even_marking_lists_nothing_and_a_slip_comes_first(size):
    answers = marked(size, random.Random(size))
    assert judge_marks([answers])[0] == []
    good = next(answer for answer in answers if answer.grade.manual > 3)
    slip = MarkedAnswer("slip", Grade("hw", "why", "written", 4, manual=0), good.text, "ann")
    outlier, *others = judge_marks([[*answers, slip]])[0]
    assert {other.answer for other in others} <= {good}  # The same words have two marks.
    assert (outlier.answer, outlier.neighbours[0].text) == (slip, good.text)


@pytest.mark.parametrize("harshness", [0.0, 0.5])
def test_the_interval_covers_how_much_harsher_a_marker_is(harshness):
    bens = [judge_marks([marked(60, random.Random(seed), harshness)])[1][1] for seed in range(20)]
    assert sum(abs(ben.difference + harshness / 4) <= ben.margin for ben in bens) >= 18
    assert sum("is harsher" in ben.words for ben in bens) == (20 if harshness else 0)
