"""What verifying a notebook finds."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    what: str
    detail: str = ""
    cell: int | None = None
    """Counts code cells from 1, as their prompts do after a run from the top."""
    source: str = ""

    def __str__(self) -> str:
        first_line = self.source.strip().partition("\n")[0]
        place = "" if self.cell is None else f"Cell {self.cell} ({first_line[:60]}): "
        return "\n    ".join([place + self.what, *self.detail.splitlines()])


@dataclass
class Findings:
    notebook: Path
    problems: list[Problem] = field(default_factory=list)
    cells: int = 0
    figures: int = 0
    figures_without_data: int = 0
    """Figures that could only be compared pixel by pixel."""
