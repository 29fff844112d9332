"""Runs notebooks from the top and stores their new outputs."""

import subprocess
import time
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, NbvalKernelspecManager

from autograder.base.files import replace_file
from autograder.verify import compare, lint
from autograder.verify.findings import Findings, Problem
from autograder.verify.kernel import LOAD
from autograder.verify.schedule import Notebooks, VerifyOptions, note_seconds, run_longest_first

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def refresh(notebooks: Notebooks, options: VerifyOptions) -> None:
    """Rewrite each notebook that runs cleanly, and leave any other as it was."""
    run_longest_first(
        lambda path: _refresh_one(path, notebooks[path], options.cell_seconds), notebooks, options
    )


def _refresh_one(path: Path, notebook: NotebookNode, cell_seconds: int) -> Findings:
    cells, original = lint.code_cells(notebook), path.read_bytes()
    verdict = Findings(path, list(lint.source_problems(notebook)), cells=len(cells))
    if not verdict.problems:
        failures = _execute(notebook, path.parent, cell_seconds)
        verdict.problems = failures or list(lint.output_problems(notebook))
    if not verdict.problems and path.read_bytes() != original:
        verdict.problems = [Problem("The file was saved while it ran. Refresh it again.")]
    if not verdict.problems:
        verdict.figures = sum(len(compare.figures(cell.outputs)) for cell in cells)
        for output in (output for cell in cells for output in cell.outputs):
            # A widget dies with its kernel, and a viewer would show an error in place of the rest.
            output.get("data", {}).pop(WIDGET_VIEW, None)
        notebook.metadata.pop("widgets", None)
        replace_file(path.resolve(), (nbformat.writes(notebook) + "\n").encode())
    return verdict


def _execute(notebook: NotebookNode, folder: Path, cell_seconds: int) -> list[Problem]:
    cells = lint.code_cells(notebook)
    for cell in cells:
        cell.update(outputs=[], execution_count=None)
        cell.metadata.pop("execution", None)
    started: list[NotebookNode] = []
    client: Any = NotebookClient(
        notebook,
        km=AsyncKernelManager(
            kernel_name=CURRENT_ENV_KERNEL_NAME, kernel_spec_manager=NbvalKernelspecManager()
        ),
        timeout=cell_seconds,
        record_timing=False,
        shutdown_kernel="immediate",
        resources={"metadata": {"path": str(folder)}},
        on_notebook_start=lambda notebook: client.kc.execute(LOAD, silent=True),
        on_cell_execute=lambda cell, cell_index: started.append(cell),
    )
    start = time.monotonic()
    try:
        client.execute(cleanup_kc=True, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        what, detail = f"raised {error.ename}.", error.evalue
    except CellTimeoutError:
        what, detail = f"ran past {cell_seconds} s.", ""
    except DeadKernelError:
        what, detail = "killed its kernel.", ""
    else:
        note_seconds(notebook, time.monotonic() - start)
        return []
    return [Problem(what, detail, cells.index(started[-1]) + 1, started[-1].source)]
