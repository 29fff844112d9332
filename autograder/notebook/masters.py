"""The instructor's notebook as grading sees it. Nothing here needs nbgrader imported."""

from dataclasses import dataclass
from functools import cached_property

from autograder.notebook import syntax
from autograder.notebook.cells import Json, Role, role_of


@dataclass(frozen=True, eq=False)
class MasterCell:
    cell: Json
    """As nbgrader keeps it for grading: answers are stubs, and hidden tests are in place."""
    released_cell: Json
    """As students were given it."""
    solution: str = ""
    """The instructor's own text, where it is known."""
    hidden_lines: tuple[int, ...] = ()
    is_new: bool = False
    """Added after the release, so that its absence is no fault of the student's."""

    @cached_property
    def tags(self) -> Json:
        return self.cell["metadata"].get("nbgrader", {})

    @cached_property
    def role(self) -> Role:
        return role_of(self.tags)

    @property
    def name(self) -> str:
        return self.tags.get("grade_id", "") if self.role != "plain" else ""

    @property
    def source(self) -> str:
        return self.cell["source"]

    @property
    def released(self) -> str:
        return self.released_cell["source"]

    @property
    def cell_type(self) -> str:
        return self.cell["cell_type"]

    @property
    def points(self) -> float:
        return float(self.tags.get("points", 0))

    @property
    def is_instructors(self) -> bool:
        return self.role in ("given", "test", "task")

    @property
    def is_answer(self) -> bool:
        return self.role in ("answer", "written")


@dataclass(frozen=True, eq=False)
class Master:
    name: str
    cells: list[MasterCell]
    metadata: Json

    @property
    def tests(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.role == "test"]

    @property
    def code(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.cell_type == "code"]

    @cached_property
    def tested_names(self) -> dict[MasterCell, set[str]]:
        """For each coded answer, the names that it must bind for the instructor's cells to use."""
        used = {
            name
            for cell in self.code
            if cell.is_instructors
            for name in syntax.loaded_names(syntax.parse(cell.source))
        }
        bound = {}
        for cell in self.code:
            if cell.is_answer:
                body = syntax.parse(cell.solution or cell.source).body
                own = (each for each in body if not isinstance(each, syntax.IMPORTS))
                bound[cell] = used & {name for each in own for name in syntax.global_names(each)}
        return bound
