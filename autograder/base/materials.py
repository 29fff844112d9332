"""Where the course's own notebooks are, in a checkout or in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ASSIGNMENTS = PACKAGE / "assignments"
ORIGINALS = ".original"
"""Beside a student's notebook, the folder that holds it as it was handed out."""


def notebooks_folder() -> Path:
    """The folder that holds `lectures/` and `exercises/`."""
    installed = PACKAGE / "notebooks"
    return installed if installed.is_dir() else PACKAGE.parent / "notebooks"
