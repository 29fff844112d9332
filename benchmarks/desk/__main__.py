"""Measure marking at the desk beside Formgrader, and count the marks that four markers lose.

ANSWERS is a CSV file with the columns question, mark and answer, such as the Hewlett Foundation's
ASAP Short Answer Scoring set. Exits with 1 if a mark is lost or wrong. Run it on an idle machine.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from autograder.store.course import Course
from benchmarks.commands.classes import student_ids
from benchmarks.commands.running import Row
from benchmarks.desk.at_once import mark_at_once
from benchmarks.desk.by_keyboard import at_the_desk, in_formgrader
from benchmarks.desk.marked_class import ASSIGNMENT, build_class, real_answers

PARTS = ("keyboard", "markers")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.desk", description=__doc__)
    parser.add_argument("answers", type=Path, metavar="ANSWERS")
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--sample", type=int, default=30, help="answers marked in the browser")
    parser.add_argument("--peer-sample", type=int, default=3, help="answers opened in Formgrader")
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()

    answers = real_answers(options.answers, options.students)
    marks = dict(zip(student_ids(len(answers)), (mark for _, mark in answers), strict=True))
    all_agree = True
    print("| What | Ours | Peer | Result | Target | Answers |\n|---|--:|---|--:|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "course"
        first, second, *_ = build_class(folder, [text for text, _ in answers])
        rows = {
            "keyboard": _by_keyboard(folder, first, marks, options.sample, options.peer_sample),
            "markers": _at_once(folder, second, marks),
        }
        for part in [options.only] if options.only else PARTS:
            for row in rows[part]:
                print(row, flush=True)
                all_agree &= row.agrees is not False
    return 0 if all_agree else 1


def _by_keyboard(
    folder: Path, key: str, marks: dict[str, int], sample: int, peer_sample: int
) -> Iterator[Row]:
    ours, theirs = at_the_desk(folder, marks, sample), in_formgrader(folder, key, peer_sample)

    def timed(what: str, own: float, peers: float, limit: float = 0) -> Row:
        target, is_met = (f"{limit:g} s", own <= limit) if limit else ("", None)
        peer = f"Formgrader: {peers:.2f} s"
        return Row(what, f"{own:.3f} s", peer, f"{peers / own:.1f}x", target, is_met)

    yield timed("Starting the server", ours.start_seconds, theirs.start_seconds)
    first_page = f"First page, {len(marks):,} students"
    yield timed(first_page, ours.first_page_seconds, theirs.first_page_seconds, 2)
    yield timed(
        "A question's first answer", ours.first_answer_seconds, theirs.first_answer_seconds, 2
    )
    for words, pick in (("median", median), ("slowest", max)):
        yield timed(
            f"Next answer, {words}", pick(ours.next_seconds), pick(theirs.next_seconds), 0.1
        )
    stored = {student: points for student, (points, _) in _stored(folder, key).items()}
    keys = f"{median(ours.keys):g}, at most {max(ours.keys)}"
    yield Row("Keys for an answer", keys, "", "", "3", max(ours.keys) <= 3, stored == ours.given)
    own, peers = (f"{s.page_loads / len(s.next_seconds):g}" for s in (ours, theirs))
    yield Row("Page loads for an answer", own, f"Formgrader: {peers}", "", "0", not ours.page_loads)


def _at_once(folder: Path, key: str, marks: dict[str, int]) -> Iterator[Row]:
    started = time.perf_counter()
    saves = mark_at_once(folder, key, marks)
    seconds, stored = time.perf_counter() - started, _stored(folder, key)
    kept = {
        student
        for student, marker in saves
        if student in stored
        and stored[student][0] == marks[student]
        and stored[student][1].endswith(f"By {marker}.")
    }
    lost, is_whole = len(marks) - len(kept), len(kept) == len(saves) == len(marks)
    what = f"Four markers on two desks, {len(marks):,} marks"
    yield Row(what, f"{seconds:.0f} s", "", f"{lost} lost", "none lost", not lost, is_whole)


def _stored(folder: Path, key: str) -> dict[str, tuple[float, str]]:
    """The marks and comments, as nbgrader reads them."""
    notebook, _, name = key.partition("/")
    with Course.open(folder).gradebook() as gradebook:
        cell = gradebook.find_grade_cell(name, notebook, ASSIGNMENT)
        comments = gradebook.find_solution_cell(name, notebook, ASSIGNMENT).comments
        texts = {comment.notebook_id: comment.comment for comment in comments}
        return {
            grade.student.id: (grade.score, texts[grade.notebook_id])
            for grade in cell.grades
            if not grade.needs_manual_grade
        }


if __name__ == "__main__":
    sys.exit(main())
