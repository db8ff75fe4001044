"""The `ask` command."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from notes_app.app import NotesApp
from notes_app.cli.conversations import turn_json
from notes_app.cli.filters import InFolder
from notes_app.cli.output import Json, harmless, hit_lines, open_app, result, warn
from notes_app.core.errors import NotesError
from notes_app.services.values import Activity, Attaching, Phase, Stored, Streamed, Turn, TurnEvent, check_count

PASSAGES_SHOWN_ON_FAILURE = 5
PIPED_NAME = "standard input.txt"


def ask(
    question: Annotated[str | None, typer.Argument(help="With -, all of standard input is the question.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Carry on this conversation.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try its last question again.")] = False,
    clear_scope: Annotated[
        bool, typer.Option("--clear-scope", help="Search all notes again, after an earlier @ or [[...]].")
    ] = False,
    folder: InFolder = None,
    attach: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Send a file with it; this can be repeated. With -, text from standard input."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask one question, and stream the cited answer."""
    is_a_question = question is not None and not retry
    is_a_retry = question is None and retry and conversation
    if not is_a_question and not is_a_retry:
        raise typer.BadParameter("Give a QUESTION, or --retry with --conversation.")
    files = attach or []
    if (files or folder) and retry:
        raise typer.BadParameter("A retry keeps its own attachments and folder. To change them, ask a new question.")
    if [question, *files].count("-") > 1:
        raise typer.BadParameter("Standard input can be the question or one attachment, and not both.")
    piped_question = _question_from_input() if question == "-" else ""
    question = piped_question or question
    with open_app() as app:
        attachments = _attachments(app, files, piped_question)
        if clear_scope and conversation:
            app.conversations.remove_from_scope(conversation, app.conversations.scope(conversation))
        turn = app.asking.ask(question, conversation, _warn_of_waits if as_json else _Printer(), attachments, folder)
        usage = app.conversations.usage_of(turn)
        values = {"conversation": turn.conversation, **turn_json(turn, app.settings.read()), "usage": asdict(usage)}
        if not turn.is_done:
            found = [hit for hit in turn.recalled if not hit.source.is_attachment]
            best_passages = [] if turn.partial else found[:PASSAGES_SHOWN_ON_FAILURE]
            result(as_json, values, hit_lines(best_passages))
            warn(f"{turn.problem} (To retry: notes-app ask --retry --conversation {turn.conversation})")
            raise typer.Exit(1)
        result(as_json, values, _cited_places(turn))
        if not as_json:
            warn(f"Conversation {turn.conversation} · {usage}")
        for offer in _offers(turn):
            warn(offer)
        app.asking.do_queued_jobs()


def _attachments(app: NotesApp, files: list[str], piped_question: str) -> list[Attaching]:
    try:
        check_count(files)
        return [_piped_file(app) if file == "-" else app.attachments.from_file(file) for file in files]
    except NotesError as refusal:
        # Unlike an argument, it is not in the shell's history.
        kept = f" The question was:\n{piped_question}" if piped_question else ""
        raise NotesError(f"{refusal} Nothing was sent.{kept}") from None


def _piped_file(app: NotesApp) -> Attaching:
    from notes_app.services.attachments import MAX_FILE_BYTES

    # One byte more than the limit is enough to refuse it, and the input may have no end.
    return app.attachments.from_bytes(PIPED_NAME, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))


def _offers(turn: Turn) -> Iterator[str]:
    yield from (f"{aside.shown}." for aside in turn.asides if aside.kind == "attachments" and aside.shown)
    if turn.question and set(turn.scope) & set(turn.question.inherited_scope):
        paths = ", ".join(source.label for source in turn.scope)
        yield f"This conversation is about {paths}. To search all notes again, add --clear-scope."
    if turn.reached_round_limit:
        yield f"It reached the limit on lookups. To go on: notes-app ask Continue --conversation {turn.conversation}"
    for memory in turn.offered_to_forget:
        yield f"To forget “{memory.text}”: notes-app memory forget {memory.id}"


def _question_from_input() -> str:
    # PowerShell puts a byte order mark in front of what it pipes.
    question = sys.stdin.read().removeprefix("\ufeff").strip()
    if not question:
        raise typer.BadParameter("Standard input holds no question.")
    return question


def _cited_places(turn: Turn) -> list[str]:
    passages = [citation.passage for citation in turn.citations if citation.hit.source.is_file]
    places = dict.fromkeys(f"{passage.source.shown}, {passage.place}" for passage in passages)
    return [f"[{number}] {place}" for number, place in enumerate(places, 1)]


def _warn_of_waits(event: TurnEvent) -> None:
    if isinstance(event, Activity) and event.phase is Phase.WAITING_TO_RETRY:
        warn(f"{event.text}. Trying again in {event.seconds:g} s.")


class _Printer:
    """Prints the reply as it streams in, and a line for each use of a tool."""

    def __init__(self) -> None:
        self._uses_printed = 0
        self._is_mid_line = False

    def __call__(self, event: TurnEvent) -> None:
        _warn_of_waits(event)
        if isinstance(event, Streamed):
            print(harmless(event.text), end="", flush=True)
            self._is_mid_line = True
        elif isinstance(event, Stored):
            if self._is_mid_line:
                print(flush=True)
                self._is_mid_line = False
            for use in event.turn.tool_uses[self._uses_printed :]:
                warn(f"· {use.summary}")
                self._uses_printed += 1
