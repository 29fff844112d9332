"""Commands that set a course up and release its assignments."""

import typer

app = typer.Typer()
