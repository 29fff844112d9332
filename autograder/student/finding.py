"""Finds the notebook that a student names, from whatever folder they are in."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import typer

from autograder.base.errors import CourseError
from autograder.base.files import replace_file

WORK_FOLDER = "my-notebooks"


def find_notebook(typed: Path) -> Path:
    """The nearest notebook of that name. `iris`, `iris.ipynb` and its folder all name one."""
    if typed.is_file():
        return typed
    name = typed.name or Path.cwd().name
    name = f"{name.removesuffix('.ipynb')}.ipynb"
    for folders in _places(Path(name).stem):
        paths = (folder / typed.parent / name for folder in folders)
        found = sorted({path.resolve() for path in paths if _is_file(path)})
        if len(found) > 1:
            raise CourseError(f"Which one? Give its path: {' or '.join(map(str, found))}.")
        if found:
            return found[0]
    if _is_file(typed / name):
        return typed / name
    raise CourseError(f"There is no notebook {typed}, here or in your work folder. Give its path.")


def remember_work_folder(folder: Path) -> None:
    with suppress(OSError):
        replace_file(_memory(), str(folder).encode())


def _places(stem: str) -> Iterator[list[Path]]:
    """Groups of folders that are equally likely, the likeliest first."""
    here = Path.cwd()
    roots = [here, *here.parents]
    with suppress(OSError):
        roots.append(Path(_memory().read_text("utf-8")))
    for root in roots:
        yield [root]
        yield list(root.glob(f"{WORK_FOLDER}/exercises/*"))
        yield list(root.glob("exercises/*"))
        yield list(root.glob("[!.]*")) if root == here else [root / stem]


def _is_file(path: Path) -> bool:
    with suppress(PermissionError):
        return path.is_file()
    return False


def _memory() -> Path:
    return Path(typer.get_app_dir("ensembles-and-clusters"), "work-folder")
