"""The `course` command. Each command imports its work when called, so that `--help` is instant."""

import sys

import typer

from autograder.base.errors import CourseError
from autograder.cli import (
    audit,
    authoring,
    demo,
    desk,
    grading,
    lms,
    pages,
    review,
    student,
    verify,
)
from autograder.cli.terminal import allow_any_character, say

app = typer.Typer(
    help="Ensembles & Clusters: study the course, or teach and grade it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (student, authoring, grading, review, lms, desk, audit, pages, demo, verify):
    app.add_typer(group.app)


def main() -> None:
    # jsonschema would spend a second building this optional IRI grammar, which notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    allow_any_character()
    try:
        app(prog_name="course")
    except (CourseError, OSError) as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)
