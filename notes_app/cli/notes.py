"""Commands for the notes and their index."""

import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from notes_app.cli.output import Json, ProgressLine, hit_lines, open_app, result
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.text import counted
from notes_app.memory.memories import KINDS
from notes_app.services.status import file_states, summary_lines


class Scope(StrEnum):
    notes = "notes"
    turns = "turns"
    memories = "memories"


def index(
    folder: Annotated[Path | None, typer.Argument(readable=False)] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Start from nothing.")] = False,
    keywords_only: Annotated[bool, typer.Option("--keywords-only", help="Leave the vectors for later.")] = False,
    as_json: Json = False,
) -> None:
    """Make FOLDER the notes folder, and bring its index up to date."""
    with open_app() as app, ProgressLine() as progress:
        done = app.index(folder, rebuild=rebuild, keywords_only=keywords_only, on_progress=progress)
    summary = (
        f"{counted(done.notes, 'note')} indexed, {counted(done.embedded, 'passage')} embedded, "
        f"{len(done.skipped):,} skipped."
    )
    result(as_json, asdict(done), [*(f"Skipped {skipped.path}: {skipped.reason}" for skipped in done.skipped), summary])


def search(
    query: Annotated[str, typer.Argument(help="With -, a query a line is read from standard input.")],
    scope: Annotated[Scope | None, typer.Option("--in", help="Only this kind.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 10,
    tag: str | None = None,
    under: Annotated[str | None, typer.Option(help="A subfolder.")] = None,
    after: Annotated[str | None, typer.Option(help="YYYY-MM-DD, inclusive.")] = None,
    before: Annotated[str | None, typer.Option(help="YYYY-MM-DD, inclusive.")] = None,
    project: str | None = None,
    kind: Annotated[str | None, typer.Option(help="A kind of memory.")] = None,
    as_json: Json = False,
) -> None:
    """Search notes, earlier turns and memories. It needs no API key."""
    try:
        filters = Filters(tag, under, after, before, project, kind)
    except NotesError as error:
        raise typer.BadParameter(str(error)) from None
    if kind not in (None, *KINDS):
        raise typer.BadParameter(f"--kind is one of: {', '.join(KINDS)}.")
    with open_app() as app:
        app.refresh(notes=scope in (None, Scope.notes))
        if scope is Scope.notes and not app.settings.current.folder:
            app.notify("No notes folder is chosen yet. Run: notes-app index FOLDER")
        elif waiting := app.library.embedder.waiting():
            app.notify(f"Only keywords find {counted(waiting, 'passage')} for now. Run notes-app index to finish.")
        for line in sys.stdin if query == "-" else [query]:
            hits = app.search(line.strip(), scope=scope, limit=limit, filters=filters)
            result(as_json, {"hits": [hit.to_json() for hit in hits]}, hit_lines(hits) if hits else ["Nothing found."])


def status(
    files: Annotated[bool, typer.Option("--files", help="List every note as indexed or waiting.")] = False,
    as_json: Json = False,
) -> None:
    """Show the folder, counts, skipped files, model and store."""
    with open_app() as app:
        app.share_memories()
        values = app.status()
        if files:
            values["files"] = [
                {"path": path, "state": state} for path, state, _ in file_states(app.library) if state != "skipped"
            ]
        lines = [*summary_lines(values), f"This month: {app.spending.this_month()}"]
    lines += [f"{entry['state'].title()} {entry['path']}" for entry in values.get("files", ())]
    result(as_json, values, lines + [f"Skipped {entry['path']}: {entry['reason']}" for entry in values["skipped"]])


def exclude(
    pattern: str,
    remove: Annotated[bool, typer.Option("--remove", help="Lift this exclusion instead.")] = False,
    as_json: Json = False,
) -> None:
    """Keep what a gitignore-style pattern matches out of the index, the tools and all later requests."""
    with open_app() as app:
        before, patterns = app.library.notes.count(), app.settings.current.exclusions
        if not remove:
            app.exclude(pattern)
        elif pattern in patterns:
            app.set_exclusions([other for other in patterns if other != pattern])
        else:
            raise NotesError(f"{pattern} is not among the exclusions.")
        app.library.sync_stores()
        dropped = before - app.library.notes.count()
        if not remove and not dropped:
            app.notify(f"No indexed note matches {pattern}. Patterns are relative to the notes folder.")
        said = (
            f"{pattern} is no longer excluded."
            if remove
            else f"Excluded {pattern}, which dropped {counted(dropped, 'note')} from the index."
        )
        result(as_json, {"exclusions": app.settings.current.exclusions, "dropped": dropped}, [said])
