"""The arguments and questions that the LMS commands share."""

import sys
from typing import Annotated

import typer

from autograder.cli.terminal import say

PANEL = "For instructors"


def folder_name(name: str | None) -> str | None:
    return name and name.rstrip("/")


Assignment = Annotated[
    str, typer.Argument(help="A folder's name in source/.", callback=folder_name)
]
Student = Annotated[str, typer.Argument(help="A student's id, as `course export` shows it.")]
Scale = Annotated[bool, typer.Option("--scale", help="Convert scores to the LMS's maximum.")]
Force = Annotated[
    bool, typer.Option("--force", help="Take the work even if it looks like another assignment's.")
]


def choose(question: str, options: list[str]) -> int:
    say(question, err=True)
    numbers = [str(number) for number in range(1, len(options) + 1)]
    for number, option in zip(numbers, options, strict=True):
        say(f"{number:>4}  {option}", err=True)
    while True:
        # A prompt of typer's would write to standard output, where the grades may be going.
        say(f"Give its number, from 1 to {len(options)}:", err=True)
        if not (answer := sys.stdin.readline()):
            raise typer.Abort
        if answer.strip() in numbers:
            return numbers.index(answer.strip())
