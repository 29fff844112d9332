"""Which of a student's words a mark on each cell would be for."""

from collections.abc import Iterable

from autograder.base.files import digest_of
from autograder.notebook.cells import Json, role_of


def answer_digests(
    cells: Iterable[Json], blank: Iterable[str] = (), other_files: str = ""
) -> dict[str, str]:
    """Hash, by `grade_id`, the answer to each cell that carries points.

    A written answer is its own cell, and a test's is the code that leads up to it. The work for a
    task, or for a question whose cell is `blank`, could be anywhere, in `other_files` too.
    """
    answers: dict[str, object] = {}
    everything: list[object] = [other_files]
    code: list[object] = []
    is_tested = False
    for cell in cells:
        tags = cell["metadata"].get("nbgrader", {})
        role, text = role_of(tags), _text(cell)
        if role in ("plain", "answer", "written") and text:
            everything.append(text)
            if cell["cell_type"] == "code":
                code, is_tested = [text] if is_tested else [*code, text], False
        if role in ("written", "task", "test"):
            answers[tags["grade_id"]] = {"written": text, "test": code}.get(role)
            is_tested |= role == "test"
    answers |= dict.fromkeys(blank)
    return {name: digest_of(everything if own is None else own) for name, own in answers.items()}


def _text(cell: Json) -> list[object]:
    """Editors change white space freely, but in code the start of a line has a meaning."""
    source = "".join(cell["source"])
    if cell["cell_type"] == "code":
        return [line.rstrip() for line in source.split("\n") if line.strip()]
    return [*source.split(), *sorted(cell.get("attachments", {}).items())]
