"""The command that proves that notebooks reproduce."""

import typer

app = typer.Typer()
