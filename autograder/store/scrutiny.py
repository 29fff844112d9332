"""The doubts that only the gradebook as it is now can raise: odd marks, and faulty tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.notes import Note
from autograder.store.records import Record
from autograder.store.standing import Grade, Standing

# Extra credit is outsized above both its cell's points and the first of these shares of the
# assignment, or when all of it together is above the second.
EXTRA_IN_A_CELL, EXTRA_IN_ALL = 0.1, 0.5


def odd_marks(grades: Sequence[Grade]) -> Iterator[Note]:
    whole = sum(grade.max_score for grade in grades)
    is_too_much = sum(abs(grade.extra) for grade in grades) > EXTRA_IN_ALL * whole
    for grade in grades:
        if grade.manual is not None and not 0 <= grade.manual <= grade.max_score:
            excess = max(grade.manual - grade.max_score, -grade.manual)
            detail = f"{grade.manual:g} of {grade.max_score:g}"
            yield Note("mark_out_of_range", grade.key, detail, {grade.key: excess}, about=detail)
        if grade.extra and (
            is_too_much or abs(grade.extra) > max(grade.max_score, EXTRA_IN_A_CELL * whole)
        ):
            detail, stakes = f"{grade.extra:g}", {grade.key: abs(grade.extra)}
            yield Note("outsized_extra_credit", grade.key, detail, stakes, about=detail)


def with_faulty_tests(standings: list[Standing], control: Record) -> list[Standing]:
    """Doubt each test on which the master loses points and which no student passes."""
    passed = {
        grade.key
        for standing in standings
        for grade in standing.grades
        if grade.auto == grade.max_score
        and not any(grade.key in note.stakes for note in standing.weighing("doubt"))
    }
    faulty = {
        key: verdict
        for key, verdict in control.verdicts.items()
        if key not in passed and verdict.score < control.bases[key].max_score
    }

    def doubted(standing: Standing) -> Standing:
        lost = {g.key: g.max_score - (g.auto or 0) for g in standing.grades if g.key in faulty}
        failed = {g.key for g in standing.grades if g.key in faulty and not g.auto}
        # The one doubt about the test stands for each student's own about the same points.
        notes = [
            note
            for note in standing.notes
            if not (note.waits_for_marks and note.stakes.keys() <= failed)
        ]
        for key, points in lost.items():
            test = control.bases[key].test
            notes.append(Note("faulty_test", key, faulty[key].mistake, {key: points}, about=test))
        return replace(standing, notes=notes)

    return [doubted(s) if faulty and s.is_scored else s for s in standings]
