"""The `proposals` commands."""

from typing import Annotated

import typer

from notes_app.cli.ask import answer
from notes_app.cli.output import Json, ProgressLine, open_app, result

commands = typer.Typer(rich_markup_mode=None, invoke_without_command=True)
Id = Annotated[str, typer.Argument(metavar="ID")]


@commands.callback()
def proposals(context: typer.Context, as_json: Json = False) -> None:
    """List all that waits for your word, or accept or reject one."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        with open_app() as app:
            waiting = app.proposals.waiting()
        values = [
            {"id": each.id, "kind": each.kind, "summary": each.summary, "conversation": each.conversation or None}
            for each, _ in waiting
        ]
        lines = [f"{each.id}  {kind.title} {' '.join(each.summary.split())}" for each, kind in waiting]
        result(as_json, {"proposals": values}, lines or ["Nothing is waiting."])


@commands.command()
def accept(context: typer.Context, id_: Id, as_json: Json = False) -> None:
    """Do what was proposed."""
    with open_app() as app, ProgressLine() as progress:
        outcome = app.proposals.accept(id_)
        if isinstance(outcome, str):
            result(as_json or context.obj, {"accepted": id_}, [outcome])
        else:
            answer(app, outcome, progress, as_json or context.obj)


@commands.command()
def reject(context: typer.Context, id_: Id, as_json: Json = False) -> None:
    """Turn a proposal down."""
    with open_app() as app:
        app.proposals.reject(id_)
    result(as_json or context.obj, {"rejected": id_}, ["Discarded."])
