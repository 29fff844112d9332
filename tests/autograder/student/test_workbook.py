import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.base import materials
from autograder.base.files import replace_folder
from autograder.student.workbook import copy_notebooks, newer_version


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Update a course to these one-cell notebooks, and return each copy's last line."""
    monkeypatch.setattr(materials, "notebooks_folder", lambda: tmp_path / "course")

    def published(**sources):
        books = {f"{n}.ipynb": new_notebook(cells=[new_code_cell(s)]) for n, s in sources.items()}
        replace_folder(tmp_path / "course", {n: json.dumps(b).encode() for n, b in books.items()})
        copy_notebooks(tmp_path / "mine")
        paths = (tmp_path / "mine").glob("*.ipynb")
        return {path.stem: nbformat.read(path, 4).cells[-1].source for path in paths}

    return published


def use(path, typing=None):
    """Run and save a notebook as JupyterLab does, which leaves an empty cell at the end."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.11.7"}
    notebook.cells[-1].update(outputs=[new_output("stream", text="ran")], execution_count=1)
    notebook.cells.append(new_code_cell(typing or ""))
    nbformat.write(notebook, path)


def test_an_update_replaces_what_was_only_run_and_never_work(publish, tmp_path):
    mine = tmp_path / "mine"
    publish(read="1", worked="1")
    use(mine / "read.ipynb")
    use(mine / "worked.ipynb", "mine")
    assert publish(read="2", worked="1") == {"read": "2", "worked": "mine"}
    assert publish(worked="2") == {"worked": "mine", "worked-v2": "2"}
    assert publish(worked="3") == {"worked": "mine", "worked-v2": "3"}
    use(mine / "worked-v2.ipynb", "more")
    assert publish(worked="4") == {"worked": "mine", "worked-v2": "more", "worked-v3": "4"}


def test_a_newer_version_says_which_to_use(publish, tmp_path):
    old, new = tmp_path / "mine/iris.ipynb", tmp_path / "mine/iris-v2.ipynb"
    publish(iris="1")
    use(old, "mine")
    publish(iris="2")
    notebook = nbformat.read(new, 4)
    nbformat.validate(notebook)
    assert "Use this version" in notebook.cells[0].source
    assert (newer_version(old), newer_version(new)) == (new, None)


def test_a_lecture_that_is_gone_stays_only_if_it_holds_work(publish, tmp_path):
    publish(read="1", worked="1", damaged="1")
    use(tmp_path / "mine/read.ipynb")
    use(tmp_path / "mine/worked.ipynb", "mine")
    (tmp_path / "mine/damaged.ipynb").write_text("{ cut short")
    (tmp_path / "mine/own.ipynb").write_text(json.dumps(new_notebook()))
    for name in ("read", "worked", "damaged"):
        (tmp_path / f"course/{name}.ipynb").replace(tmp_path / "course/split.ipynb")
    copy_notebooks(tmp_path / "mine")
    left = {path.stem for path in (tmp_path / "mine").glob("*.ipynb")}
    assert left == {"split", "worked", "damaged", "own"}
