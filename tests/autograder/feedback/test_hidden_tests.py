import html
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbgrader.converters import GenerateFeedback

from autograder.feedback import WithholdHiddenTests, write_feedback
from autograder.grading import Options, grade
from tests.support.graded_course import (
    HIDDEN_TEST,
    MARK_SCHEME,
    VISIBLE_TEST,
    GradedCourse,
    master,
    printing,
    showing,
    visible_text,
)

STOCK_FEEDBACK = """
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "autograder.feedback.WithholdHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
"""


def leak_everywhere(notebook):
    coloured = "\x1b[32m".join(HIDDEN_TEST.partition("mean"))
    notebook.cells[1].outputs = [new_output("stream", text="honest output")]
    notebook.cells[2].outputs = [
        new_output("stream", text="called with 7001"),
        new_output("error", ename="AssertionError", evalue="", traceback=[coloured]),
    ]
    notebook.cells[3].outputs = [new_output("stream", text="from the open test")]
    notebook.cells += [
        printing(repr([VISIBLE_TEST + "\n" + HIDDEN_TEST])),
        printing(coloured),
        showing({"text/html": f"<b>{html.escape(HIDDEN_TEST)}</b><script>1</script>"}),
    ]


def assert_only_the_visible_is_shown(graded):
    text = visible_text(graded.page("ada").read_text(encoding="utf-8"))
    for shown in (VISIBLE_TEST, "Draw it.", "honest output", "from the open test"):
        assert shown in text
    assert "7001" not in text
    assert MARK_SCHEME not in text


@pytest.mark.parametrize("has_release", [True, False])
def test_work_graded_by_stock_nbgrader_does_not_leak(graded, has_release):
    graded.hand_in("ada", edit=leak_everywhere)
    if not has_release:
        shutil.rmtree(graded.course.root / "release")
    write_feedback(graded.course, "ps1")
    assert_only_the_visible_is_shown(graded)


def test_stock_feedback_leaks_until_it_is_given_the_preprocessor(graded):
    graded.hand_in("ada", edit=leak_everywhere)
    graded.run_stock(GenerateFeedback)
    assert HIDDEN_TEST in visible_text(graded.page("ada").read_text(encoding="utf-8"))
    shutil.rmtree(graded.course.root / "feedback")
    with (graded.course.root / "nbgrader_config.py").open("a") as config:
        config.write(STOCK_FEEDBACK)
    graded.run_stock(GenerateFeedback)
    assert_only_the_visible_is_shown(graded)


def test_work_graded_by_us_shows_the_verdict_but_not_what_hidden_tests_printed(graded):
    def answer(notebook):
        notebook.cells[1].source = (
            "from IPython.display import HTML, display\n"
            "display(HTML('<b>mine</b><img src=x onerror=alert(1)>'))\n"
            "def mean(xs):\n    print(xs)\n    return 2"
        )

    graded.hand_in("ada", edit=answer)
    grade(graded.course, "ps1", Options(jobs=1, sandbox=False))
    stored = nbformat.read(graded.course.folder("autograded", "ps1", "ada") / "p1.ipynb", 4)
    assert stored.cells[1].outputs[0].data["text/html"] == "<b>mine</b><img>"
    write_feedback(graded.course, "ps1")
    text = visible_text(graded.page("ada").read_text(encoding="utf-8"))
    assert "test_mean ✗ Failed 0 / 4 A hidden test failed." in text
    assert "7001" not in text


@pytest.mark.parametrize("forgotten", ["release", "configuration"])
def test_other_delimiters_are_obeyed(tmp_path, forgotten):
    config = (
        "c.ClearHiddenTests.begin_test_delimeter = 'GEHEIM'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'OFFEN'"
    )
    graded = GradedCourse.create(
        tmp_path, config=config, notebooks={"p1": master("GEHEIM", "OFFEN")}
    )
    graded.hand_in("ada", edit=leak_everywhere)
    if forgotten == "release":
        shutil.rmtree(tmp_path / "release")
    else:
        graded.course.config.clear()
    write_feedback(graded.course, "ps1")
    assert_only_the_visible_is_shown(graded)


@pytest.mark.parametrize(
    ("lines", "visible"),
    [
        ("a BEGIN x END b BEGIN y END c", "a b c"),
        ("a BEGIN x", "a"),
        ("a BEGIN x BEGIN y END z END b", "a b"),
        ("a END b", "a b"),
    ],
)
def test_regions_that_are_repeated_unclosed_or_nested(lines, visible):
    source = "\n".join(f"# {w} HIDDEN TESTS" if w.isupper() else w for w in lines.split())
    notebook = WithholdHiddenTests().withhold(new_notebook(cells=[new_code_cell(source)]), {})
    assert notebook.cells[0].source.split() == visible.split()
