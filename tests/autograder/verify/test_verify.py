"""`course verify` on real kernels. Each start costs a second, so notebooks hold many cases."""

import base64
import io
import re
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from typer.testing import CliRunner

from autograder.base.errors import CourseError
from autograder.cli import app
from autograder.verify.record import KEY

SET_UP = (
    "import matplotlib.pyplot as plt\nimport numpy as np\n"
    "plt.rc('figure', figsize=(2, 2), dpi=40)\nprint(np.loadtxt('beside.txt'))"
)
# Each cell's code, an edit to it, and what the report must then say.
EDITS = {
    "number": ("print(round(2 / 3, 7))", "2 / 3", "2.000001 / 3", r"-0.6666667\s+\+0.666667"),
    "line": ("plt.plot([1, 2, 4])\nplt.show()", "1, 2, 4", "4, 2, 1", "line 1, y: 2 of 3 values"),
    "scatter": (
        "plt.scatter([0, 1, 2], [0, 1, 5])\nplt.show()",
        "1, 5",
        "1.001, 5",
        r"scatter 1, y: .* at \[1\]: was 1, is now 1.001",
    ),
    "bar": ("_ = plt.bar(['a', 'b'], [3, 9])", "3, 9", "4, 9", "bar 1, y: .* was 3, is now 4"),
    "image": ("plt.imshow(np.eye(3))\nplt.show()", "eye(3)", "eye(3)[::-1]", "image 1, values"),
    "html": (
        "from IPython.display import HTML\nHTML('<b>1</b>')",
        "<b>1",
        "<b>2",
        r"(?s)text/html.*<b>2",
    ),
}
STEADY = "plt.plot(np.sqrt([1, 2, 3]) + 0.0)\nplt.show()"


def verify(*arguments):
    return CliRunner().invoke(app, ["verify", *map(str, arguments)], catch_exceptions=False)


def write(path, *sources):
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)
    return path


def write_as_if_run(path, *sources):
    cells = [new_code_cell(s, execution_count=n) for n, s in enumerate(sources, start=1)]
    nbformat.write(new_notebook(cells=cells), path)
    return path


def section(report, cell):
    return "".join(re.findall(rf"(?ms)^  Cell {cell} .*?(?=^  Cell |^\S)", report))


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    path = tmp_path_factory.mktemp("verify") / "lesson [1].ipynb"
    path.with_name("beside.txt").write_text("7")
    write(path, SET_UP, *(code for code, *_ in EDITS.values()), STEADY)
    assert verify("--refresh", path).exit_code == 0
    return path


def variant(refreshed, name):
    return nbformat.read(refreshed, 4), refreshed.with_name(f"{name}.ipynb")


@pytest.fixture(scope="module")
def after_edits(refreshed):
    notebook, path = variant(refreshed, "edited")
    for cell, (_, old, new, _) in zip(notebook.cells[1:], EDITS.values(), strict=False):
        cell.source = cell.source.replace(old, new)
    notebook.cells[-1].source = STEADY.replace("0.0", "1e-12")
    notebook.cells.insert(0, new_markdown_cell("Text cells have no number."))
    nbformat.write(notebook, path)
    return verify(path)


def test_an_unchanged_notebook_passes_and_is_not_touched(refreshed, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.chdir(refreshed.parent)
    before = refreshed.read_bytes()
    result = verify(refreshed, refreshed.name)
    assert result.output == f"ok {refreshed.name} (8 cells, 5 figures)\nVerified 1 of 1 notebook.\n"
    assert result.exit_code == 0
    assert refreshed.read_bytes() == before


@pytest.mark.parametrize("kind", EDITS)
def test_each_kind_of_change_fails_and_is_explained(after_edits, kind):
    assert after_edits.exit_code == 1
    assert re.search(EDITS[kind][3], section(after_edits.output, list(EDITS).index(kind) + 2))


def test_rounding_error_in_a_figure_passes(after_edits):
    assert not section(after_edits.output, len(EDITS) + 2)


def test_a_notebook_saved_by_jupyter_keeps_a_figure_check(refreshed):
    notebook, same = variant(refreshed, "saved")
    for cell in notebook.cells:
        for output in cell.outputs:
            output.get("metadata", {}).pop(KEY, None)
    nbformat.write(notebook, same)
    notebook.cells[2].source = notebook.cells[2].source.replace("1, 2, 4", "4, 2, 1")
    nbformat.write(notebook, changed := same.with_name("saved_and_changed.ipynb"))
    report = verify(same, changed).output
    assert re.search(r"ok .*saved.ipynb.*\n  5 figures had no plotted data", report)
    assert re.search(r"FAILED .*changed.ipynb\n  Cell 3 .*looks different.*\n.*pixels diff", report)


def test_tampered_stored_figures_fail(refreshed):
    notebook, path = variant(refreshed, "tampered")
    Image.new("RGB", (9, 9)).save(blank := io.BytesIO(), "png")
    notebook.cells[2].outputs[0].data["image/png"] = base64.b64encode(blank.getvalue()).decode()
    notebook.cells[3].outputs[0].metadata[KEY]["data"] = "AAAA"
    notebook.cells[4].outputs.append(deepcopy(notebook.cells[4].outputs[0]))
    nbformat.write(notebook, path)
    report = verify(path).output
    assert "is not the picture" in section(report, 3)
    assert "damaged" in section(report, 4)
    assert "stores 2 figures but now draws 1" in section(report, 5)


@pytest.mark.parametrize("mode", [(), ("--refresh",)])
def test_cells_that_go_wrong_are_named_and_no_file_changes(tmp_path, mode):
    faults = {
        "1 / 0": "raised ZeroDivisionError",
        "import os\nos._exit(1)": "killed its kernel",
        "import warnings\nwarnings.warn('careful')": "careful",
    }
    paths = [
        write_as_if_run(tmp_path / f"{n}.ipynb", "x = 1", code) for n, code in enumerate(faults)
    ]
    before = [path.read_bytes() for path in paths]
    result = verify(tmp_path, *mode)
    assert result.exit_code == 1
    assert all(message in section(result.output, 2) for message in faults.values())
    assert [path.read_bytes() for path in paths] == before


def test_a_cell_that_will_not_end_is_stopped(tmp_path):
    path = write_as_if_run(tmp_path / "slow.ipynb", "import time\ntime.sleep(600)")
    assert "ran past 1 s" in verify(path, "--timeout", 1).output


def test_files_that_are_not_python_notebooks_fail_one_by_one(tmp_path):
    (tmp_path / "empty.ipynb").write_text("")
    (tmp_path / "list.ipynb").write_text("[]")
    (tmp_path / "binary.ipynb").write_bytes(b"\xff\xfe\0")
    in_r = new_notebook(
        metadata={"kernelspec": {"name": "ir", "display_name": "R", "language": "R"}}
    )
    nbformat.write(in_r, tmp_path / "r.ipynb")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    write(tmp_path / ".ipynb_checkpoints" / "old.ipynb", "1")
    write(tmp_path / "stripped.ipynb", "1")
    report = verify(tmp_path).output
    assert report.count("not a notebook") == 3
    assert "is in R" in report
    assert "was never run" in report
    assert "Verified 0 of 5" in report


def test_nothing_to_verify_is_an_error(tmp_path):
    with pytest.raises(CourseError, match="no notebook in"):
        verify(tmp_path)
    with pytest.raises(CourseError, match="no file or folder"):
        verify(tmp_path / "typo.ipynb")
