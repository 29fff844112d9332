"""What a class wrote, by cell, beside the model answers and what was handed out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.base.errors import CourseError
from autograder.desk.answers import markable, plain_text
from autograder.desk.audit.alike import Comparison, Text, Work
from autograder.desk.questions import handed_out_texts, squeezed
from autograder.notebook.cells import role_of
from autograder.notebook.masters import Master
from autograder.notebook.rubric import split_rubric
from autograder.safe_html.notebook import nbgrader_fields, read_loosely
from autograder.safe_html.outputs import as_text
from autograder.store.course import Course
from autograder.store.source import load_masters, supplied_files
from autograder.store.standing import Standing

MOST_STUDENTS = 5_000
"""Every pair is compared, which takes memory by the square of the class."""
OTHER_CODE, OTHER_PROSE = "(other code)", "(other text)"
READABLE_FILES = {".py": True, ".md": False, ".txt": False}
"""Whether a supplied file with this ending holds code."""


@dataclass(frozen=True)
class Writing:
    works: dict[str, Work]
    model: Work
    handed_out: list[Text]

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.works, self.model, self.handed_out)


def read_writing(course: Course, assignment: str, standings: Iterable[Standing]) -> Writing:
    students = [standing.student for standing in markable(standings)]
    if len(students) > MOST_STUDENTS:
        raise CourseError(f"The audit compares at most {MOST_STUDENTS} submissions at a time.")
    masters = load_masters(course, assignment)
    works: dict[str, dict[str, Text]] = {student: {} for student in students}
    for master in masters:
        given = handed_out_texts(master)
        for student, work in works.items():
            path = course.folder("autograded", assignment, student) / f"{master.name}.ipynb"
            if notebook := read_loosely(path):
                work |= _own_cells(master, notebook["cells"], given)
    model = {
        f"{master.name}/{cell.name}": Text(_solution(cell.solution, is_code), is_code)
        for master in masters
        for cell in master.cells
        if cell.is_answer
        for is_code in [cell.cell_type == "code"]
    }
    return Writing({**works}, model, list(_handed_out(course, assignment, masters)))


def _own_cells(master: Master, cells: Sequence[Any], given: frozenset[str]) -> dict[str, Text]:
    """Prose in a cell of the student's own goes with the written question or task above it."""
    parts = defaultdict(list)
    question = OTHER_PROSE
    for cell in cells:
        tags, is_code = nbgrader_fields(cell), cell["cell_type"] == "code"
        role = role_of(tags)
        if role in ("written", "task") and not is_code:
            question = tags["grade_id"]
        if (
            role in ("plain", "answer", "written")
            and squeezed(as_text(cell.get("source"))) not in given
        ):
            name = tags["grade_id"] if role != "plain" else OTHER_CODE if is_code else question
            parts[name, is_code].append(plain_text(cell))
    return {
        f"{master.name}/{name}": Text("\n\n".join(texts), is_code)
        for (name, is_code), texts in parts.items()
    }


def _solution(source: str, is_code: bool) -> str:
    lines = split_rubric(source, is_code=is_code)[0].split("\n")
    return "\n".join(line for line in lines if "BEGIN " not in line and "END " not in line)


def _handed_out(course: Course, assignment: str, masters: Sequence[Master]) -> Iterator[Text]:
    for master in masters:
        yield from (Text(cell.released, cell.cell_type == "code") for cell in master.cells)
    for name, content in supplied_files(course, assignment).items():
        for ending, is_code in READABLE_FILES.items():
            if name.endswith(ending):
                yield Text(content.decode(errors="replace"), is_code)
