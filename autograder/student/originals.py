"""Finds the notebook that a student's was copied from, to stand in for the instructor's master."""

import json
from pathlib import Path

from autograder.base import materials
from autograder.engine.repair import Matching, read_cells
from autograder.engine.repair.reading import StudentCell
from autograder.notebook.cells import role_of, same_text
from autograder.notebook.masters import Master, MasterCell
from autograder.notes import Held


def find_original(path: Path, content: bytes) -> Master | None:
    """Its twin in the hidden folder or, if it was renamed or moved, the one most like it."""
    cells = read_cells(path.name, content)
    twins = path.parent / materials.ORIGINALS
    if (twins / path.name).exists():
        return _as_master((twins / path.name).read_bytes(), path)

    exercises = (materials.notebooks_folder() / "exercises").glob("*/")
    folders = (twins, materials.PACKAGE / materials.ORIGINALS, *exercises)
    others = [_as_master(o.read_bytes(), path) for each in folders for o in each.glob("*.ipynb")]
    matchings = [Matching(other, cells) for other in others if _is_same_release(other, cells)]
    best = max(matchings, key=lambda matching: matching.evidence, default=None)
    if best and best.evidence:
        telling = best.master.tests or [own for own in best.master.cells if own.name]
        if any(own in best.found for own in telling):
            return best.master
    return None


def own_original(path: Path, content: bytes) -> Master:
    """What the notebook itself tells of its original. Damage can only be pointed out."""
    for cell in read_cells(path.name, content):
        is_locked = role_of(cell.tags) in ("test", "given") and "checksum" in cell.tags
        if is_locked and cell.cell_type == "code" and not cell.is_as_released:
            raise Held(f"Cell {cell.claimed_name} was edited. Copy it back from the original.")
    return _as_master(content, path, is_worked_in=True)


def _is_same_release(master: Master, cells: list[StudentCell]) -> bool:
    locked = {own.name: own.source for own in master.cells if own.is_instructors}
    intact = [c for c in cells if role_of(c.tags) in ("test", "given") and c.is_as_released]
    return all(same_text(cell.source, locked.get(cell.claimed_name, "")) for cell in intact)


def _as_master(content: bytes, path: Path, *, is_worked_in: bool = False) -> Master:
    read = read_cells(path.name, content)
    notebook = json.loads(content)
    cells, seen = [], set()
    for cell, saved in zip(read, notebook["cells"], strict=True):
        tags = {} if cell.claimed_name in seen or not cell.claimed_name else cell.tags
        seen.add(cell.claimed_name)
        is_editable = role_of(tags) in ("answer", "written") or (
            not tags and cell.cell_type == "code"
        )
        own = {
            "cell_type": cell.cell_type,
            "id": cell.id,
            "metadata": _metadata_of(saved) | {"nbgrader": tags},
            "source": "" if is_worked_in and is_editable else cell.source,
            "attachments": cell.attachments,
        }
        cells.append(MasterCell(own, own, cell.source))
    return Master(path.stem, cells, _metadata_of(notebook))


def _metadata_of(saved: dict) -> dict:
    metadata = saved.get("metadata")
    return metadata if isinstance(metadata, dict) else {}
