"""The `config` command."""

import json
from typing import Annotated

import typer

from notes_app.app import NotesApp
from notes_app.cli.output import Json, open_app, result, warn
from notes_app.cli.withholding import announce, offer_lines
from notes_app.services.settings import SETTING_NAMES
from notes_app.services.withholding import Reach


def config(
    name: Annotated[str | None, typer.Argument()] = None,
    value: Annotated[str | None, typer.Argument()] = None,
    as_json: Json = False,
) -> None:
    """Show the settings, show one, or set one."""
    if name and name not in SETTING_NAMES:
        raise typer.BadParameter(f"There is no setting named {name}.")
    with open_app() as app:
        reach = Reach()
        if name == "exclusions" and value is not None:
            reach = _replace_exclusions(app, value)
        elif name and value is not None:
            app.settings.change_from_text(name, value)
        values = app.settings.shown(name)
    lines = [f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in values.items()]
    result(as_json, values, [*lines, *offer_lines(reach)])


def _replace_exclusions(app: NotesApp, text: str) -> Reach:
    before = app.settings.read().exclusions
    added = [pattern for pattern in app.notes.patterns_from(text.split("\n")) if pattern not in before]
    reach = app.withholding.if_excluded(added) if added else Reach()
    announce(reach, dry_run=False, as_json=False)
    app.settings.change_from_text("exclusions", text)
    after = app.settings.read().exclusions
    for pattern in before:
        if pattern not in after:
            warn(f"{pattern} is no longer excluded.")
    return reach
