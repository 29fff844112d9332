"""The command that prints the audit."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.base.wording import counted, points
from autograder.cli.terminal import say

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from autograder.desk.audit.alike import Likeness
    from autograder.desk.audit.second_look import Outlier, Tendency

app = typer.Typer()
MOST_PRINTED = 15


@app.command(rich_help_panel="For instructors")
def audit(
    assignment: Annotated[str, typer.Argument(help="A folder's name in source/.")],
    form: Annotated[
        Literal["text", "json"], typer.Option("--format", help="JSON for a program.")
    ] = "text",
) -> None:
    """List marks that are worth a second look, and work that is alike. It changes nothing."""
    from autograder.desk.audit.second_look import second_look
    from autograder.desk.audit.writing import read_writing
    from autograder.store.course import Course
    from autograder.store.outline import Outline
    from autograder.store.standing import distinct_work
    from autograder.store.standings import load_standings

    course, assignment = Course.open(), assignment.rstrip("/")
    standings = distinct_work(load_standings(course, assignment))
    writing = read_writing(course, assignment, standings)
    outliers, tendencies = second_look(course, assignment, standings, writing.works)
    likenesses = writing.comparison.likenesses
    if form == "json":
        typer.echo(json.dumps(_as_json(outliers, tendencies, likenesses), indent=1))
        return
    titles = Outline(course, assignment).titles
    _show_marks(outliers, tendencies, titles)
    _show_alike(likenesses, titles)
    say(
        f"\nCompared the graded work of {counted(len(writing.works), 'student')}. No score changed."
    )
    if outliers or likenesses:
        say(f"Next: course mark {assignment}, whose Audit page shows the answers side by side")


def _show_marks(
    outliers: "Sequence[Outlier]", tendencies: "Sequence[Tendency]", titles: "Mapping[str, str]"
) -> None:
    say(f"A second look: {counted(len(outliers), 'mark')} far from those of similar answers.")
    for outlier in outliers[:MOST_PRINTED]:
        grade = outlier.answer.grade
        others = ", ".join(points(other.grade.manual or 0) for other in outlier.neighbours)
        say(
            f"  {outlier.answer.student}: {grade.manual:g} of {grade.max_score:g} on "
            f"{titles.get(grade.key, grade.key)}; the most similar answers have {others}"
        )
    if len(outliers) > MOST_PRINTED:
        say(f"  ... and {len(outliers) - MOST_PRINTED} more")
    for tendency in tendencies:
        say(tendency.words)


def _show_alike(likenesses: "Sequence[Likeness]", titles: "Mapping[str, str]") -> None:
    proviso = " Likeness is not proof: read the work, and ask." * bool(likenesses)
    say(f"\nWork that is alike: {counted(len(likenesses), 'group')}.{proviso}")
    for likeness in likenesses:
        who = ", ".join([*likeness.students, *["the model answers"] * likeness.has_model])
        say(f"  {who}: {', '.join(titles.get(cell, cell) for cell in likeness.cells[:3])}")


def _as_json(
    outliers: "Sequence[Outlier]", tendencies: "Sequence[Tendency]", alike: "Sequence[Likeness]"
) -> dict[str, object]:
    return {
        "second_look": [
            {
                "student": each.answer.student,
                "cell": each.answer.grade.key,
                "mark": each.answer.grade.manual,
                "max_score": each.answer.grade.max_score,
                "distance": round(each.distance, 3),
                "neighbours": [
                    {"student": other.student, "mark": other.grade.manual}
                    for other in each.neighbours
                ],
            }
            for each in outliers
        ],
        "markers": list(map(vars, tendencies)),
        "alike": [
            {"students": each.students, "cells": each.cells}
            | {"strength": round(each.strength, 2), "model": each.has_model}
            for each in alike
        ],
    }
