"""The `config` command."""

import json
from typing import Annotated

import typer

from notes_app.cli.output import Json, open_app, result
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
            reach = app.withholding.if_excluded(value.split("\n"))
            announce(reach, dry_run=False, as_json=as_json)
        if name and value is not None:
            app.settings.change_from_text(name, value)
        values = app.settings.shown(name)
    lines = [f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in values.items()]
    result(as_json, values, [*lines, *offer_lines(reach)])
