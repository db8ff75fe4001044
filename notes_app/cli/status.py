"""The `status` and `doctor` commands."""

from dataclasses import asdict
from typing import Annotated

import typer

from notes_app.cli.output import Json, open_app, result
from notes_app.core.errors import NotesError
from notes_app.services.status import FileState


def status(
    files: Annotated[bool, typer.Option("--files", help="List every note as indexed or waiting.")] = False,
    as_json: Json = False,
) -> None:
    """Show the folder, counts, skipped files, model and store."""
    with open_app() as app:
        report = app.status.report()
        values = report.to_json()
        lines = [*report.lines(), f"This month: {report.month}"]
        if files:
            # Skipped files are listed in any case, below.
            listed = [file for file in app.status.files() if file.state is not FileState.SKIPPED]
            values["files"] = [{"path": file.label, "state": file.state} for file in listed]
            lines += [f"{file.state.title()} {file.label}" for file in listed]
    lines += [f"Skipped {skipped.path}: {skipped.reason}" for skipped in report.skipped]
    result(as_json, values, lines)


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also make one real, tool-using, cited call.")] = False,
    as_json: Json = False,
) -> None:
    """Check the installation."""
    with open_app() as app:
        checks = app.doctor.run_checks(live=live)
    failed = [check for check in checks if check.state == "failed"]
    lines = [f"{check.state:6}  {check.name}: {check.detail}" for check in checks]
    result(as_json, {"ok": not failed, "checks": [asdict(check) for check in checks]}, lines)
    if failed:
        raise NotesError(failed[0].detail)
