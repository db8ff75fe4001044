"""The `ask` command."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from notes_app.cli.conversations import turn_json
from notes_app.cli.output import Json, harmless, hit_lines, open_app, result, warn
from notes_app.services.values import Activity, Phase, Stored, Streamed, Turn, TurnEvent

PASSAGES_SHOWN_ON_FAILURE = 5


def ask(
    question: Annotated[str | None, typer.Argument(help="With -, all of standard input is the question.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Carry on this conversation.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try its last question again.")] = False,
    clear_scope: Annotated[
        bool, typer.Option("--clear-scope", help="Search all notes again, after an earlier @ or [[...]].")
    ] = False,
    as_json: Json = False,
) -> None:
    """Ask one question, and stream the cited answer."""
    is_a_question = question is not None and not retry
    is_a_retry = question is None and retry and conversation
    if not is_a_question and not is_a_retry:
        raise typer.BadParameter("Give a QUESTION, or --retry with --conversation.")
    if question == "-":
        question = _question_from_input()
    with open_app() as app:
        if clear_scope and conversation:
            app.conversations.remove_from_scope(conversation, app.conversations.scope(conversation))
        turn = app.ask(question, conversation, on_event=_warn_of_waits if as_json else _Printer())
        usage = app.conversations.usage_of(turn)
        values = {"conversation": turn.conversation, **turn_json(turn, app.settings.read()), "usage": asdict(usage)}
        if not turn.is_done:
            best_passages = [] if turn.partial else turn.recalled[:PASSAGES_SHOWN_ON_FAILURE]
            result(as_json, values, hit_lines(best_passages))
            warn(f"{turn.problem} (To retry: notes-app ask --retry --conversation {turn.conversation})")
            raise typer.Exit(1)
        result(as_json, values, _cited_places(turn))
        if not as_json:
            warn(f"Conversation {turn.conversation} · {usage}")
        for offer in _offers(turn):
            warn(offer)
        app.asking.do_queued_jobs()


def _offers(turn: Turn) -> Iterator[str]:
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
    passages = [citation.passage for citation in turn.citations if citation.hit.source.is_note]
    places = dict.fromkeys(f"{passage.label}, {passage.place}" for passage in passages)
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
