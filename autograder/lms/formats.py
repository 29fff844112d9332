"""One row a student, as CSV for a spreadsheet or JSON for a program."""

import csv
import io
import json
import re

from autograder.store.standing import Standing
from autograder.store.term import NOT_FINAL, Term

# A spreadsheet that splits on semicolons starts a new cell after each one.
FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def as_json(standings: list[Standing]) -> str:
    rows = [
        {
            "student": standing.student,
            "status": standing.status if standing.score is None else "graded",
            "score": standing.score,
            "max_score": standing.max_score,
            "late": standing.lateness.is_late,
            "cells": {grade.key: grade.score for grade in standing.grades},
            "flags": standing.flags,
            "name": standing.name,
            "final": standing.is_final,
            "penalty": standing.penalty,
            "seconds_late": standing.lateness.seconds,
        }
        for standing in standings
    ]
    return json.dumps(rows, indent=1) + "\n"


def term_as_json(term: Term) -> str:
    rows = [
        {
            "student": student.id,
            "name": student.name,
            "total": student.total,
            "max_total": student.max_total,
            "late_days_used": student.late_days_used,
            "assignments": {
                name: {
                    "status": s.status,
                    "score": s.score if s.is_final else None,
                    "max_score": s.max_score,
                }
                for name, s in student.standings.items()
            },
        }
        for student in term.students
    ]
    return json.dumps(rows, indent=1) + "\n"


def term_as_csv(term: Term) -> str:
    """A cell holds a final score, and is otherwise empty. The last columns say why."""
    header = ["student", "name", "email", *term.assignments, "total", "max_total"]
    rows: list[list[object]] = [[*header, "late_days_used", "missing", "excused", "not_final"]]
    for student in term.students:
        standings = [student.standings.get(name) for name in term.assignments]
        rows.append(
            [
                student.id,
                student.name,
                student.email,
                *(s.score if s and s.is_final else None for s in standings),
                student.total,
                student.max_total,
                student.late_days_used,
                " ".join(student.assignments("missing")),
                " ".join(student.assignments("excused")),
                " ".join(student.assignments(*NOT_FINAL)),
            ]
        )
    return _written(rows)


def as_csv(standings: list[Standing]) -> str:
    """`score` holds final scores only, so that a column copied to an LMS holds no half grades."""
    questions = [grade.key for grade in standings[0].grades] if standings else []
    summary = "student name email status score max_score score_so_far late hours_late penalty"
    rows: list[list[object]] = [[*summary.split(), *questions, "flags"]]
    for standing in standings:
        row: list[object] = [
            standing.student,
            standing.name,
            standing.email,
            standing.status,
            standing.score if standing.is_final else None,
            standing.max_score,
            None if standing.is_final else standing.score,
            _late(standing),
            standing.lateness.seconds / 3600 or None,
            standing.penalty or None,
            *(grade.score for grade in standing.grades),
            " ".join(standing.flags),
        ]
        rows.append(row)
    return _written(rows)


def number(value: float, digits: int = 4) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def _late(standing: Standing) -> str:
    if any(
        note.kind in ("time_unknown", "time_unread") for note in standing.weighing("doubt", "flag")
    ):
        return "unknown"
    return "yes" if standing.lateness.is_late else "no"


def _written(rows: list[list[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return output.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return number(value)
    text = "".join(letter if letter.isprintable() else " " for letter in str(value or ""))
    return FORMULA_START.sub(r"\1'", text)
