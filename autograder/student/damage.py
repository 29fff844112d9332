"""What has happened to the cells that a student was given, and how to put them right."""

import json
import secrets
from collections.abc import Iterator
from itertools import count

from autograder.base.files import replace_file
from autograder.engine.repair import Cell
from autograder.notebook.cells import Json
from autograder.student.work import Work

# The grader's notes say what it did to its own copy. The student's file is still as it was.
MISSING = "{name} is missing. It belongs {place}."
CHANGED = "{name} had its {detail} changed, in {title}. The grader uses it as it was handed out."
RETYPED = "Your answer to {name} has become a {detail} cell, in {title}."
FAULTS = {
    "put_back": MISSING,
    "test_put_back": MISSING,
    "answer_missing": f"The cell for your answer to {MISSING}",
    "moved_back": "{name} is out of place, in {title}. It belongs {place}.",
    "restored": CHANGED,
    "test_restored": CHANGED,
    "answer_retyped": RETYPED,
    "code_retyped": RETYPED,
}
LOST_METADATA = "The cells have lost their metadata, the hidden labels that the grader goes by."


def find_damage(work: Work) -> Iterator[str]:
    cells = work.repaired.cells
    indices = {f"{work.master.name}/{cell.name}": index for index, cell in enumerate(cells)}
    for note in work.repaired.notes:
        if note.kind == "lost_metadata":
            yield LOST_METADATA
        elif note.kind in FAULTS:
            cell = cells[index := indices[note.cell]]
            if cell.is_instructors and cell.cell_type != "code":
                continue  # A note typed into a question's text does no harm.
            above = [each for each in cells[:index] if work.position(each) is not None]
            is_test = cell.master and cell.master.role == "test"
            kind = "The check " if is_test else "The supplied cell " * cell.is_instructors
            yield FAULTS[note.kind].format(
                name=f"{kind}{cell.name}",
                title=work.title(cell),
                place=f"below {work.title(above[-1])}" if above else "at the top",
                detail=note.detail,
            )


def mend_file(work: Work) -> str:
    """Mend the notebook in place, keep a copy of it as it was, and say so."""
    endings = (f"-before-repair{f'-{n}' * (n > 1)}" for n in count(1))
    paths = (work.path.with_stem(work.path.stem + ending) for ending in endings)
    copy = next(path for path in paths if not path.exists())
    content = mended(work)
    replace_file(copy, work.content)
    replace_file(work.path, content)
    return (
        f"Mended {work.path.name}. A copy of it as it was is in {copy.name}.\n"
        "If it is open in JupyterLab, choose File → Reload Notebook from Disk."
    )


def mended(work: Work) -> bytes:
    """The notebook as the grader would rebuild it, with the outputs of the cells that stay."""
    notebook = json.loads(work.content)
    cells, ids = [], {own.cell["id"] for own in work.master.cells if own.name}
    for cell in work.repaired.cells:
        position = work.position(cell)
        written = _as_saved(cell, {} if position is None else notebook["cells"][position])
        if not written.get("id") or (written["id"] in ids and not cell.name):
            written["id"] = secrets.token_hex(4)
        ids.add(written["id"])
        cells.append(written)
    metadata = notebook.get("metadata") or work.master.metadata
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return f"{json.dumps(notebook, indent=1)}\n".encode()


def _as_saved(cell: Cell, before: Json) -> Json:
    own = cell.master
    source = own.released if own and own.is_answer and not before else cell.source
    if own and own.name:
        written = {"id": own.cell["id"], "metadata": own.cell["metadata"]}
    else:  # A pasted cell brings labels that are not its own.
        labels = ("nbgrader", "editable", "deletable")
        metadata = {k: v for k, v in (before.get("metadata") or {}).items() if k not in labels}
        written = {"id": before.get("id"), "metadata": metadata}
    written |= {"cell_type": cell.cell_type, "source": source.splitlines(keepends=True)}
    if cell.cell_type != "code":
        return written | ({"attachments": cell.attachments} if cell.attachments else {})
    ran = before if "".join(before.get("source", "")) == source else {}
    return written | {
        "outputs": ran.get("outputs", []),
        "execution_count": ran.get("execution_count"),
    }
