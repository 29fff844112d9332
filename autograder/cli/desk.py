"""The command that opens the marking desk."""

import getpass
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from autograder.cli.terminal import say

app = typer.Typer()
URL = "The address at which markers reach the desk, if a proxy stands before it."


@app.command(rich_help_panel="For instructors")
def mark(
    assignment: Annotated[str | None, typer.Argument(help="Open this assignment.")] = None,
    marker: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give this marker a link. Repeatable.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Or the next free one.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    url: Annotated[str, typer.Option(help=URL, show_default=False)] = "",
    host: Annotated[str, typer.Option(help="Listen here. Others need TLS.")] = "127.0.0.1",
    certfile: Annotated[Path | None, typer.Option(help="A TLS certificate.")] = None,
    keyfile: Annotated[Path | None, typer.Option(help="The certificate's key.")] = None,
) -> None:
    """Mark answers, override tests and settle doubts, in a browser."""
    import asyncio
    import webbrowser

    from autograder.desk.answers import markable
    from autograder.desk.server import Place, Server
    from autograder.store.course import Course
    from autograder.store.standings import load_standings

    def say_what_is_left() -> None:
        if name:
            work = markable(load_standings(course, name))
            say(f"Answers left to mark: {sum(len(standing.unmarked) for standing in work)}.")

    def greet() -> None:
        first, *others = markers = server.door.markers
        for each in markers:
            say(f"The desk{f' for {each}' if marker else ''} is at {server.link(each, name)}")
        say("Marks are saved as you enter them. Press Ctrl-C here when you have finished.")
        if browser and not others:  # Some browsers return only when they are closed.
            link = server.link(first, name, works_once=True)
            Thread(target=webbrowser.open, args=[link], daemon=True).start()

    course, name = Course.open(), (assignment or "").rstrip("/")
    say_what_is_left()
    user = "".join(filter(str.isalnum, getpass.getuser()))[:40] or "instructor"
    server = Server(course, marker or [user], Place(host, port, url, certfile, keyfile))
    with suppress(KeyboardInterrupt):
        asyncio.run(server.serve(greet))
    say_what_is_left()
    say(f"Next: course feedback {name or 'ASSIGNMENT'}")
