"""`course lab` and the last cell, in a real JupyterLab."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from autograder.base import materials
from autograder.base.files import write_files
from tests.support.browser import browser_page, needs_browser
from tests.support.small_course import SPREAD, SmallCourse, cell, questions

LAST_CELL = "from autograder.student import check_progress\n\ncheck_progress()"
PATIENCE = 120


@pytest.fixture
def lab(tmp_path):
    """Yield the address and the process of a JupyterLab whose folder has `work.ipynb`."""
    blank = SmallCourse(tmp_path / "course", [*questions()[:4], cell(LAST_CELL)]).blank
    names = ("work.ipynb", f"{materials.ORIGINALS}/work.ipynb")
    write_files(tmp_path / "mine", dict.fromkeys(names, json.dumps(blank).encode()))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=t"]
    homes = ("XDG_CONFIG_HOME", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    server = psutil.Popen(
        [sys.executable, "-m", "autograder", "lab", *options],
        cwd=tmp_path / "mine",
        env=os.environ | dict.fromkeys(homes, str(tmp_path / "home")),
        stdin=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + PATIENCE
        while not list((tmp_path / "home").glob("jpserver-*.json")):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", server
    finally:
        for process in (*server.children(recursive=True), server):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


@needs_browser
@pytest.mark.needs("linux")
def test_the_last_cell_counts_what_is_typed_but_not_yet_saved(lab, tmp_path):
    address, server = lab
    assert 19 in [child.nice() for child in server.children()], "It compiles in the background."
    with browser_page(address) as (page, _):
        page.set_default_timeout(PATIENCE * 1000)
        page.set_viewport_size({"width": 1280, "height": 1200})
        page.goto(f"{address}/lab/tree/work.ipynb?token=t")
        page.get_by_text("| Idle").wait_for()
        editors = page.locator(".jp-CodeCell .cm-content")

        def run_last_cell(wanted):
            editors.last.click()
            page.keyboard.press("Control+Enter")
            output = page.locator(".jp-CodeCell").last.locator(".jp-OutputArea")
            expect(output).to_contain_text(wanted, timeout=PATIENCE * 1000)

        run_last_cell("Not ready to hand in: 0 of 1 question done.")
        editors.nth(1).fill(SPREAD)
        run_last_cell("Ready to hand in: 1 of 1 question done.")
        assert "max(values)" in (tmp_path / "mine/work.ipynb").read_text()
        assert "Nbgrader" not in page.locator("#jp-MainMenu").inner_text()
        assert page.locator("[title*='Create Assignment' i], [data-id*=nbgrader]").count() == 0
