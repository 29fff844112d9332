import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.verify import lint


def problems(*cells):
    notebook = new_notebook(cells=list(cells))
    return [str(p) for p in (*lint.source_problems(notebook), *lint.output_problems(notebook))]


def cell(source="x = 1", count=1, **fields):
    return new_code_cell(source, execution_count=count, **fields)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (cell(count=None), "never run"),
        (cell(count=7), "out of order, as [7]"),
        (cell("# NBVAL_SKIP\nx"), "NBVAL_SKIP"),
        (cell("x\n  ##NBVAL_IGNORE_OUTPUT "), "NBVAL_IGNORE_OUTPUT"),
        (cell("# PYTEST_VALIDATE_IGNORE_OUTPUT"), "PYTEST_VALIDATE"),
        (cell(metadata={"tags": ["nbval-skip"]}), "nbval-skip"),
        (cell(metadata={"tags": ["raises-exception"]}), "raises-exception"),
        (cell(metadata={"tags": ["skip-execution"]}), "skip-execution"),
        (cell("plot(x);  # quiet\n"), "ends in `;`"),
        (cell(outputs=[new_output("stream", name="stderr", text="Beware")]), "Beware"),
        (cell(outputs=[new_output("error", ename="Oops", evalue="", traceback=[])]), "Oops"),
    ],
)
def test_each_fault_is_named(faulty, message):
    (problem,) = problems(faulty)
    assert problem.startswith("Cell 1")
    assert message in problem


def test_look_alikes_pass():
    assert not problems(
        cell("x = 1  # first;"),
        cell("", count=None),
        cell("# NBVAL_CHECK_OUTPUT\nprint('NBVAL_SKIP;')", 2, metadata={"tags": ["hide-input"]}),
        cell("%%javascript\nrun();", 3),
        cell("!echo it's (", 4),
    )
