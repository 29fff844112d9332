"""Masters as a student would hand them in, with answers typed into the released notebooks."""

import json
from collections.abc import Mapping, Sequence

from autograder.base.files import Files
from autograder.notebook.masters import Master


def model_answers(masters: Sequence[Master]) -> dict[str, str]:
    """By `notebook/grade_id`."""
    return {f"{m.name}/{c.name}": c.solution for m in masters for c in m.cells if c.is_answer}


def filled_in(masters: Sequence[Master], answers: Mapping[str, str]) -> Files:
    """The released notebooks with answers typed in. A bare `grade_id` beats `notebook/grade_id`."""
    files = {}
    for master in masters:
        cells = []
        for number, own in enumerate(master.cells):
            source = answers.get(own.name, answers.get(f"{master.name}/{own.name}", own.released))
            lines = source.splitlines(keepends=True)
            cells.append({"id": f"cell-{number}", **own.released_cell, "source": lines})
        notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
        text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
        files[f"{master.name}.ipynb"] = f"{text}\n".encode()
    return files
