"""A graded class of any size, whose written answers are real ones."""

import csv
import json
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from autograder.base.files import digest_of, write_files
from autograder.desk.questions import load_questions, squeezed
from autograder.notebook.filling import filled_in, model_answers
from autograder.release.new_course import create_course
from autograder.store.course import Course
from autograder.store.recording import Recorder
from autograder.store.records import read_record, submission_digest
from autograder.store.scores import Outcome
from autograder.store.source import load_masters
from benchmarks.commands.classes import student_ids
from benchmarks.commands.running import output_of

ASSIGNMENT = "clustering"
PLACEHOLDER = "The answer of a real student goes here."
MOST_POINTS = 3


def real_answers(path: Path, size: int) -> list[tuple[str, int]]:
    """Texts and marks, from the questions that are marked out of as much as ours."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    fitting = {row["question"] for row in rows if int(row["mark"]) == MOST_POINTS}
    marks = {squeezed(r["answer"]): int(r["mark"]) for r in rows if r["question"] in fitting}
    return list(islice(cycle(marks.items()), size))


def build_class(folder: Path, texts: list[str]) -> list[str]:
    """Grade one notebook, and store a copy of it for each text. Return the written questions."""
    create_course(folder)
    course, students = Course.open(folder), student_ids(len(texts))
    masters = load_masters(course, ASSIGNMENT)
    written = [k for k, q in load_questions(course, ASSIGNMENT).items() if q.kind == "written"]
    handed_in = filled_in(masters, model_answers(masters) | dict.fromkeys(written, PLACEHOLDER))
    write_files(course.folder("submitted", ASSIGNMENT, students[0]), handed_in)
    output_of(folder, "course", "grade", ASSIGNMENT)

    record = read_record(course, ASSIGNMENT, students[0])
    autograded = course.folder("autograded", ASSIGNMENT, students[0])
    graded = {name: (autograded / name).read_bytes() for name in handed_in}
    scores = {key: verdict.score for key, verdict in record.verdicts.items()}
    recorder = Recorder(course, ASSIGNMENT, 0o644)
    for student, text in zip(students, texts, strict=True):
        write_files(course.folder("submitted", ASSIGNMENT, student), _with(text, handed_in))
        own = replace(
            record,
            submission_digest=submission_digest(course, ASSIGNMENT, student),
            bases=record.bases
            | {k: replace(record.bases[k], answer=digest_of(text)) for k in written},
        )
        recorder.record(Outcome(student, own, scores=scores, files=_with(text, graded)))
    return written


def _with(text: str, notebooks: dict[str, bytes]) -> dict[str, bytes]:
    old, new = PLACEHOLDER.encode(), json.dumps(text)[1:-1].encode()
    return {name: content.replace(old, new) for name, content in notebooks.items()}
