"""What a real kernel shows for a check, and what stock nbgrader makes of it."""

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.utils import determine_grade

ANSWERS = """
import warnings
from course_utils import checks

def noisy():
    warnings.warn("deprecated")
    return 1

def wrong():
    return 4

def unstarted():
    raise NotImplementedError()
"""
TEST = """
@checks.on("{0}")
def visible():
    checks.close(checks.call({0}), 1, "Try the median.")
"""
IN_PARTS = """
%precision 0
def check(part):
    with part("Warns", 1.5):
        checks.close(checks.call(noisy), 1)
    with part("Warns", hidden=True):
        checks.close(checks.call(noisy), 1)
    with part("Fails", 0.5, hidden=True):
        checks.close(checks.call(wrong), 1)

checks.score("both", check)
"""


def test_failures_show_no_traceback_and_still_lose_their_points():
    marks = {"nbgrader": {"grade": True, "solution": False, "points": 2}}
    tests = [
        new_code_cell(TEST.format(name), metadata=marks) for name in ("noisy", "wrong", "unstarted")
    ]
    tests.append(new_code_cell(IN_PARTS, metadata=marks))
    notebook = new_notebook(cells=[new_code_cell(ANSWERS), *tests])
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute()

    noisy, wrong, unstarted, _ = notebook.cells[1:]
    assert [determine_grade(cell)[0] for cell in notebook.cells[1:]] == [2, 0, 0, 1.5]
    assert "deprecated" in "".join(output.text for output in noisy.outputs)
    shown = wrong.outputs[0].traceback
    assert (len(shown), shown[0]) == (5, "wrong is not right yet.")
    assert len(unstarted.outputs[0].traceback) == 1
