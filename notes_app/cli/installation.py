"""The commands about the installation: `backup`, `restore`, `config`, `status`, `doctor` and `open`."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from notes_app.app import NotesApp
from notes_app.cli.output import Json, announce, offer_lines, open_app, result, warn
from notes_app.core.errors import NotesError
from notes_app.core.locations import typed_location
from notes_app.services.indexing import FileState
from notes_app.services.settings import SETTING_NAMES
from notes_app.services.startup import Request, WindowService
from notes_app.services.withholding import Impact


def backup(
    file: Path,
    vectors: Annotated[bool, typer.Option("--vectors", help="Include the vectors.")] = False,
    as_json: Json = False,
) -> None:
    """Write conversations, memories and settings to one archive. The key is never in it."""
    file = typed_location(file)
    with open_app() as app:
        size = app.backups.back_up(file, with_vectors=vectors)
    result(as_json, {"file": str(file), "bytes": size}, [f"Backed up to {file}."])


def restore(
    file: Path,
    folder: Annotated[Path | None, typer.Option(help="Where the notes are now.")] = None,
    as_json: Json = False,
) -> None:
    """Replace conversations, memories and settings with a backup's. What is replaced is kept."""
    with open_app() as app:
        restored = app.backups.restore(typed_location(file), typed_location(folder) if folder else None)
    result(as_json, restored.to_json(), [str(restored)])


def config(
    name: Annotated[str | None, typer.Argument()] = None,
    value: Annotated[str | None, typer.Argument()] = None,
    as_json: Json = False,
) -> None:
    """Show the settings, show one, or set one."""
    if name and name not in SETTING_NAMES:
        raise typer.BadParameter(f"There is no setting named {name}.")
    with open_app() as app:
        impact = Impact()
        if name == "exclusions" and value is not None:
            impact = _replace_exclusions(app, value)
        elif name and value is not None:
            app.settings.change_from_text(name, value)
        values = app.settings.shown(name)
    lines = [f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in values.items()]
    result(as_json, values, [*lines, *offer_lines(impact)])


def _replace_exclusions(app: NotesApp, text: str) -> Impact:
    before = app.settings.read().exclusions
    added = [pattern for pattern in app.notes.patterns_from(text.split("\n")) if pattern not in before]
    impact = app.withholding.if_excluded(added) if added else Impact()
    announce(impact, dry_run=False, as_json=False)
    app.settings.change_from_text("exclusions", text)
    after = app.settings.read().exclusions
    for pattern in before:
        if pattern not in after:
            warn(f"{pattern} is no longer excluded.")
    return impact


def status(
    files: Annotated[bool, typer.Option("--files", help="List every note as indexed or waiting.")] = False,
    as_json: Json = False,
) -> None:
    """Show the folder, counts, skipped files, model and store."""
    with open_app() as app:
        report = app.indexing.status()
        values = report.to_json()
        lines = [*report.lines(), f"This month: {report.month}"]
        if files:
            # Skipped files are listed in any case, below.
            listed = [file for file in app.indexing.files() if file.state is not FileState.SKIPPED]
            values["files"] = [{"path": file.label, "state": file.state} for file in listed]
            lines += [f"{file.state.title()} {file.label}" for file in listed]
    lines += [f"Skipped {skipped.path}: {skipped.reason}" for skipped in report.skipped]
    result(as_json, values, lines)


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also ask Claude two questions, for a few cents.")] = False,
    as_json: Json = False,
) -> None:
    """Check the installation."""
    with open_app() as app:
        checks = app.settings.run_checks(live=live)
    failed = [check for check in checks if check.state == "failed"]
    lines = [f"{check.state:6}  {check.name}: {check.detail}" for check in checks]
    result(as_json, {"ok": not failed, "checks": [asdict(check) for check in checks]}, lines)
    if failed:
        raise NotesError(failed[0].detail)


def open_command(open_window: Callable[[], int]) -> Callable[..., None]:
    def open_(
        what: Annotated[
            str | None, typer.Argument(metavar="[NOTE | TEXT]", help="A note's name or path, or text for the box.")
        ] = None,
        ask: Annotated[bool, typer.Option("--ask", help="Start a new conversation, with TEXT in the box.")] = False,
        add: Annotated[bool, typer.Option("--add", help="Show the box that adds a line to today's note.")] = False,
    ) -> None:
        """Bring the window forward, at a note, a question or the capture box. Bind it to a key of your system."""
        if ask and add:
            raise typer.BadParameter("Give --ask or --add, and not both.")
        request = Request(question=(what or "") if ask else None, capture=(what or "") if add else None)
        if what and not ask and not add:
            with open_app() as app:
                app.refresh()
                hit = app.notes.follow_link(what)
            request = Request(note=hit.label, line=hit.lines[0])
        if not WindowService().hand_over(request):
            raise typer.Exit(open_window())

    return open_
