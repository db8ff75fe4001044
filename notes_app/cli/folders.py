"""The `folders` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from notes_app.app import NotesApp
from notes_app.cli.output import Json, open_app, result

commands = typer.Typer(rich_markup_mode=None, invoke_without_command=True)


@commands.callback()
def folders(context: typer.Context, as_json: Json = False) -> None:
    """List the notes folders, or add or remove one."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        with open_app() as app:
            app.refresh()
            _show(app, as_json)


@commands.command()
def add(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(readable=False)],
    name: Annotated[str | None, typer.Option(help="By default, the folder's own.")] = None,
    as_json: Json = False,
) -> None:
    """Search, watch and cite this folder together with the others."""
    with open_app() as app:
        app.folders.add(path, name)
        app.searches.prepare("notes")
        _show(app, as_json or context.obj)


@commands.command()
def remove(context: typer.Context, name: str, as_json: Json = False) -> None:
    """Take a folder's notes out of the index. Its files are not touched."""
    with open_app() as app:
        app.folders.remove(name)
        _show(app, as_json or context.obj)


def _show(app: NotesApp, as_json: bool) -> None:
    listed = app.folders.listed()
    lines = [f"{each.name}{' (main)' if each.main else ''}: {each.path} ({each.state})" for each in listed]
    result(as_json, {"folders": list(map(asdict, listed))}, lines or ["No notes folder is chosen yet."])
