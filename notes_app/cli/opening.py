"""The `open` command."""

from collections.abc import Callable
from typing import Annotated

import typer

from notes_app.cli.output import open_app
from notes_app.services.second_launch import Request
from notes_app.services.window import WindowService


def open_command(open_window: Callable[[], int]) -> Callable[..., None]:
    def open_(
        what: Annotated[
            str | None, typer.Argument(metavar="[NOTE | TEXT]", help="A note's name or path; with --ask, a question.")
        ] = None,
        ask: Annotated[bool, typer.Option("--ask", help="Start a new conversation, with TEXT in the box.")] = False,
    ) -> None:
        """Bring the window forward, at a note or a new question. It is made to be bound to a key of the system."""
        request = Request(question=what or "") if ask else Request()
        if what and not ask:
            with open_app() as app:
                app.refresh()
                hit = app.browsing.follow(what)
            request = Request(note=hit.label, line=hit.lines[0])
        if not WindowService().hand_over(request):
            raise typer.Exit(open_window())

    return open_
