"""One row a student, as CSV for a spreadsheet or JSON for a program."""

import csv
import io
import json
import re

from autograder.store.standing import Result

# A spreadsheet that splits on semicolons starts a new cell after each one.
FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def as_json(results: list[Result]) -> str:
    rows = [
        {
            "student": result.student,
            "status": result.status,
            "score": result.score,
            "max_score": result.max_score,
            "late": result.late,
            "cells": {mark.key: mark.score for mark in result.marks},
            "flags": result.flags,
            "name": result.name,
            "final": result.is_final,
            "penalty": result.penalty,
            "seconds_late": result.seconds_late,
        }
        for result in results
    ]
    return json.dumps(rows, indent=1) + "\n"


def as_csv(results: list[Result]) -> str:
    """`score` holds final scores only, so that a column copied to an LMS holds no half grades."""
    questions = [mark.key for mark in results[0].marks] if results else []
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    summary = "student name email status score max_score score_so_far late hours_late penalty"
    writer.writerow(map(_cell, [*summary.split(), *questions, "flags"]))
    for result in results:
        row = [
            result.student,
            result.name,
            result.email,
            standing(result),
            result.score if result.is_final else None,
            result.max_score,
            None if result.is_final else result.score,
            "yes" if result.late else "no",
            result.seconds_late / 3600 or None,
            result.penalty or None,
            *(mark.score for mark in result.marks),
            " ".join(result.flags),
        ]
        writer.writerow(map(_cell, row))
    return output.getvalue()


def standing(result: Result) -> str:
    """The status, with graded work that is not final told apart."""
    if result.status != "graded" or result.is_final:
        return result.status
    return "unmarked" if any(mark.score is None for mark in result.marks) else "provisional"


def number(value: float, digits: int = 4) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return number(value)
    text = "".join(letter if letter.isprintable() else " " for letter in str(value or ""))
    return FORMULA_START.sub(r"\1'", text)
