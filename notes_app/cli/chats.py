"""Commands for conversations."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from notes_app.assistant.events import Activity, Stored, Streamed, TurnEvent
from notes_app.cli.output import Json, ProgressLine, harmless, hit_lines, open_app, result, warn
from notes_app.conversations.export import conversation_markdown
from notes_app.conversations.turns import Turn
from notes_app.core.text import counted
from notes_app.core.times import iso

Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]


class _Printer:
    def __init__(self, quiet: bool) -> None:
        self._quiet, self._steps, self._mid_line = quiet, 0, False
        self.conversation = ""

    def __call__(self, event: TurnEvent) -> None:
        self.conversation = event.conversation
        if isinstance(event, Streamed) and not self._quiet:
            print(harmless(event.text), end="", flush=True)
            self._mid_line = True
        elif isinstance(event, Activity) and event.seconds:
            warn(f"{event.text}. Trying again in {event.seconds:g} s.")
        elif isinstance(event, Stored):
            if self._mid_line:
                print(flush=True)
            for step in event.turn.steps[self._steps :] if not self._quiet else ():
                warn(f"· {step.summary}")
            self._steps, self._mid_line = len(event.turn.steps), False


def _turn_json(turn: Turn) -> dict[str, Any]:
    cited = [citation.passage for citation in turn.citations if citation.hit.path]
    return {
        "answer": turn.answer,
        "recalled": [hit.to_json() for hit in turn.recalled],
        "citations": [{"path": hit.path, "lines": hit.lines, "quote": hit.text, "page": hit.page} for hit in cited],
        "steps": [step.summary for step in turn.steps],
        "state": turn.state,
        "problem": turn.problem,
        "partial": turn.partial,
    }


def ask(
    question: Annotated[str | None, typer.Argument()] = None,
    conversation: Annotated[str | None, typer.Option(help="Carry on this conversation.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try its last question again.")] = False,
    as_json: Json = False,
) -> None:
    """Ask one question, and stream the cited answer."""
    if (question is None) != retry or (retry and not conversation):
        raise typer.BadParameter("Give a QUESTION, or --retry with --conversation.")
    printer = _Printer(quiet=as_json)
    with open_app() as app:
        turn = app.ask(question, conversation, on_event=printer)
        values = {
            "conversation": printer.conversation,
            **_turn_json(turn),
            "usage": asdict(app.spending.of_turn(turn.id)),
        }
        if turn.state != "done":
            result(as_json, values, hit_lines(() if turn.partial else turn.recalled[:5]))
            warn(f"{turn.problem} (To retry: notes-app ask --retry --conversation {printer.conversation})")
            raise typer.Exit(1)
        places = dict.fromkeys(f"{cited.hit.path}, {cited.passage.place}" for cited in turn.citations if cited.hit.path)
        result(as_json, values, [f"[{number}] {place}" for number, place in enumerate(places, 1)])
        if not as_json:
            warn(f"Conversation {printer.conversation} · {app.spending.of_turn(turn.id)}")
        app.do_queued_work()


def history(id_: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, as_json: Json = False) -> None:
    """List the conversations, or show one whole as Markdown."""
    with open_app() as app:
        if id_ is None:
            listed = app.conversations.recent()
            values = [{"id": item.id, "title": item.title, "time": iso(item.updated)} for item in listed]
            lines = [f"{item.id}  {iso(item.updated)[:10]}  {item.title}" for item in listed]
            result(as_json, {"conversations": values}, lines or ["There are no conversations yet."])
            return
        title, turns = app.conversations.get(id_).title, app.conversations.turns(id_)
    messages = [{"role": message.role, "content": message.content} for turn in turns for message in turn.messages]
    whole = {"id": id_, "title": title, "messages": messages, "turns": list(map(_turn_json, turns))}
    result(as_json, whole, [conversation_markdown(title, turns)])


def delete(
    id_: Annotated[str, typer.Argument(metavar="ID")],
    keep_memories: Annotated[bool, typer.Option("--keep-memories", help="Keep what was remembered from it.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a conversation for good, from the index and the snapshots too."""
    with open_app() as app:
        app.conversations.get(id_)
        forgotten = app.delete_conversation(id_, with_memories=not keep_memories)
    lines = [*(f"Forgot: {memory.text}" for memory in forgotten), "Deleted. Backups made earlier still hold it."]
    result(as_json, {"deleted": id_, "forgotten": [memory.id for memory in forgotten]}, lines)


def import_(path: Path, as_json: Json = False) -> None:
    """Import an export from ChatGPT, Claude.ai or Claude Code, or plain JSON Lines."""
    with open_app() as app, ProgressLine() as progress:
        done = app.import_chats(path, on_progress=progress)
        for left in done.skipped:
            warn(f"Skipped {left.name}: {left.reason}.")
        app.finish_indexing(progress)
    result(
        as_json,
        asdict(done),
        [f"Added {counted(done.conversations, 'conversation')} and {counted(done.messages, 'message')}."],
    )


def distil(yes: Yes = False, as_json: Json = False) -> None:
    """Estimate what it costs to distil imported chats into memories, and with --yes do it."""
    with open_app() as app:
        extraction = app.services.extraction
        estimate = extraction.estimate_distilling()
        if yes:
            app.services.gateway.endpoint()
            warn(str(estimate))
            extraction.queue_distilling()
            app.do_queued_work(distil=True)
        queued = extraction.jobs.count()
    ending = f"Done, with {counted(queued, 'job')} still queued." if yes else f"{estimate} Add --yes to go ahead."
    result(as_json, asdict(estimate) | {"queued": queued}, [ending])
