"""One row a student, as CSV for a spreadsheet or JSON for a program."""

import csv
import io
import json
import re

from autograder.store.standing import Standing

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


def as_csv(standings: list[Standing]) -> str:
    """`score` holds final scores only, so that a column copied to an LMS holds no half grades."""
    questions = [grade.key for grade in standings[0].grades] if standings else []
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    summary = "student name email status score max_score score_so_far late hours_late penalty"
    writer.writerow(map(_cell, [*summary.split(), *questions, "flags"]))
    for standing in standings:
        row = [
            standing.student,
            standing.name,
            standing.email,
            standing.status,
            standing.score if standing.is_final else None,
            standing.max_score,
            None if standing.is_final else standing.score,
            "yes" if standing.lateness.is_late else "no",
            standing.lateness.seconds / 3600 or None,
            standing.penalty or None,
            *(grade.score for grade in standing.grades),
            " ".join(standing.flags),
        ]
        writer.writerow(map(_cell, row))
    return output.getvalue()


def number(value: float, digits: int = 4) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return number(value)
    text = "".join(letter if letter.isprintable() else " " for letter in str(value or ""))
    return FORMULA_START.sub(r"\1'", text)
