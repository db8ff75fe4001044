"""The `memory` commands."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

import typer

from notes_app.cli.output import Json, ProgressLine, open_app, result
from notes_app.core.errors import NotesError
from notes_app.core.times import iso
from notes_app.memory.memories import KINDS, Memories, Memory, as_markdown

commands = typer.Typer(help="Long-term memories.", rich_markup_mode=None)
Id = Annotated[str, typer.Argument(metavar="ID")]
Kind = Annotated[str | None, typer.Option(help=f"One of: {', '.join(KINDS)}.")]
Importance = Annotated[int | None, typer.Option(min=1, max=5)]


def _line(memory: Memory) -> str:
    marks = [memory.status] * (memory.status != "active") + ["pinned"] * memory.pinned
    return (
        f"{memory.id}  {iso(memory.created)[:10]}  {memory.text}  ({', '.join((memory.kind, memory.author, *marks))})"
    )


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _change(change: Callable[[Memories], Memory], as_json: bool) -> None:
    with open_app() as app:
        app.share_memories()
        memory = change(app.memories)
        app.refresh(notes=False)
    result(as_json, memory.to_json(), [_line(memory)])


@commands.command()
def add(
    text: str,
    agent: Annotated[str, typer.Option(help="The assistant that it comes from.")] = "",
    topic: Annotated[str, typer.Option(help="Kept as its tag and project.")] = "",
    kind: Kind = None,
    project: str | None = None,
    importance: Importance = None,
    as_json: Json = False,
) -> None:
    """Remember one statement."""
    with open_app() as app:
        memory = app.remember(
            text, agent=agent, topic=topic, **_given(kind=kind, project=project, importance=importance)
        )
        if not app.settings.current.folder:
            # With no notes folder, `index` never runs to prepare the model.
            try:
                with ProgressLine() as progress:
                    app.finish_indexing(progress)
            except NotesError as error:
                app.notify(str(error))
    result(as_json, memory.to_json(), [_line(memory)])


@commands.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Superseded and archived ones too.")] = False,
    limit: Annotated[int | None, typer.Option(min=0)] = None,
    as_json: Json = False,
) -> None:
    """List memories, newest first."""
    with open_app() as app:
        app.share_memories()
        memories = app.memories.recent(-1 if limit is None else limit, everything=everything)
    result(
        as_json,
        {"memories": [memory.to_json() for memory in memories]},
        list(map(_line, memories)) or ["There are no memories yet."],
    )


@commands.command()
def show(id_: Id, as_json: Json = False) -> None:
    """Show a memory with its source and history."""
    with open_app() as app:
        app.share_memories()
        memory, changes = app.memories.get(id_), app.memories.history(id_)
    lines = [_line(memory), *[f"From conversation {memory.conversation}"] * bool(memory.conversation)]
    lines += [f"  {iso(change.time)[:16]}  {change.action}: {change.text}" for change in changes]
    result(
        as_json,
        memory.to_json() | {"history": [asdict(change) | {"time": iso(change.time)} for change in changes]},
        lines,
    )


@commands.command()
def edit(
    id_: Id,
    text: Annotated[str | None, typer.Argument()] = None,
    kind: Kind = None,
    project: str | None = None,
    importance: Importance = None,
    tag: Annotated[list[str] | None, typer.Option(help="Replaces the tags; may be repeated.")] = None,
    as_json: Json = False,
) -> None:
    """Change a memory's text or details."""
    changes = _given(text=text, kind=kind, project=project, importance=importance, tags=tuple(tag) if tag else None)
    _change(lambda memories: memories.edit(id_, "edited", **changes), as_json)


@commands.command()
def pin(id_: Id, off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False, as_json: Json = False) -> None:
    """Send a memory with every question."""
    _change(lambda memories: memories.pin(id_, not off), as_json)


@commands.command()
def archive(id_: Id, as_json: Json = False) -> None:
    """Keep a memory, but stop recalling it."""
    _change(lambda memories: memories.archive(id_), as_json)


@commands.command()
def restore(id_: Id, as_json: Json = False) -> None:
    """Undo an archiving or a supersession."""
    _change(lambda memories: memories.restore(id_), as_json)


@commands.command()
def forget(id_: Id, as_json: Json = False) -> None:
    """Remove a memory for good."""
    with open_app() as app:
        app.share_memories()
        source = app.conversations.find(app.memories.get(id_).conversation or "")
        app.forget(id_)
    holder = f" Its source conversation still holds your words (notes-app delete {source.id})." if source else ""
    result(
        as_json,
        {"forgotten": id_},
        [f"Forgotten.{holder} Earlier replies that repeated it, and older backups, still hold it."],
    )


@commands.command()
def export(as_json: Json = False) -> None:
    """Print all memories as Markdown, or as JSON."""
    with open_app() as app:
        app.share_memories()
        memories = app.memories.recent(everything=True)
    result(as_json, {"memories": [memory.to_json() for memory in memories]}, [as_markdown(memories)])
