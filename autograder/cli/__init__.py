"""The `course` command. Each command imports its work when called, so that `--help` is instant."""

import typer

from autograder.cli import (
    audit,
    authoring,
    demo,
    desk,
    grading,
    lms,
    lms_canvas,
    pages,
    review,
    student,
    verify,
)
from autograder.cli.terminal import run

app = typer.Typer(
    help="Ensembles & Clusters: study the course, or teach and grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (student, authoring, grading, review, lms, desk, audit, pages, demo, verify):
    app.add_typer(group.app)
app.callback()(lms_canvas.withhold_token)


def main() -> None:
    run(app)
