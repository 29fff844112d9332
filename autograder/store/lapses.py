"""A manual mark belongs to the answer that it was given for, and lapses when that changes.

Marks may be typed into any of nbgrader's tools, which keep no digest. So grading notes what a mark
on each cell would be for, and the next grading compares. nbgrader's `needs_manual_grade` is set on
a lapsed mark, and whatever saves the mark again clears it.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.notebook.answers import answer_digests
from autograder.notes import Note
from autograder.store.records import Basis, LapsedMark, Record
from autograder.store.scores import Outcome
from autograder.store.standing import Grade

UNKNOWN_ANSWER = ""


def with_lapses(
    outcome: Outcome, before: Record, grades: Mapping[str, Grade], autograded: Path
) -> Record:
    """Return the outcome's record, with the marks in `grades` that were for something else."""
    now = outcome.record.bases
    earlier = before.bases or _unrecorded_bases(outcome, grades, autograded)
    lapsed = {}
    for key, grade in grades.items():
        basis = _lapsed_basis(grade, before) or earlier.get(key)
        # Held work has no bases, so each of its marks waits until it is graded.
        if grade.is_marked and basis and (key not in now or _reason(grade, basis, now[key])):
            lapsed[key] = LapsedMark(basis, grade.manual, grade.extra)
    # A removed question's marks come back with it.
    lapsed |= {key: mark for key, mark in before.lapsed.items() if key not in grades}
    return replace(outcome.record, bases=earlier | now, lapsed=lapsed)


def lapse_of(grade: Grade, record: Record) -> Note | None:
    """Say why the mark does not count as it stands, if it does not."""
    if not (basis := _lapsed_basis(grade, record)):
        return None
    now = record.bases.get(grade.key, Basis("now", grade.max_score, grade.auto))
    kind = _reason(grade, basis, now)
    given = (basis.auto or 0.0) if grade.manual is None else grade.manual
    old = f"{given + grade.extra:g} of {basis.max_score:g}"
    work = record.submission_digest if basis.answer == UNKNOWN_ANSWER else now.answer
    about = f"{old} {work} {now.max_score} {now.auto}"
    return Note(kind, grade.key, old, {grade.key: grade.max_score}, about) if kind else None


def _lapsed_basis(grade: Grade, record: Record) -> Basis | None:
    if not (grade.is_marked and grade.needs_manual_grade):
        return None
    if not record.bases:  # Graded by stock nbgrader or in format 1, where only the flag tells.
        return Basis(UNKNOWN_ANSWER, grade.max_score, grade.auto)
    mark = record.lapsed.get(grade.key)
    return mark.basis if mark and (mark.manual, mark.extra) == (grade.manual, grade.extra) else None


def _reason(grade: Grade, then: Basis, now: Basis) -> str:
    if grade.manual == now.auto and not grade.extra:
        return ""  # The mark changes nothing.
    if then.answer != now.answer:
        return "override_overtaken" if grade.kind == "test" else "answer_changed"
    if then.max_score != now.max_score:
        return "points_changed"
    return "override_overtaken" if grade.kind == "test" and then.auto != now.auto else ""


def _unrecorded_bases(
    outcome: Outcome, grades: Mapping[str, Grade], autograded: Path
) -> dict[str, Basis]:
    """Where no record says what the marks were for, the notebooks that were marked do."""
    bases = {}
    for notebook in {grade.notebook for grade in grades.values() if grade.is_marked}:
        name = f"{notebook}.ipynb"
        old = _answers_in((autograded / name).read_bytes() if (autograded / name).exists() else b"")
        new = _answers_in(outcome.files.get(name, b""))
        for key, grade in grades.items():
            if grade.notebook == notebook:
                answer, points = old.get(grade.name, (UNKNOWN_ANSWER, grade.max_score))
                is_same = outcome.is_same_work or answer == new.get(grade.name, [None])[0]
                if is_same and key in outcome.record.bases:
                    answer = outcome.record.bases[key].answer
                bases[key] = Basis(answer, points, grade.auto)
    return bases


def _answers_in(content: bytes) -> dict[str, tuple[str, float]]:
    """Each answer's digest and points. A damaged notebook has none."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        cells = json.loads(content)["cells"]
        tags = (cell["metadata"].get("nbgrader", {}) for cell in cells)
        points = {each.get("grade_id"): each.get("points") for each in tags}
        return {
            name: (digest, float(points[name])) for name, digest in answer_digests(cells).items()
        }
    return {}
