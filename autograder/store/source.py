"""Turns an assignment's source notebooks into masters, by nbgrader's own release steps."""

import copy
import json
import logging
import re
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SCHEMA_VERSION, MetadataValidator
from nbgrader.preprocessors import (
    CheckCellMetadata,
    ClearHiddenTests,
    IncludeHeaderFooter,
    InstantiateTests,
    SaveCells,
)
from traitlets.utils.importstring import import_item

from autograder.base.errors import CourseError
from autograder.base.files import Files, digest_of, walk
from autograder.notebook.cells import runnable
from autograder.notebook.masters import Master, MasterCell
from autograder.store.copies import refuse_copies
from autograder.store.course import Course
from autograder.store.documents import Damaged, read_document, write_document
from autograder.store.outline import Outline
from autograder.store.questions import stored_cells

LOG = logging.getLogger(__name__)
LOG.setLevel(logging.ERROR)
WRITTEN_FILE = re.compile(r'"%%(?:write)?file +([\w./-]+) *\\n')


@dataclass(frozen=True)
class Expansion:
    key: str
    sources: list[str]


def load_masters(course: Course, assignment: str) -> list[Master]:
    course.require(assignment)
    paths = Outline(course, assignment).paths
    if not paths:
        raise CourseError(f"{course.folder('source', assignment)} holds no notebook.")
    masters = [_build_master(course, assignment, path) for path in paths]
    if len(masters) > 1:
        refuse_copies(masters, stored_cells(course, assignment))
    return masters


def supplied_files(course: Course, assignment: str) -> Files:
    """The data and modules that go out with the notebooks."""
    folder = course.folder("source", assignment)
    files = _read_following_links(folder, [*course.directory.ignore, "*.ipynb"])
    for notebook in Outline(course, assignment).paths:
        text = notebook.read_text("utf-8-sig")
        # Running a master leaves its `%%writefile` cells behind, solutions included.
        for name in WRITTEN_FILE.findall(text):
            files.pop(Path(name).as_posix(), None)
        # A master may ask for data that cannot be shipped with it, but may be on this machine.
        for name in {*json.loads(text)["metadata"].get("course", {}).get("data", [])} - {*files}:
            from course_utils.datasets import local_data_file

            if found := local_data_file(name):
                files[name] = found.read_bytes()
    return files


def _read_following_links(folder: Path, ignore: list[str]) -> Files:
    files: Files = {}
    for path in walk(folder, ignore):
        name = path.relative_to(folder).as_posix()
        if path.is_dir():
            files |= {f"{name}/{n}": c for n, c in _read_following_links(path, ignore).items()}
        else:
            files[name] = path.read_bytes()
    return files


def _build_master(course: Course, assignment: str, path: Path) -> Master:
    try:
        with chdir(course.root):
            solved, stored, released = _run_release_steps(course, assignment, path)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise CourseError(f"{path} is not a valid assignment: {reason}") from error
    if not len(solved.cells) == len(stored.cells) == len(released.cells):
        raise CourseError("A step in c.GenerateAssignment.preprocessors adds or removes cells.")
    for cell, given in zip(stored.cells, released.cells, strict=True):
        _drop_unshown_pictures(cell, given.source)
        _drop_unshown_pictures(given, given.source)
    markers = ClearHiddenTests(config=course.config)
    cells = [
        MasterCell(cell, given, own.source, _hidden_lines(cell.source, markers))
        for own, cell, given in zip(solved.cells, stored.cells, released.cells, strict=True)
    ]
    released.metadata.pop("widgets", None)  # Saved widget state can hold the solution's outputs.
    return Master(path.stem, cells, released.metadata)


def _drop_unshown_pictures(cell: NotebookNode, released: str) -> None:
    """nbgrader removes the text of a solution or mark scheme, but not a picture pasted into it."""
    for name in list(cell.get("attachments", ())):
        if not re.search(rf"attachment:{re.escape(name)}(?![\w.-])", unquote(released)):
            del cell.attachments[name]


def _run_release_steps(
    course: Course, assignment: str, path: Path
) -> tuple[NotebookNode, NotebookNode, NotebookNode]:
    """Return the notebook with its solutions, as the gradebook stores it, and as released."""
    resources = {
        "metadata": {"path": str(path.parent), "name": path.stem},
        "nbgrader": {"assignment": assignment, "notebook": path.stem, "student": "."},
    }
    notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    for cell in notebook.cells:
        tags = cell.metadata.get("nbgrader")
        if tags is not None and tags.get("schema_version", 0) < SCHEMA_VERSION:
            MetadataValidator().upgrade_cell_metadata(cell)
    solved = stored = copy.deepcopy(notebook)
    converter = GenerateAssignment(course.directory, config=course.config, log=LOG)
    for kind in converter.preprocessors:
        step = (import_item(kind) if isinstance(kind, str) else kind)(config=course.config, log=LOG)
        if isinstance(step, SaveCells):
            stored = copy.deepcopy(notebook)
        elif isinstance(step, InstantiateTests):
            notebook = _instantiate_tests(course, assignment, step, notebook, resources)
        elif not isinstance(step, CheckCellMetadata) or stored is solved:
            notebook, resources = step(notebook, resources)
        if isinstance(step, IncludeHeaderFooter | InstantiateTests):
            solved = stored = copy.deepcopy(notebook)
    return solved, stored, notebook


def _instantiate_tests(
    course: Course, assignment: str, step: InstantiateTests, notebook: NotebookNode, resources: dict
) -> NotebookNode:
    """Expand AUTOTEST lines. That takes a kernel and draws salts, so the result is kept."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not any(step.autotest_delimiter in cell.source for cell in code):
        return notebook
    templates = course.root / step.autotest_filename
    template = templates.read_text("utf-8") if templates.exists() else ""
    key = digest_of([Outline(course, assignment).digest, template, [c.source for c in code]])
    path = course.records_folder(assignment) / f"autotests/{resources['metadata']['name']}.json"
    kept = None
    with suppress(Damaged):
        kept = read_document(path, Expansion)
    if not kept or kept.key != key:
        expanded = step(copy.deepcopy(notebook), resources)[0]
        kept = Expansion(key, [cell.source for cell in expanded.cells if cell.cell_type == "code"])
        write_document(path, kept)
    for cell, source in zip(code, kept.sources, strict=True):
        cell.source = source
    return notebook


def _hidden_lines(source: str, markers: ClearHiddenTests) -> tuple[int, ...]:
    """Line numbers in the cell without its leading blank lines, which is how it is run."""
    hidden = []
    is_inside = False
    for number, line in enumerate(runnable(source).split("\n"), start=1):
        is_inside = is_inside or markers.begin_test_delimeter in line
        if is_inside:
            hidden.append(number)
        is_inside = is_inside and markers.end_test_delimeter not in line
    if hidden and source.lstrip().startswith("%%"):  # A cell magic runs as one line.
        return tuple(range(1, source.count("\n") + 2))
    return tuple(hidden)
