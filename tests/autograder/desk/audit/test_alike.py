"""All the answers here are invented."""

import random

import pytest

from autograder.desk.audit.alike import MODEL, Comparison, Text
from benchmarks.audit.classes import renamed, reworded

WORDS = [f"{a}{b}{c}" for a in "bdfgklmn" for b in "aeiou" for c in ("ra", "to", "pi", "su", "ve")]
PROMPT = "Say in your own words why a forest of deep trees has less variance than any one of them."
USUAL = (
    "def mean(xs):\n    total = 0\n    for x in xs:\n        total += x\n    return total / len(xs)"
)
ODD = USUAL.replace("len(xs)", "max(len(set(xs)) - 1, 0.0371) if xs[0] != -17 else abs(total) ** 3")
COMMENT = "\n# my cousin swears that this only works on Tuesdays after a restart"


def essay(rng, sentences=3):
    return " ".join(" ".join(rng.choices(WORDS, k=15)) + "." for _ in range(sentences))


def honest_class(size, rng):
    return {
        f"s{number}": {
            "mean": Text(renamed(USUAL, rng), True),
            "why": Text(f"{PROMPT} {essay(rng)}", False),
        }
        for number in range(size)
    }


def groups(works, model=None):
    found = Comparison(works, model or {}, [Text(PROMPT, False)]).likenesses
    return [(sorted(each.students), each.cells[0], each.has_model) for each in found]


@pytest.mark.parametrize("size", [0, 1, 2, 3, 20, 100])
def test_the_usual_solution_and_the_prompt_are_no_evidence(size):
    model = {"mean": Text(USUAL, True), "why": Text(essay(random.Random(9)), False)}
    assert groups(honest_class(size, random.Random(size)), model) == []


@pytest.mark.parametrize("size", [4, 20, 100])
@pytest.mark.parametrize("shared", ["essay", "sentence", "mistake", "comment"])
def test_one_odd_thing_in_common_is_found_through_a_disguise(size, shared):
    rng = random.Random(size)
    works, copied = honest_class(size, rng), essay(rng, 3 if shared == "essay" else 1)
    for student in ("s1", "s2"):
        texts = {
            "essay": ("why", reworded(copied, rng) if student == "s2" else copied),
            "sentence": ("why", f"{essay(rng, 1)} {copied}"),
            "mistake": ("mean", renamed(ODD, rng)),
            "comment": ("mean", renamed(USUAL, rng) + COMMENT),
        }
        cell, source = texts[shared]
        works[student][cell] = Text(source, cell == "mean")
    assert groups(works) == [(["s1", "s2"], cell, False)]


def test_many_copies_of_the_model_answer_are_one_group():
    rng = random.Random(0)
    works, model = honest_class(20, rng), essay(rng)
    copiers = sorted(works)[:12]
    for student in copiers:
        works[student]["why"] = Text(reworded(model, rng), False)
    assert groups(works, {"why": Text(model, False)}) == [(copiers, "why", True)]


def test_common_answers_chosen_alike_in_every_cell_are_found():
    rng = random.Random(0)
    ways = {
        f"q{n}": [f"x = np.{rng.choice(WORDS)}(a * b)\nx += a.T @ b" for _ in range(4)]
        for n in range(10)
    }
    works = {
        f"s{number}": {cell: Text(renamed(rng.choice(ways[cell]), rng), True) for cell in ways}
        for number in range(40)
    }
    assert groups(works) == []
    works["s2"] = {cell: Text(renamed(t.source, rng), True) for cell, t in works["s1"].items()}
    assert [students for students, *_ in groups(works)] == [["s1", "s2"]]


def test_only_what_tells_is_marked():
    works = honest_class(20, random.Random(0))
    works["s1"]["mean"] = Text(USUAL + COMMENT, True)
    comparison = Comparison(works, {"mean": Text(COMMENT, True)}, [])
    spans = comparison.shared_spans("s1", "mean", MODEL)
    assert [(USUAL + COMMENT)[start:end] for start, end in spans] == [COMMENT.strip("\n# ")]
