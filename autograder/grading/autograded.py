"""Writes a scored notebook in the form that nbgrader keeps in `autograded/`."""

import json
from itertools import count
from typing import Any

from nbformat import from_dict

from autograder.engine.execution.job import StepResult
from autograder.engine.repair import Cell
from autograder.engine.scoring import ScoredNotebook
from autograder.notebook.cells import Json
from autograder.safe_html import defuse


def notebook_file(notebook: ScoredNotebook) -> bytes:
    counts = count(1)
    cells = [
        _cell(cell, result, number, next(counts) if cell.cell_type == "code" else None)
        for number, (cell, result) in enumerate(
            zip(notebook.repaired.cells, notebook.results, strict=True)
        )
    ]
    metadata = notebook.repaired.master.metadata
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    # Without an indent the encoder runs in C, several times faster.
    text = json.dumps(defuse(from_dict(whole)), ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def _cell(cell: Cell, result: StepResult, number: int, execution_count: int | None) -> Json:
    written: dict[str, Any] = {
        "cell_type": cell.cell_type,
        "id": f"cell-{number}",
        "metadata": cell.master.cell["metadata"] if cell.master else {},
        "source": cell.source,
    }
    if cell.cell_type != "code":
        return written | ({"attachments": cell.attachments} if cell.attachments else {})
    outputs = [
        output | {"execution_count": execution_count}
        if output.get("output_type") == "execute_result"
        else output
        for output in result.outputs
    ]
    if result.accident:
        message = f"This cell {result.accident} and was stopped."
        name = "CellTimeoutError" if result.accident.startswith("ran past") else "CellStopped"
        outputs.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": [message]}
        )
    return written | {"execution_count": execution_count, "outputs": outputs}
