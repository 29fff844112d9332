"""Commands that write pages to read."""

import typer

app = typer.Typer()
