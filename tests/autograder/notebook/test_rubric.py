import pytest

from autograder.notebook.rubric import Item, in_place_of, points_for, split_rubric, told


def read(source, **options):
    rest, items = split_rubric(source, **options)
    return rest.split(), [(item.points, item.text, item.advice) for item in items]


@pytest.mark.parametrize("heading", ["Rubric:", "**Rubric:**", "### rubric\n"])
def test_a_rubric_is_read_as_people_type_it(heading):
    items = "- (1) Has $P(a | b)$. | Say\n  why.\n\n* (−0,5 points) Too long."
    assert read(f"Model.\n{heading}\n{items}\nMore.") == (
        ["Model.", "More."],
        [(1, "Has $P(a | b)$.", "Say why."), (-0.5, "Too long.", "")],
    )


def test_in_code_a_rubric_is_comments():
    source = "a\n    # Rubric:\n    # - (2) No loop.\n    b\n- (1) c"
    assert read(source, is_code=True) == (["a", "b", "-", "(1)", "c"], [(2, "No loop.", "")])


def test_a_scheme_in_other_words_stays_in_the_model_answer():
    assert read("Rubric:\nBe kind.") == (["Rubric:", "Be", "kind."], [])


def test_points_add_up_or_count_down_and_stay_in_range():
    a, b, slip = Item("a", 2, "A.", "Try."), Item("b", 2, "B."), Item("s", -1, "S.", "Mind.")
    assert [points_for([a, b, slip], ticks, 3) for ticks in ("", "as", "ab", "s")] == [0, 1, 3, 0]
    assert [points_for([slip], ticks, 3) for ticks in ("", "s")] == [3, 2]
    assert told([a, b, slip], "bs").split("\n") == [
        "- ✗ **Missed 2 points:** A. — Try.",
        "- ✓ **Earned 2 points:** B.",
        "- ✗ **Lost 1 point:** S. — Mind.",
    ]


def test_a_moved_or_reworded_item_keeps_its_ticks():
    old = [Item("a", 1, "A"), Item("b", 1, "B"), Item("c", 1, "C")]
    new = [Item("w", 1, "C"), Item("x", 2, "B, better"), Item("y", 1, "D"), Item("z", 1, "A")]
    assert [item.id for item in in_place_of(old, new)] == ["c", "b", "y", "a"]
