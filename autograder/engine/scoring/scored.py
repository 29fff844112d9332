"""What scoring gives back."""

from collections.abc import Iterable
from dataclasses import dataclass

from autograder.base.files import Files
from autograder.engine.execution.job import StepResult
from autograder.engine.repair import Repaired
from autograder.engine.scoring.reruns import Run
from autograder.notes import Note, Verdict

Stakes = dict[str, float]
"""Points by `notebook/grade_id`."""


@dataclass(frozen=True)
class ScoredNotebook:
    repaired: Repaired
    results: list[StepResult]
    """For each cell. The outputs of all but tests are free of anything hidden."""
    verdicts: dict[str, Verdict]

    def place(self, index: int) -> str:
        """Name a cell as a note does."""
        return f"{self.repaired.master.name}/{self.repaired.cells[index].name or f'#{index + 1}'}"

    def lost(self, indices: Iterable[int] | None = None) -> Stakes:
        """The points that these cells' tests, or all tests, did not give."""
        cells = self.repaired.cells
        return {
            self.place(index): own.points - self.verdicts[own.name].score
            for index in (range(len(cells)) if indices is None else indices)
            if (own := cells[index].master) and own.role == "test"
            if self.verdicts[own.name].score < own.points
        }

    def tests_of(self, index: int) -> range:
        """The cells from this one to the end of its question's tests."""
        roles = [cell.master.role if cell.master else "plain" for cell in self.repaired.cells]
        first = next((i for i in range(index, len(roles)) if roles[i] == "test"), len(roles))
        end = next((i for i in range(first, len(roles)) if roles[i] == "answer"), len(roles))
        return range(index, end)


@dataclass(frozen=True)
class Scored:
    notebooks: dict[str, ScoredNotebook]
    """By name. One that was not handed in is absent."""
    files: Files
    notes: list[Note]
    seconds: float
    run: Run | None = None
    """What can shorten a regrade, where one plain run was enough."""

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """By `notebook/grade_id`."""
        notebooks = self.notebooks.items()
        return {f"{name}/{test}": v for name, n in notebooks for test, v in n.verdicts.items()}

    @property
    def lost(self) -> Stakes:
        return {key: n for each in self.notebooks.values() for key, n in each.lost().items()}
