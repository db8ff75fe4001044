"""The commands about conversations: `history`, `delete`, `import` and `distil`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from notes_app.app import NotesApp
from notes_app.cli.output import DryRun, Json, ProgressLine, announce, hit_json, offer_lines, open_app, result, warn
from notes_app.cli.tables import result_json
from notes_app.conversations.read_all import ReadAllOutcome
from notes_app.conversations.turns import Turn
from notes_app.core.hits import Hit
from notes_app.core.text import counted
from notes_app.core.times import iso
from notes_app.proposals.proposal import FORGET, READ_ALL, Proposal
from notes_app.storage.settings import Settings


def history(id_: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, as_json: Json = False) -> None:
    """List the conversations, or show one whole as Markdown."""
    with open_app() as app:
        if id_ is None:
            _list(app, as_json)
        else:
            _show(app, id_, as_json)


def _list(app: NotesApp, as_json: bool) -> None:
    conversations = app.conversations.recent()
    values = [{"id": each.id, "title": each.title, "time": iso(each.updated)} for each in conversations]
    lines = [f"{each.id}  {iso(each.updated)[:10]}  {each.title}" for each in conversations]
    result(as_json, {"conversations": values}, lines or ["There are no conversations yet."])


def _show(app: NotesApp, id_: str, as_json: bool) -> None:
    title = app.conversations.get(id_).title
    turns = app.conversations.turns(id_)
    settings = app.settings.read()
    messages = [{"role": step.role, "content": step.content} for turn in turns for step in turn.steps]
    proposals = app.proposals.made_in(id_)
    as_values = [turn_json(turn, settings, proposals) for turn in turns]
    values = {"id": id_, "title": title, "messages": messages, "turns": as_values}
    result(as_json, values, [app.conversations.as_markdown(id_)])


def turn_json(turn: Turn, settings: Settings, proposals: list[Proposal]) -> dict[str, Any]:
    own = [proposal for proposal in proposals if proposal.turn == turn.id]
    main_name = settings.name_of_main_then(turn.question.folder_location if turn.question else None)
    cited = [
        citation.passage for citation in turn.citations if citation.hit.source.is_file or citation.hit.kind == "web"
    ]
    return {
        "answer": turn.answer,
        "recalled": [hit_json(hit, main_name) for hit in turn.recalled],
        "citations": [_citation_json(hit, main_name) for hit in cited],
        "attachments": [attachment.name for attachment in turn.attachments],
        "looked_at": [_file_json(hit, main_name) | {"page": hit.page} for hit in turn.looked_at],
        "results": [result_json(each, main_name) | {"title": each.title, "sql": each.sql} for each in turn.results],
        "steps": [use.summary for use in turn.tool_uses],
        "web_searches": [{"query": each.query, "problem": each.problem or None} for each in turn.web_searches],
        "scope": [source.label for source in turn.scope],
        "can_continue": turn.reached_round_limit,
        "offered_to_forget": [each.payload["memory"] for each in own if each.kind == FORGET],
        "offered_reading": next((each.payload for each in reversed(own) if each.kind == READ_ALL), None),
        "reading": _read_all_json(turn.reading, main_name) if turn.reading else None,
        "state": turn.state,
        "problem": turn.problem,
        "partial": turn.partial,
    }


def _read_all_json(reading: ReadAllOutcome, main_name: str) -> dict[str, Any]:
    unread = [_file_json(Hit.top_of(file.source), main_name) | {"why": file.why} for file in reading.unread]
    return vars(reading) | {"unread": unread}


def _citation_json(cited: Hit, main_name: str) -> dict[str, Any]:
    if cited.kind == "web":
        of_no_file = dict.fromkeys(("path", "folder", "lines", "page"))
        return of_no_file | {"url": cited.id, "title": cited.title, "quote": cited.text}
    place = {"place": cited.place} if cited.page_name else {}
    return _file_json(cited, main_name) | {"lines": cited.lines, "quote": cited.text, "page": cited.page, **place}


def _file_json(hit: Hit, main_name: str) -> dict[str, Any]:
    if hit.source.is_attachment:
        return {"path": hit.path, "folder": None, "attached": True}
    return {"path": hit.path, "folder": hit.folder or main_name}


def delete(
    id_: Annotated[str, typer.Argument(metavar="ID")],
    keep_memories: Annotated[bool, typer.Option("--keep-memories", help="Keep what was remembered from it.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Delete a conversation for good, from the index and the snapshots too."""
    with open_app() as app:
        impact = app.withholding.if_deleted(id_, with_memories=not keep_memories)
        if dry_run and not keep_memories:
            for memory in app.conversations.memories_only_from(id_):
                warn(f"It would forget: {memory.text}")
        for answer in app.conversations.kept_from(id_):
            warn(f"The kept answer “{answer.title}” goes with it, in all its versions.")
        announce(impact, dry_run=dry_run, as_json=as_json)
        forgotten = app.conversations.delete(id_, with_memories=not keep_memories)
    lines = [f"Forgot: {memory.text}" for memory in forgotten]
    lines.append("Deleted. Backups made earlier still hold it.")
    values = {"deleted": id_, "forgotten": [memory.id for memory in forgotten]}
    result(as_json, values | impact.to_json(), [*lines, *offer_lines(impact)])


def import_(path: Path, as_json: Json = False) -> None:
    """Import an export from ChatGPT, Claude.ai or Claude Code, or plain JSON Lines."""
    with open_app() as app, ProgressLine() as progress:
        done = app.conversations.import_chats(path, progress)
        for left in done.skipped:
            warn(f"Skipped {left.name}: {left.reason}.")
        app.indexing.embed_waiting(progress)
    added = f"Added {counted(done.conversations, 'conversation')} and {counted(done.messages, 'message')}."
    if done.mended:
        added += f" Mended {counted(done.mended, 'message')} from an earlier import."
    result(as_json, asdict(done), [added])


def distil(
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")] = False, as_json: Json = False
) -> None:
    """Estimate what it costs to distil imported chats into memories, and with --yes do it."""
    with open_app() as app:
        estimate = app.asking.estimate_distilling()
        if yes:
            app.asking.queue_distilling()
            warn(str(estimate))
            app.asking.do_queued_jobs(distil=True)
        queued = app.asking.queued_jobs()
    ending = f"Done, with {counted(queued, 'job')} still queued." if yes else f"{estimate} Add --yes to go ahead."
    result(as_json, asdict(estimate) | {"queued": queued}, [ending])
