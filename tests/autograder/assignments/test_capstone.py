"""What is particular to the open study."""

import io
import re
import zipfile

import numpy as np
import pytest

from autograder.base.materials import notebooks_folder
from autograder.release.handout import pack
from course_utils.datasets import load_ames
from tests.support.failing import failure
from tests.support.masters import assignment

CAPSTONE = assignment("capstone")
PRICES = re.search(r'prices = """(.+?)"""', CAPSTONE.code["test_price_model"], re.DOTALL)[1].split()


class OffBy:
    """A model whose held-back MAE is known."""

    def __init__(self, dollars):
        self.dollars = dollars

    def predict(self, X):
        return np.array(PRICES, float) + self.dollars


@pytest.mark.parametrize(
    ("real", "stated", "points"),
    [
        (15_900, 15_000, 9),
        (16_100, 18_000, 7),
        (17_900, 15_000, 5),
        (18_100, 22_000, 3),
        (21_900, 16_000, 2),
        (22_100, 22_100, 0),
    ],
)
def test_the_tiers_are_those_that_the_question_states(real, stated, points):
    namespace = CAPSTONE.with_answers() | {"price_model": OffBy(real), "stated_error": stated}
    assert CAPSTONE.score("price_model", namespace) == points


@pytest.mark.parametrize("question", CAPSTONE.questions)
def test_no_answer_and_the_questions_own_example_earn_nothing(question, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert str(failure(CAPSTONE.score, question, CAPSTONE.with_answers())).startswith("Not started")
    hard_coded = CAPSTONE.banked(question, "wrong")[0]["source"]
    assert CAPSTONE.score(question, CAPSTONE.with_answers(hard_coded)) == 0


def test_each_banked_answer_loses_points_only_if_it_is_wrong(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with_model = CAPSTONE.with_answers(CAPSTONE.code["price_model"])
    for answer in CAPSTONE.bank["answer"]:
        exec(answer["source"], namespace := dict(with_model))
        is_full = CAPSTONE.score(answer["cell"], namespace) == CAPSTONE.points[answer["cell"]]
        assert is_full == (answer["verdict"] == "right"), answer["why"]


def test_the_held_back_prices_reach_no_student():
    train, held_back = load_ames()
    assert len(PRICES) == len(held_back) and "Sale_Price" not in held_back
    copy = (notebooks_folder() / "exercises/capstone/capstone.ipynb").read_bytes()
    # Round prices recur among the training rows and elsewhere, so look for the odd ones.
    odd = {price for price in PRICES if int(price) % 10 and int(price) not in set(train.Sale_Price)}
    assert len(odd) > 20
    zipped = pack("capstone", {"capstone.ipynb": copy}, with_lectures=False)
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        for text in texts_in(archive):
            assert len(odd & set(re.findall(r"(?<![\d.])\d{5,6}(?!\d)", text))) < 3


def texts_in(archive):
    for name in archive.namelist():
        if name.endswith(".whl"):
            yield from texts_in(zipfile.ZipFile(io.BytesIO(archive.read(name))))
        else:
            yield archive.read(name).decode(errors="replace")
