"""Rebuilds a notebook from the student's cells, in their order, and the master's locked ones."""

import ast
from dataclasses import dataclass, field
from itertools import compress

from autograder.engine.repair.matching import Matching, is_blank
from autograder.engine.repair.prose import StrayProse
from autograder.engine.repair.reading import StudentCell
from autograder.notebook import syntax
from autograder.notebook.cells import Json, role_of, same_text
from autograder.notebook.masters import Master, MasterCell
from autograder.notes import Note


@dataclass(frozen=True, eq=False)
class Cell:
    cell_type: str
    source: str
    master: MasterCell | None = None
    attachments: Json = field(default_factory=dict)
    is_skipped: bool = False
    is_unanswered: bool = False

    @property
    def name(self) -> str:
        return self.master.name if self.master else ""

    @property
    def is_instructors(self) -> bool:
        return self.master is not None and self.master.is_instructors

    @property
    def is_students_own(self) -> bool:
        """Whether the student wrote or changed it."""
        return self.master is None or not same_text(self.source, self.master.source)


@dataclass
class Repaired:
    master: Master
    cells: list[Cell] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def note(self, kind: str, name: str = "", detail: str = "") -> None:
        if (note := Note(kind, name and f"{self.master.name}/{name}", detail)) not in self.notes:
            self.notes.append(note)


def repair(matching: Matching) -> Repaired:
    repaired = Repaired(matching.master)
    owner = {cell: own for own, cell in matching.found.items()}
    placed: list[tuple[float, Cell]] = []
    for position, cell in enumerate(matching.cells):
        own = owner.get(cell)
        if cell in matching.surplus:
            repaired.note("spare_copy")
        elif own is None and role_of(cell.tags) == "test" and _is_retired(cell, matching.master):
            repaired.note("retired_test", detail=cell.claimed_name)
        elif own is None or not own.is_instructors:
            placed.append((position, _students_cell(cell, own, matching, repaired)))
    placed += _place_masters_cells(matching, repaired)
    repaired.cells = [cell for _, cell in sorted(placed, key=lambda pair: pair[0])]

    if lost := [
        o for o, c in matching.found.items() if o.is_instructors and o.name != c.claimed_name
    ]:
        repaired.note("lost_metadata" if any(own.role == "test" for own in lost) else "matched")
    return repaired


def _is_retired(cell: StudentCell, master: Master) -> bool:
    return cell.is_as_released and all(own.name != cell.claimed_name for own in master.cells)


def _students_cell(
    cell: StudentCell, own: MasterCell | None, matching: Matching, repaired: Repaired
) -> Cell:
    if own is None or not own.is_answer:
        return Cell(cell.cell_type, cell.source, own, cell.attachments, cell.is_skipped)
    if cell.cell_type != own.cell_type:
        kind = "code_retyped" if own.role == "answer" else "answer_retyped"
        repaired.note(kind, own.name, cell.cell_type)
    elif cell.claimed_name != own.name:
        repaired.note("answer_found", own.name)
    source = cell.code if own.cell_type == "code" else cell.source
    is_unanswered = is_blank(cell, own) or cell.is_as_released
    is_unanswered = is_unanswered and not _may_be_elsewhere(own, matching, repaired)
    return Cell(own.cell_type, source, own, cell.attachments, is_unanswered=is_unanswered)


def _may_be_elsewhere(own: MasterCell, matching: Matching, repaired: Repaired) -> bool:
    if where := own.role == "written" and StrayProse(matching).where(own):
        repaired.note("answer_elsewhere", own.name, where)
    return bool(where)


def _place_masters_cells(matching: Matching, repaired: Repaired) -> list[tuple[float, Cell]]:
    """Give each locked cell, and each missing answer, a position among the student's cells.

    It follows every answer that it follows in the master. A cell stays where the student left it
    if that respects this and it has not drifted past the next answer.
    """
    cells = matching.master.cells
    place = {own: matching.position[cell] for own, cell in matching.found.items()}
    placed: list[tuple[float, Cell]] = []
    earliest = -1.0
    for index, own in enumerate(cells):
        if own in place and not own.is_instructors:
            if own.is_answer or own.cell_type == "code":
                earliest = max(earliest, place[own])
            continue
        if own.role == "plain":
            continue
        later = [(place[n], n) for n in cells[index + 1 :] if place.get(n, -1) > earliest]
        next_answer = min((p for p, n in later if n.is_answer), default=len(matching.cells))
        if own in place and earliest < place[own] < next_answer:
            earliest = place[own]
        else:
            if own.role == "given":
                above = [
                    place[n]
                    for n in cells[:index][-1:]
                    if place.get(n, -1) < next_answer and n in place
                ]
                earliest = max([earliest, *above])
            else:
                earliest = max(
                    earliest, min((p for p, _ in later), default=len(matching.cells)) - 1
                )
            earliest = (
                int(earliest + 1) - 0.5
            )  # The sort is stable, so ties keep the master's order.
            if own in place and own.cell_type == "code":
                repaired.note("moved_back", own.name)
        placed += [(earliest, cell) for cell in _restore(own, matching, repaired)]
    return placed


def _restore(own: MasterCell, matching: Matching, repaired: Repaired) -> list[Cell]:
    if own.is_answer:
        # The stub would overwrite whatever the student has defined elsewhere.
        repaired.note("new_question" if own.is_new else "answer_missing", own.name)
        is_unanswered = own.role == "written" and not _may_be_elsewhere(own, matching, repaired)
        return [Cell(own.cell_type, "", own, is_unanswered=is_unanswered)]

    restored = Cell(own.cell_type, own.source, own, own.cell.get("attachments", {}))
    cell, is_test = matching.found.get(own), own.role == "test"
    if cell is None:
        kind = "test_put_back" if is_test else "put_back"
        repaired.note("new_cell" if own.is_new else kind, own.name)
        return [restored]
    if cell.is_as_released:
        return [restored]
    kind = "test_restored" if is_test else "restored"
    if cell.cell_type != own.cell_type:
        repaired.note(kind, own.name, "type")
    if cell.claimed_name == own.name and (
        role_of(cell.tags) != own.role or cell.tags.get("points", 0) != own.points
    ):
        repaired.note(kind, own.name, "points or role")
    if same_text(cell.source, own.released) or same_text(cell.source, own.source):
        return [restored]
    # Lines added to a test, as to print a value, take nothing from it.
    is_whole = set(own.released.split("\n")) <= set(cell.source.split("\n"))
    repaired.note("restored" if is_whole else kind, own.name, "text")
    if not (added := _additions(cell, own)):
        return [restored]
    repaired.note("addition_kept", own.name)
    kept = Cell(own.cell_type, added)
    return [kept, restored] if own.role == "test" else [restored, kept]


def _additions(cell: StudentCell, own: MasterCell) -> str:
    """What a student typed into a locked cell and may rely on, or may have meant as an answer."""
    given = {line.strip() for line in own.released.split("\n")}
    lines = cell.source.split("\n")
    body = syntax.parse(cell.source).body if own.cell_type == "code" else []
    is_kept = [line.strip() not in given for line in lines]
    instructors = syntax.parse(own.source)
    statements = {ast.dump(statement) for statement in instructors.body}
    # A test runs after what is kept, and so binds its own names again.
    reserved = syntax.global_names(instructors) if own.role != "test" else set()
    for statement in body:
        names = syntax.global_names(statement)
        is_own = not (
            ast.dump(statement) in statements
            or isinstance(statement, ast.Assert | ast.Pass)
            or (
                names & reserved
                and not (isinstance(statement, syntax.IMPORTS) and names - reserved)
            )
        )
        start = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        for index in range(start - 1, statement.end_lineno or start):
            is_kept[index] = is_own
    return "\n".join(compress(lines, is_kept)).strip("\n").rstrip()
