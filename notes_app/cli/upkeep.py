"""Commands that look after the installation."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from notes_app.cli.output import Json, open_app, result
from notes_app.core.errors import NotesError
from notes_app.search.vectors.address import Address
from notes_app.storage.settings import Settings

_INTERNAL = {"version", "window", "known_servers"}


def backup(
    file: Path,
    vectors: Annotated[bool, typer.Option("--vectors", help="Include the vectors.")] = False,
    as_json: Json = False,
) -> None:
    """Write conversations, memories and settings to one archive. The key is never in it."""
    with open_app() as app:
        app.share_memories()
        app.moving.backup(file, with_vectors=vectors)
    result(as_json, {"file": str(file), "bytes": file.stat().st_size}, [f"Backed up to {file}."])


def restore(
    file: Path,
    folder: Annotated[Path | None, typer.Option(help="Where the notes are now.")] = None,
    as_json: Json = False,
) -> None:
    """Replace conversations, memories and settings with a backup's. What is replaced is kept."""
    with open_app() as app:
        done = app.moving.restore(file, folder)
        app.refresh()
    result(as_json, asdict(done) | {"replaced": str(done.replaced)}, [str(done)])


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also make one real, tool-using, cited call.")] = False,
    as_json: Json = False,
) -> None:
    """Check the installation."""
    from notes_app.services.doctor import run_checks

    with open_app() as app:
        checks = list(run_checks(app, live=live))
    failed = [check for check in checks if check.state == "failed"]
    lines = [f"{check.state:6}  {check.name}: {check.detail}" for check in checks]
    result(as_json, {"ok": not failed, "checks": list(map(asdict, checks))}, lines)
    if failed:
        raise NotesError(failed[0].detail)


def config(
    name: Annotated[str | None, typer.Argument()] = None,
    value: Annotated[str | None, typer.Argument()] = None,
    as_json: Json = False,
) -> None:
    """Show the settings, show one, or set one."""
    if name and (name not in Settings.model_fields or name in _INTERNAL):
        raise typer.BadParameter(f"There is no setting named {name}.")
    with open_app() as app:
        if name and value is not None:
            app.configure(
                **{
                    name: value.split("\n")
                    if name == "exclusions"
                    else None
                    if value == "none" and name == "monthly_cap"
                    else value
                }
            )
        values = app.settings.current.model_dump(include={name} if name else None, exclude=_INTERNAL)
    if values.get("store"):
        values["store"] = Address.parse(values["store"]).label
    result(as_json, values, [f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in values.items()])
