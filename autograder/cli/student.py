"""Commands for students."""

import typer

app = typer.Typer()
