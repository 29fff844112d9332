"""What a marker needs from the master: each question's prompt, model answer and rubric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbformat import from_dict
from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions

from autograder.notebook.cells import Json
from autograder.notebook.masters import Master, MasterCell
from autograder.notebook.rubric import Item, split_rubric
from autograder.safe_html import defuse
from autograder.store.course import Course
from autograder.store.outline import Outline
from autograder.store.source import load_masters


@dataclass(frozen=True, eq=False)
class Question:
    """A cell that carries points."""

    notebook: str
    name: str
    heading: str
    kind: str
    """`written`, `task` or `test`."""
    max_score: float
    prompt: list[Json]
    model: list[Json]
    """Both are cells. A test's model is the solution that it tests."""
    rubric: list[Item]
    metadata: Json
    handed_out: frozenset[str]
    """The `squeezed` text of the notebook's cells as students were given them."""

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"


def load_questions(course: Course, assignment: str) -> dict[str, Question]:
    """By `notebook/grade_id`, in reading order."""
    headings = Outline(course, assignment).headings
    solutions, schemes = ClearSolutions(config=course.config), ClearMarkScheme(config=course.config)
    delimiters = (
        *(solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        *(schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter),
    )
    return {
        question.key: question
        for master in load_masters(course, assignment)
        for question in _questions(master, headings, delimiters)
    }


def squeezed(text: str) -> str:
    return " ".join(text.split())


def handed_out_texts(master: Master) -> frozenset[str]:
    released = [cell.released_cell for cell in master.cells]
    # In autograded/, some Markdown has become HTML.
    copies = [*released, *defuse(from_dict({"cells": released})).cells]
    return frozenset(squeezed(cell["source"]) for cell in copies)


def _questions(
    master: Master, headings: dict[str, str], delimiters: Sequence[str]
) -> Iterator[Question]:
    handed_out = handed_out_texts(master)
    for place, cell in enumerate(master.cells):
        if cell.role in ("written", "task", "test"):
            above = master.cells[:place]
            solved = _tested(above) if cell.role == "test" else [cell]
            models = [_model(each, delimiters) for each in solved]
            yield Question(
                master.name,
                cell.name,
                headings.get(f"{master.name}/{cell.name}") or cell.name,
                cell.role,
                cell.points,
                prompt=[cell.released_cell] if cell.role == "task" else _prompt(above),
                model=[model for model, _ in models if model["source"]],
                rubric=[] if cell.role == "test" else models[0][1],
                metadata=master.metadata,
                handed_out=handed_out,
            )


def _is_prompt(cell: MasterCell) -> bool:
    return cell.cell_type == "markdown" and not cell.is_answer


def _prompt(above: Sequence[MasterCell]) -> list[Json]:
    """The nearest run of the instructor's text, from its heading if it has one."""
    found: list[Json] = []
    for cell in reversed(above):
        if _is_prompt(cell):
            found.insert(0, cell.released_cell)
        if found and (not _is_prompt(cell) or cell.released.lstrip().startswith("#")):
            break
    return found


def _tested(above: Sequence[MasterCell]) -> list[MasterCell]:
    found: list[MasterCell] = []
    for cell in reversed(above):
        if cell.is_answer and cell.cell_type == "code":
            found.insert(0, cell)
        elif found:
            break
    return found


def _model(cell: MasterCell, delimiters: Sequence[str]) -> tuple[Json, list[Item]]:
    text, rubric = split_rubric(cell.solution, is_code=cell.cell_type == "code")
    given = set(cell.released.split("\n")) - {""} if cell.role == "task" else set()
    lines = [
        line
        for line in text.split("\n")
        if line not in given and not any(delimiter in line for delimiter in delimiters)
    ]
    return {**cell.cell, "source": "\n".join(lines).strip("\n"), "outputs": []}, rubric
