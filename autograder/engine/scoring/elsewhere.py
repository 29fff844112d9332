"""Doubts about work that may lie elsewhere than in the cells that were scored."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.base.files import Files, is_hidden
from autograder.engine.repair import Located, repair
from autograder.engine.scoring.scored import ScoredNotebook, Stakes
from autograder.notebook import syntax
from autograder.notebook.cells import same_text
from autograder.notes import Note

DOCUMENTS = {
    *("pdf", "doc", "docx", "odt", "rtf", "pages", "txt", "md", "tex", "html", "one", "xlsx"),
    *("pptx", "png", "jpg", "jpeg", "heic", "gif", "webp", "tif", "tiff", "bmp", "svg", "zip"),
}
NO_ANSWERS = {"timestamp.txt", "submission_secret.txt", "requirements.txt"}


def notes_on_other_work(notebook: ScoredNotebook, located: Located, own: Files) -> Iterator[Note]:
    """`own` holds the files that the student made, and not the instructor or the notebook."""
    cells, master = notebook.repaired.cells, notebook.repaired.master
    for note in notebook.repaired.notes:
        if note.kind == "new_question":
            index = next(i for i in range(len(cells)) if notebook.place(i) == note.cell)
            note = replace(note, stakes=_worth(notebook, index))
        yield note

    for path, matching in located.other_versions.get(master.name, {}).items():
        theirs = {cell.name: cell for cell in repair(matching).cells if not cell.is_unanswered}
        stakes: Stakes = {}
        for index, cell in enumerate(cells):
            other = theirs.get(cell.name) if cell.master and cell.master.is_answer else None
            if other and not same_text(other.source, cell.source):
                stakes |= _worth(notebook, index)
        yield Note("other_version", detail=path, stakes=stakes)

    used = "\n".join(
        cell.source
        for cell in cells
        if cell.cell_type == "code" or (cell.master and cell.master.is_answer)
    )
    for index, cell in enumerate(cells):
        is_blank = cell.is_unanswered or not cell.source.strip()
        if cell.master and cell.master.is_answer and is_blank:
            names = [name for name in own if _could_answer(name, own[name], notebook, index, used)]
            if names and (stakes := _worth(notebook, index)):
                yield Note("blank_beside_file", notebook.place(index), ", ".join(names[:3]), stakes)


def _worth(notebook: ScoredNotebook, index: int) -> Stakes:
    """What a better answer in this cell could earn."""
    own = notebook.repaired.cells[index].master
    if own and own.role == "written":
        return {notebook.place(index): own.points} if own.points else {}
    return notebook.lost(notebook.tests_of(index))


def _could_answer(
    name: str, content: bytes, notebook: ScoredNotebook, index: int, used: str
) -> bool:
    path, master = PurePosixPath(name), notebook.repaired.master
    own, kind = notebook.repaired.cells[index].master, path.suffix.lower().lstrip(".")
    if not own or is_hidden(path) or path.name in NO_ANSWERS or path.name in used:
        return False
    if kind == "py":
        bound = syntax.global_names(syntax.parse(content.decode(errors="replace")))
        is_export = b"# In[" in content
        return bool(bound & master.tested_names.get(own, set())) and not is_export
    # A file named after the notebook is likely its export, but a PDF may have been written on.
    if path.stem.lower() == master.name.lower() and (kind == "html" or own.role != "written"):
        return False
    return kind in DOCUMENTS and bool(content.strip())
