"""One question's answers across the class, read from the autograded notebooks."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import nh3

from autograder.base.files import digest_of
from autograder.desk.questions import Question, squeezed
from autograder.notebook.cells import Json, role_of
from autograder.safe_html.notebook import nbgrader_fields, read_loosely
from autograder.safe_html.outputs import as_dict, as_text
from autograder.store.course import Course
from autograder.store.marks import answer_version
from autograder.store.records import Record, read_record, record_path
from autograder.store.standing import Standing, distinct_work

MOST_OUTPUT_CELLS = 3


@dataclass(frozen=True)
class Answer:
    student: str
    text: str
    """What the student typed, without markup."""
    identity: str
    """The same for answers that deserve the same mark, and for tests that failed alike."""
    outputs: str
    """A digest of the outputs that it discusses."""
    version: str
    """Its `answer_version`."""
    record: Record
    written_at: list[int]
    """When its record and its notebook were last written."""


@dataclass(frozen=True)
class Excerpt:
    """The cells of one notebook that a mark depends on."""

    own: list[Json]
    outputs: list[Json]
    """The code cells whose outputs the answer discusses, or else the test itself."""


def markable(standings: Iterable[Standing]) -> list[Standing]:
    """Each piece of work whose marks count. A group's is there once."""
    return [work for work in distinct_work(standings) if work.is_scored and not work.given]


def load_answers(
    course: Course,
    assignment: str,
    question: Question,
    standings: Iterable[Standing],
    known: Mapping[str, Answer] = {},
) -> list[Answer]:
    """`known` has answers that were read before. They are used again if their files are as old."""

    def load(student: str) -> Answer:
        where, old = (course, assignment, question, student), known.get(student)
        return old if old and old.written_at == _written_at(*where) else read_answer(*where)[0]

    return [load(standing.student) for standing in markable(standings)]


def read_answer(
    course: Course, assignment: str, question: Question, student: str
) -> tuple[Answer, Excerpt]:
    # The version is read first, so that a regrade in between can only make a save fail.
    written_at = _written_at(course, assignment, question, student)
    record = read_record(course, assignment, student)
    version = answer_version(course, assignment, student, question.key, record)
    notebook = read_loosely(notebook_path(course, assignment, question, student))
    excerpt = _excerpt(notebook["cells"] if notebook else [], question)
    record = record or Record("graded")
    text = "\n\n".join(map(plain_text, excerpt.own))
    identity = digest_of(_essence(question, excerpt, record) or version)
    outputs = digest_of([_results(cell) for cell in excerpt.outputs])
    return Answer(student, text, identity, outputs, version, record, written_at), excerpt


def notebook_path(course: Course, assignment: str, question: Question, student: str) -> Path:
    return course.folder("autograded", assignment, student) / f"{question.notebook}.ipynb"


def _written_at(course: Course, assignment: str, question: Question, student: str) -> list[int]:
    paths = (
        record_path(course, assignment, student),
        notebook_path(course, assignment, question, student),
    )
    return [path.stat().st_mtime_ns for path in paths if path.exists()]


def _essence(question: Question, excerpt: Excerpt, record: Record) -> list[object]:
    """Empty where the work could be anywhere in what was handed in."""
    if question.kind == "test":
        if verdict := record.verdicts.get(question.key):
            return [verdict.score, verdict.mistake or verdict.message]
        return [_results(cell) for cell in excerpt.outputs]
    is_blank = all(_is_handed_out(cell, question) for cell in excerpt.own)
    if question.kind == "task" or is_blank:
        return []
    return [
        [_source(cell).rstrip(), _results(cell)]
        if cell["cell_type"] == "code"
        else [squeezed(_source(cell)), cell.get("attachments")]
        for cell in excerpt.own
    ]


def _excerpt(cells: Sequence[Json], question: Question) -> Excerpt:
    names = [nbgrader_fields(cell).get("grade_id") for cell in cells]
    if question.name not in names:
        return Excerpt([], [])
    place = names.index(question.name)
    above, cell, below = cells[:place][::-1], cells[place], cells[place + 1 :]
    if question.kind == "test":
        return Excerpt(_work_in_the_section(above, question)[::-1], [cell])
    if question.kind == "task":
        own = _work_in_the_section(below, question) or _work_in_the_section(above, question)[::-1]
    else:
        own = [*_added(above, question)[::-1], cell, *_added(below, question)]
    return Excerpt(own, _discussed([each for each in above if each not in own])[::-1])


def _work_in_the_section(cells: Sequence[Json], question: Question) -> list[Json]:
    """The student's own cells, as far as the instructor's next text."""
    found = []
    for cell in cells:
        if _role(cell) in ("answer", "written") or _is_added(cell, question):
            found.append(cell)
        elif cell["cell_type"] == "markdown" and _source(cell).strip():
            break
    return found


def _added(cells: Sequence[Json], question: Question) -> list[Json]:
    """The run of cells that the student put beside an answer, where it may go on."""
    found = []
    for cell in cells:
        if _is_added(cell, question):
            found.append(cell)
        elif _role(cell) != "plain" or _source(cell).strip():
            break
    return found


def _discussed(above: Sequence[Json]) -> list[Json]:
    found: list[Json] = []
    for cell in above:
        if _role(cell) != "test" and cell.get("outputs"):
            found.append(cell)
        if len(found) == MOST_OUTPUT_CELLS or (found and _role(cell) in ("written", "task")):
            break
    return found


def _role(cell: Json) -> str:
    return role_of(nbgrader_fields(cell))


def _source(cell: Json) -> str:
    return as_text(cell.get("source"))


def _is_handed_out(cell: Json, question: Question) -> bool:
    return (text := squeezed(_source(cell))) in question.handed_out or not text


def _is_added(cell: Json, question: Question) -> bool:
    return _role(cell) == "plain" and not _is_handed_out(cell, question)


def _results(cell: Json) -> list[object]:
    """A cell's outputs, without the counts and tracebacks in which equal ones differ."""
    outputs = cell.get("outputs")
    return [
        [as_dict(output).get(part) for part in ("text", "data", "ename", "evalue")]
        for output in (outputs if isinstance(outputs, list) else [])
    ]


def plain_text(cell: Json) -> str:
    text = _source(cell)
    is_defused = cell["cell_type"] == "markdown" and text.startswith("<div>")
    return html.unescape(nh3.clean(text, tags=set())) if is_defused else text
