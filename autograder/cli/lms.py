"""Commands that take work from an LMS and give grades back."""

import typer

app = typer.Typer()
