import nbformat
from mistune import html

from autograder.feedback.page import PageMaker
from autograder.notes import Verdict
from tests.support.graded_course import HIDDEN_TEST, MARK_SCHEME, VISIBLE_TEST, visible_text
from tests.support.marked_class import results_of


def test_feedback_as_a_notebook_is_valid_and_holds_nothing_hidden(graded):
    graded.hand_in("ada", score=0, name="<b>*Ada*</b>")
    graded.record("ada", verdicts={"p1/test_mean": Verdict(0, "Divide $x_1$ by <n>.")})
    graded.mark("ada", "essay", 2, "Say **why**.")
    content = PageMaker(graded.course, "ps1", "p1").as_notebook(results_of(graded)["ada"]).decode()
    notebook = nbformat.reads(content, 4)
    nbformat.validate(notebook)
    assert VISIBLE_TEST in content
    assert HIDDEN_TEST not in content and MARK_SCHEME not in content and "grade_id" not in content
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    text = visible_text(html("\n\n".join(prose)))
    assert "for <b>*Ada*</b> 3 / 10 points so far" in text
    assert "Failed: 0 / 4 Divide $x_1$ by <n>." in text
    assert "Part marks: 2 / 3 Say why." in text
