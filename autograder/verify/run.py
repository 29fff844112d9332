"""From the paths that a person names to a verdict on each notebook."""

from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.base.errors import CourseError
from autograder.base.files import walk
from autograder.base.materials import notebooks_folder
from autograder.verify.findings import Findings, Problem
from autograder.verify.schedule import VerifyOptions


def verify(paths: Sequence[Path], options: VerifyOptions, *, refresh: bool = False) -> None:
    """Verify or refresh notebooks and folders of them; given none, the lectures."""
    notebooks = {}
    for path in _find(paths or [notebooks_folder() / "lectures"]):
        try:
            notebooks[path] = _read(path)
        except CourseError as error:
            options.report(Findings(path, [Problem(str(error))]))
    # Each way of running takes a while to import.
    if refresh:
        from autograder.verify.refresh import refresh as run
    else:
        from autograder.verify.strict import check as run
    run(notebooks, options)


def _find(paths: Sequence[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise CourseError(f"There is no file or folder {path}.")
        inside = (
            [p for p in walk(path, [".*"]) if p.suffix == ".ipynb"] if path.is_dir() else [path]
        )
        if not inside:
            raise CourseError(f"There is no notebook in {path}.")
        found |= {notebook.resolve(): notebook for notebook in inside}
    return list(found.values())


def _read(path: Path) -> NotebookNode:
    invalid: dict[str, nbformat.ValidationError] = {}
    try:
        notebook = nbformat.read(path, as_version=4, capture_validation_error=invalid)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(f"This is not a notebook that Jupyter can read: {error}") from None
    if invalid:
        raise CourseError(f"This is not a valid notebook: {invalid['ValidationError'].message}")
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"This notebook is in {language}, and only Python can be verified.")
    return notebook
