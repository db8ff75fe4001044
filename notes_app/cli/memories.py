"""The `memory` commands."""

from typing import Annotated

import typer

from notes_app.cli.output import DryRun, Json, ProgressLine, announce, offer_lines, open_app, result, warn
from notes_app.core.times import iso
from notes_app.memory.memory import KINDS, Memory
from notes_app.memory.store import Suggestion

commands = typer.Typer(help="Long-term memories.", rich_markup_mode=None)
Id = Annotated[str, typer.Argument(metavar="ID")]
Kind = Annotated[str | None, typer.Option(help=f"One of: {', '.join(KINDS)}.")]
Importance = Annotated[int | None, typer.Option(min=1, max=5)]


def _line(memory: Memory) -> str:
    details = [memory.kind, memory.author]
    if memory.status != "active":
        details.append(memory.status)
    if memory.pinned:
        details.append("pinned")
    return f"{memory.id}  {iso(memory.created)[:10]}  {memory.text}  ({', '.join(details)})"


def _suggestion_line(suggestion: Suggestion) -> str:
    memory = suggestion.memory
    instead = f" in place of “{suggestion.replaces.text}”" if suggestion.replaces else ""
    return f"Not remembered yet. To remember “{memory.text}”{instead}: notes-app memory accept {memory.id}"


def _print(memory: Memory, as_json: bool) -> None:
    result(as_json, memory.to_json(), [_line(memory)])


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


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
    details = _given(kind=kind, project=project, importance=importance)
    with open_app() as app, ProgressLine() as progress:
        memory = app.remember(text, agent=agent, topic=topic, **details)
        app.indexing.embed_if_there_is_no_folder(progress)
    _print(memory, as_json)


@commands.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Waiting, superseded and archived ones too.")] = False,
    limit: Annotated[int | None, typer.Option(min=0)] = None,
    as_json: Json = False,
) -> None:
    """List memories, newest first."""
    with open_app() as app:
        memories = app.memories.recent(limit, everything=everything)
        suggestions = app.memories.suggestions()
    lines = [_line(memory) for memory in memories]
    result(as_json, {"memories": [memory.to_json() for memory in memories]}, lines or ["There are no memories yet."])
    for suggestion in suggestions:
        warn(_suggestion_line(suggestion))


@commands.command()
def accept(id_: Id, as_json: Json = False) -> None:
    """Remember what a model suggested."""
    with open_app() as app:
        _print(app.memories.accept(id_), as_json)


@commands.command()
def reject(id_: Id, as_json: Json = False) -> None:
    """Discard what a model suggested."""
    with open_app() as app:
        app.memories.reject(id_)
    result(as_json, {"rejected": id_}, ["Discarded."])


@commands.command()
def show(id_: Id, as_json: Json = False) -> None:
    """Show a memory with its source and history."""
    with open_app() as app:
        details = app.memories.details(id_)
    memory = details.memory
    lines = [_line(memory)]
    if memory.since:
        lines.append(f"True since {memory.since}")
    if memory.description and memory.description.search_words:
        lines.append(f"Also found by: {memory.description.search_words}")
    if memory.conversation:
        lines.append(f"From conversation {memory.conversation}")
    lines += [f"  {iso(change.time)[:16]}  {change.action}: {change.text}" for change in details.history]
    history = [{"time": iso(change.time), "action": change.action, "text": change.text} for change in details.history]
    result(as_json, memory.to_json() | {"history": history}, lines)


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
    with open_app() as app:
        _print(app.memories.edit(id_, **changes), as_json)


@commands.command()
def pin(id_: Id, off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False, as_json: Json = False) -> None:
    """Send a memory with every conversation, however many there are."""
    with open_app() as app:
        _print(app.memories.pin(id_, not off), as_json)


@commands.command()
def archive(id_: Id, as_json: Json = False) -> None:
    """Stop using a memory. It is kept, and no reply is withheld."""
    with open_app() as app:
        _print(app.memories.archive(id_), as_json)


@commands.command()
def restore(id_: Id, as_json: Json = False) -> None:
    """Undo an archiving or a supersession."""
    with open_app() as app:
        _print(app.memories.restore(id_), as_json)


@commands.command()
def forget(id_: Id, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Erase a memory for good, and withhold the replies that saw it."""
    with open_app() as app:
        impact = app.withholding.if_forgotten(id_)
        announce(impact, dry_run=dry_run, as_json=as_json)
        source = app.memories.forget(id_)
    sentences = ["Forgotten."]
    if source:
        sentences.append(f"Its source conversation still holds your words (notes-app delete {source.id}).")
    sentences.append("Earlier replies that repeated it, and older backups, still hold it.")
    result(as_json, {"forgotten": id_} | impact.to_json(), [" ".join(sentences), *offer_lines(impact)])


@commands.command()
def export(as_json: Json = False) -> None:
    """Print all memories as Markdown, or as JSON."""
    with open_app() as app:
        result(as_json, app.memories.as_json(), [app.memories.as_markdown()])
