"""The instructor's notebook as grading sees it. Nothing here needs nbgrader imported."""

import ast
from dataclasses import dataclass
from functools import cached_property

from autograder.notebook import syntax
from autograder.notebook.cells import Json, Role, role_of, runnable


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

    @property
    def is_skipped(self) -> bool:
        return self.role != "test" and "skip-execution" in self.cell["metadata"].get("tags", [])

    @cached_property
    def opening_lines(self) -> int:
        """How many lines at the top hold whole statements, all visible, and not the last one."""
        source = runnable(self.source)
        ends = [statement.end_lineno or 0 for statement in syntax.parse(source).body]
        first_hidden = min((*self.hidden_lines, *ends[-1:]), default=0)
        count = max((end for end in ends if end < first_hidden), default=0)
        is_released = source.split("\n")[:count] == runnable(self.released).split("\n")[:count]
        return count if is_released else 0

    def set_below_opening(self, libraries: set[str]) -> set[str]:
        """What the released cell's lines below the opening bind or alter."""
        body = syntax.parse(runnable(self.released)).body
        below = (statement for statement in body if statement.lineno > self.opening_lines)
        return set().union(*(syntax.changed_names(each, libraries) for each in below))

    @cached_property
    def set_by_hidden_lines(self) -> set[str]:
        nodes = syntax.outside_scopes(syntax.parse(runnable(self.source)))
        hidden = (n for n in nodes if isinstance(n, ast.stmt) and n.lineno in self.hidden_lines)
        return set().union(*map(syntax.changed_names, hidden))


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
    def imported(self) -> set[str]:
        """The names that its imports bind."""
        nodes = (n for cell in self.code for n in ast.walk(syntax.parse(cell.solution)))
        return {syntax.names_bound_by(node)[0] for node in nodes if isinstance(node, ast.alias)}

    @cached_property
    def reads_hidden_names(self) -> bool:
        """Whether a cell uses a variable that an earlier cell's hidden lines set or alter."""
        sources = [cell.solution or cell.source for cell in self.code]
        return any(
            syntax.is_read_later(cell.set_by_hidden_lines - self.imported, sources[index + 1 :])
            for index, cell in enumerate(self.code)
        )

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
