"""Finds the notebook that a student's was copied from, to stand in for the instructor's master."""

import json
from pathlib import Path

from autograder.base import materials
from autograder.engine.repair import Matching, read_cells
from autograder.engine.repair.reading import StudentCell
from autograder.notebook.cells import role_of, same_text
from autograder.notebook.masters import Master, MasterCell
from autograder.notes import Held


def find_original(path: Path) -> Master:
    cells = read_cells(path.name, path.read_bytes())
    twins = path.parent / materials.ORIGINALS
    if (twins / path.name).exists():
        return _as_master(twins / path.name, path.stem)

    exercises = (materials.notebooks_folder() / "exercises").glob("*/*.ipynb")
    others = [_as_master(other, path.stem) for other in (*twins.glob("*.ipynb"), *exercises)]
    matchings = [Matching(other, cells) for other in others if _is_same_release(other, cells)]
    best = max(matchings, key=lambda matching: matching.evidence, default=None)
    if best and any(test in best.found for test in best.master.tests) and best.evidence:
        return best.master

    # With no original to restore it from, damage can only be pointed out.
    for cell in cells:
        is_locked = role_of(cell.tags) in ("test", "given") and "checksum" in cell.tags
        if is_locked and not cell.is_as_released:
            raise Held(f"Cell {cell.claimed_name} was edited. Copy it back from the original.")
    return _as_master(path, path.stem, is_worked_in=True)


def _is_same_release(master: Master, cells: list[StudentCell]) -> bool:
    tests = {test.name: test.source for test in master.tests}
    intact = [cell for cell in cells if role_of(cell.tags) == "test" and cell.is_as_released]
    return all(same_text(cell.source, tests.get(cell.claimed_name, "")) for cell in intact)


def _as_master(path: Path, name: str, *, is_worked_in: bool = False) -> Master:
    content = path.read_bytes()
    cells, seen = [], set()
    for cell in read_cells(path.name, content):
        tags = {} if cell.claimed_name in seen or not cell.claimed_name else cell.tags
        seen.add(cell.claimed_name)
        is_editable = role_of(tags) in ("answer", "written") or (
            not tags and cell.cell_type == "code"
        )
        is_students = is_worked_in and is_editable
        own = {
            "cell_type": cell.cell_type,
            "id": cell.id,
            "metadata": {"nbgrader": tags},
            "source": "" if is_students else cell.source,
        }
        cells.append(MasterCell(own, own, cell.source))
    metadata = json.loads(content).get("metadata")
    return Master(name, cells, metadata if isinstance(metadata, dict) else {})
