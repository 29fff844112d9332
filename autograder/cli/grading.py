"""Commands that grade a class."""

import typer

app = typer.Typer()
