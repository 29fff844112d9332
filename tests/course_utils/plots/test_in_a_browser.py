"""The slider and the quiz, in the JupyterLab that students use."""

import os
import socket
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from autograder.base.materials import notebooks_folder
from tests.support.browser import browser_page, needs_browser

pytestmark = needs_browser
PATIENCE = 60_000
SLIDER = """import matplotlib.pyplot as plt
from course_utils import plots
plots.slider(lambda k=1: plt.plot([0, k])[0].axes.set_title(f"slope {k}"), k=[1, 2])"""


def first_quiz():
    lecture = nbformat.read(notebooks_folder() / "lectures" / "00_getting_started.ipynb", 4)
    return next(cell.source for cell in lecture.cells if cell.source.startswith("## Quiz"))


@pytest.fixture
def lab(tmp_path):
    """A page, and the address of a JupyterLab that serves `tmp_path`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--port-retries=0"),
        *("--IdentityProvider.token=secret", "--expose-app-in-browser"),
        *("--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    home = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    origin = f"http://127.0.0.1:{port}/"
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | home, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("is running at" in line for line in server.stderr)
            with browser_page(origin) as (page, _):
                page.set_default_timeout(PATIENCE)
                page.set_viewport_size({"width": 1100, "height": 2000})
                yield page, origin
        finally:
            server.terminate()
            server.communicate()


def run(page, command, **arguments):
    page.evaluate(
        "call => jupyterapp.commands.execute(...call).then(() => 0)", [command, arguments]
    )


def open_notebook(page, origin):
    page.goto(f"{origin}lab/tree/lesson.ipynb?token=secret&reset")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
    )


def choose(page, question, choice):
    """Click a choice, and return all that it then says."""
    details = page.locator(".quiz-question").nth(question).locator("details", has_text=choice)
    details.locator("summary").click()
    return details.inner_text()


def test_the_quiz_marks_itself_and_the_slider_outlives_its_kernel(lab, tmp_path):
    page, origin = lab
    cells = [new_code_cell(SLIDER), new_markdown_cell(first_quiz())]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = new_notebook(cells=[*cells, new_code_cell("plots.quiz_score()")], metadata=kernel)
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    picture, note = page.locator(".jp-RenderedImage img"), page.locator(".slider-note")

    open_notebook(page, origin)
    assert "No. A classifier predicts a category" in choose(page, 1, "A. A classifier")
    choose(page, 1, "A. A classifier")  # Close it again.

    run(page, "notebook:run-all-cells")
    first = picture.get_attribute("src")
    page.locator(".noUi-handle").press("ArrowRight")
    expect(picture).not_to_have_attribute("src", first, timeout=PATIENCE)
    expect(note).to_be_hidden()
    moved = picture.get_attribute("src")

    run(page, "docmanager:save")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    open_notebook(page, origin)
    expect(note).to_be_visible(timeout=PATIENCE)
    expect(picture).to_be_visible()
    assert picture.get_attribute("src") == moved
    page.get_by_text("Error displaying widget").wait_for(state="attached")
    expect(page.get_by_text("Error displaying widget")).to_be_hidden()

    choose(page, 1, "A. A classifier")
    assert "Right." in choose(page, 1, "C. A regressor")
    choose(page, 2, "A. That it got")
    expect(page.locator(".quiz-score")).to_have_text(
        "Right first time: 1 of 2. 2 to go.", timeout=PATIENCE
    )
