"""The `changes` commands, and `tick`, `add` and `clip`."""

import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from notes_app.app import NotesApp
from notes_app.cli.filters import InFolder
from notes_app.cli.output import Json, open_app, result, warn
from notes_app.core.times import iso
from notes_app.proposals.change import HunkKey, NoteChange
from notes_app.proposals.diffs import as_unified

commands = typer.Typer(rich_markup_mode=None, invoke_without_command=True)
Id = Annotated[str, typer.Argument(metavar="ID")]


@commands.callback()
def changes(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Also those that were decided.")] = False,
    as_json: Json = False,
) -> None:
    """List the changes to notes that wait for you, or apply, reject or undo one."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        with open_app() as app:
            listed = app.changes.listed(everything=everything)
            lines = [line for change in listed for line in change_lines(change)]
            nothing = "There are no changes." if everything else "No change is waiting."
            result(as_json, {"changes": changes_json(app, listed)}, lines or [nothing])


@commands.command()
def apply(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    without: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Leave out its Nth part. It can be repeated.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write changes to the notes, if they still fit."""
    if without and len(ids) > 1:
        raise typer.BadParameter("--without is for one change at a time.")
    with open_app() as app:
        known = {change.id: change for change in app.changes.listed(everything=True)}
        left_out = {id_: _hunks_numbered(known[id_], without or []) if id_ in known else [] for id_ in ids}
        problems = app.changes.apply_all(left_out)
        done = [change for change in app.changes.listed(everything=True) if change.id in left_out.keys() - problems]
        if done:
            lines = [f"Applied: {each.summary}. To take it back: notes-app changes undo {each.id}" for each in done]
            result(as_json or context.obj, {"changes": changes_json(app, done)}, lines)
    for id_, problem in problems.items():
        warn(problem)
        if id_ in known and known[id_].is_waiting and (conversation := known[id_].origin.conversation):
            warn(f'To have it proposed anew: notes-app ask "Propose that again." --conversation {conversation}')
    if problems:
        raise typer.Exit(1)


@commands.command()
def reject(context: typer.Context, id_: Id, as_json: Json = False) -> None:
    """Turn a change down."""
    with open_app() as app:
        _show(app, app.changes.reject(id_), as_json or context.obj)


@commands.command()
def undo(context: typer.Context, id_: Id, as_json: Json = False) -> None:
    """Take back a change that was applied, and keep what you have written since."""
    with open_app() as app:
        _show(app, app.changes.undo(id_), as_json or context.obj)


@commands.command()
def forget(context: typer.Context, id_: Id, as_json: Json = False) -> None:
    """Erase the app's record of a change, with its copies of the notes. It can then no longer be undone."""
    with open_app() as app:
        app.changes.forget(id_)
    result(as_json or context.obj, {"forgotten": id_}, ["Forgotten. Backups made earlier still hold it."])


def tick(
    path: Annotated[str, typer.Argument(metavar="PATH")],
    line: Annotated[int, typer.Argument(metavar="LINE", min=1)],
    folder: InFolder = None,
    as_json: Json = False,
) -> None:
    """Complete a task at once. PATH and LINE are as `tasks` gives them."""
    with open_app() as app:
        _show_written(app, app.changes.tick(path, line, folder or ""), as_json)


def add(
    text: Annotated[str, typer.Argument(help="With -, it is read from standard input.")],
    to: Annotated[str, typer.Option(metavar="NOTE", help="A note's name or path, or a day.")] = "",
    as_json: Json = False,
) -> None:
    """Add a line to today's note, or to another, at once."""
    with open_app() as app:
        _show_written(app, app.editing.add_line(sys.stdin.read() if text == "-" else text, to), as_json)


def clip(
    url: str,
    to: Annotated[str, typer.Option(metavar="FOLDER", help="A subfolder, or the name of a notes folder.")] = "",
    as_json: Json = False,
) -> None:
    """Keep a web page's main text as a new note, at once."""
    with open_app() as app:
        change = app.editing.clip(url, to)
        said = f"Kept as {change.note.label}. To take it back: notes-app changes undo {change.id}"
        result(as_json, {"changes": changes_json(app, [change])}, [said])


def _show_written(app: NotesApp, change: NoteChange, as_json: bool) -> None:
    lines = [as_unified(change.diffs), f"To take it back: notes-app changes undo {change.id}"]
    result(as_json, {"changes": changes_json(app, [change])}, lines)


def _show(app: NotesApp, change: NoteChange, as_json: bool) -> None:
    said = f"{change.state.capitalize()}: {change.summary}."
    result(as_json, {"changes": changes_json(app, [change])}, [said])


def changes_json(app: NotesApp, listed: list[NoteChange]) -> list[dict[str, Any]]:
    main_name = app.settings.read().main_name
    return [
        {
            "id": change.id,
            "path": change.path,
            "new_path": change.diffs[0].new_path if change.diffs[0].moves else None,
            "paths": [diff.path for diff in change.diffs],
            "folder": change.folder or main_name,
            "state": change.state,
            "diff": as_unified(change.diffs),
            "author": change.origin.author,
            "conversation": change.origin.conversation or None,
            "time": iso(change.decided or change.created),
            "problem": change.problem or None,
        }
        for change in listed
    ]


def change_lines(change: NoteChange) -> Iterator[str]:
    when = iso(change.decided or change.created)[:16].replace("T", " ")
    yield f"{change.id}  {change.state}  {change.summary}  ({change.origin.author}, {when})"
    if change.remark and change.is_waiting:
        yield change.remark
    if change.problem:
        yield change.problem
    places = [f"{change.diffs[file].path} line {change.diffs[file].hunks[hunk].line}" for file, hunk in change.hunks]
    if change.is_waiting and len(places) > 1:
        yield "Parts: " + ", ".join(f"{number} ({place})" for number, place in enumerate(places, 1))
    yield as_unified(change.diffs)


def _hunks_numbered(change: NoteChange, numbers: list[int]) -> list[HunkKey]:
    if not all(1 <= number <= len(change.hunks) for number in numbers):
        raise typer.BadParameter(f"That change has parts 1 to {len(change.hunks)}.")
    return [change.hunks[number - 1] for number in numbers]
