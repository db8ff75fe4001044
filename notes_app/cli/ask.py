"""The `ask` and `recall` commands."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from notes_app.app import NotesApp
from notes_app.assistant.events import Activity, Phase, Stored, Streamed, TurnEvent
from notes_app.assistant.intents import MAX_QUESTION_CHARS, Ask, QuestionTooLong
from notes_app.cli.changes import change_lines, changes_json
from notes_app.cli.conversations import turn_json
from notes_app.cli.filters import Day, InFolder, PeriodInWords, Under, Where, filters_from
from notes_app.cli.output import Json, ProgressLine, harmless, hit_json, hit_lines, open_app, result, warn
from notes_app.conversations.attachments import Attaching, check_count
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.proposals.proposal import READ_ALL, REMEMBER

if TYPE_CHECKING:
    from notes_app.assistant.recall.gather import Recalled
    from notes_app.services.proposals import Waiting


PASSAGES_SHOWN_ON_FAILURE = 5
RESULT_ROWS_SHOWN = 30
PIPED_NAME = "standard input.txt"


def ask(
    question: Annotated[str | None, typer.Argument(help="With -, all of standard input is the question.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Carry on this conversation.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try its last question again.")] = False,
    clear_scope: Annotated[
        bool, typer.Option("--clear-scope", help="Search all notes again, after an earlier @ or [[...]].")
    ] = False,
    folder: InFolder = None,
    tag: str | None = None,
    under: Under = None,
    after: Day = None,
    before: Day = None,
    period: PeriodInWords = None,
    where: Where = None,
    modified_after: Day = None,
    read_all: Annotated[
        bool,
        typer.Option(
            "--read-all",
            help="Have the background model read all notes that pass the filters. "
            "With --conversation and no question, start the reading that Claude offered.",
        ),
    ] = False,
    attach: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Send a file with it; this can be repeated. With -, text from standard input."
        ),
    ] = None,
    web: Annotated[
        bool | None, typer.Option("--web/--no-web", help="Let this conversation search the web, or no longer.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask one question, and stream the cited answer."""
    dates = {"after": after, "before": before, "modified_after": modified_after}
    is_a_question = question is not None and not retry
    goes_on = question is None and (retry or read_all) and conversation
    if not is_a_question and not goes_on:
        raise typer.BadParameter("Give a QUESTION, or --retry with --conversation.")
    files = attach or []
    if goes_on and any((files, period, where, folder, tag, under, *dates.values())):
        raise typer.BadParameter("A retry keeps its own attachments and filters. To change them, ask a new question.")
    if [question, *files].count("-") > 1:
        raise typer.BadParameter("Standard input can be the question or one attachment, and not both.")
    piped_question = _question_from_input() if question == "-" else ""
    question = piped_question or question
    with open_app() as app, ProgressLine() as progress:
        filters = filters_from(period, where, folder=folder, tag=tag, under=under, **dates)
        attachments = _attachments(app, files, piped_question)
        if web and (warning := app.conversations.web_search_warning()):
            warn(warning)
            app.conversations.mark_warned_of_web_search()
        if clear_scope and conversation:
            app.conversations.remove_from_scope(conversation, app.conversations.scope(conversation))
        if read_all and question:
            app.refresh()
            warn(f"Reading {app.asking.offer_read_all(conversation or '', question, filters)}")
        if conversation and question is None and not retry:
            answer(app, replace(_offered_read_all(app, conversation), searches_web=web), progress, as_json)
            return
        emit = _Printer(progress, prints_the_reply=not as_json)
        turn = app.asking.ask(question, conversation, emit, attachments, filters, read_all=read_all, searches_web=web)
        _finish(app, turn, as_json)


def answer(app: NotesApp, asked: Ask, progress: ProgressLine, as_json: bool) -> None:
    """Runs the turn that accepting a proposal has led to, and prints it as `ask` does."""
    _finish(app, app.asking.carry_out(asked, _Printer(progress, prints_the_reply=not as_json)), as_json)


def _offered_read_all(app: NotesApp, conversation: str) -> Ask:
    app.conversations.get(conversation)
    for proposal, _ in reversed(app.proposals.waiting(conversation, changes=False)):
        if proposal.kind == READ_ALL and isinstance(asked := app.proposals.accept(proposal.id), Ask):
            return asked
    raise NotesError("The last reply in that conversation offers no reading. Give a question.")


def _finish(app: NotesApp, turn: Turn, as_json: bool) -> None:
    _show(app, turn, as_json)
    # The jobs come before the list of proposals, since they may suggest a memory.
    app.asking.do_queued_jobs()
    for proposal, kind in _waiting_from(app, turn):
        warn(f"{kind.title} {' '.join(proposal.summary.split())}")
        warn(f"To accept: notes-app proposals accept {proposal.id}")


def _waiting_from(app: NotesApp, turn: Turn) -> "list[Waiting]":
    return [each for each in app.proposals.waiting(turn.conversation, changes=False) if each.proposal.turn == turn.id]


def _show(app: NotesApp, turn: Turn, as_json: bool) -> None:
    usage = app.conversations.usage_of(turn)
    changes = [change for change in app.conversations.changes_in(turn.conversation) if change.origin.turn == turn.id]
    proposals = app.proposals.made_in(turn.conversation)
    values = {"conversation": turn.conversation, **turn_json(turn, app.settings.read(), proposals)}
    values["usage"] = asdict(usage)
    values["changes"] = changes_json(app, changes)
    values["offered_to_remember"] = [
        proposal.id for proposal, kind in _waiting_from(app, turn) if kind.name == REMEMBER
    ]
    diffs = [line for change in changes for line in change_lines(change)]
    if not turn.is_done:
        recalled = [hit for hit in turn.recalled if not hit.source.is_attachment]
        best_passages = [] if turn.partial else recalled[:PASSAGES_SHOWN_ON_FAILURE]
        result(as_json, values, [*hit_lines(best_passages), *diffs])
        for search in turn.web_searches:
            warn(f"{search}.")
        warn(f"{turn.problem} (To retry: notes-app ask --retry --conversation {turn.conversation})")
        raise typer.Exit(1)
    result(as_json, values, [*_cited_places(turn), *_worked_out(turn), *diffs])
    if not as_json:
        warn(f"Conversation {turn.conversation} · {usage}")
    for remark in _remarks(turn):
        warn(remark)
    for change in changes:
        warn(f"Nothing is written yet. To {change.summary}: notes-app changes apply {change.id}")


def _attachments(app: NotesApp, files: list[str], piped_question: str) -> list[Attaching]:
    try:
        check_count(files)
        return [_piped_file(app) if file == "-" else app.conversations.read_attachment(file) for file in files]
    except NotesError as refusal:
        # A piped question is not in the shell's history, so it is printed back.
        kept = f" The question was:\n{piped_question}" if piped_question else ""
        raise NotesError(f"{refusal} Nothing was sent.{kept}") from None


def _piped_file(app: NotesApp) -> Attaching:
    from notes_app.assistant.attachments import MAX_FILE_BYTES

    # One byte more than the limit is enough to refuse it, and the input may have no end.
    return app.conversations.read_pasted(PIPED_NAME, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))


def _remarks(turn: Turn) -> Iterator[str]:
    yield from (f"{aside.shown}." for aside in turn.asides if aside.kind == "attachments" and aside.shown)
    if turn.question and set(turn.scope) & set(turn.question.inherited_scope):
        paths = ", ".join(source.label for source in turn.scope)
        yield f"This conversation is about {paths}. To search all notes again, add --clear-scope."
    yield from (f"{search}." for search in turn.web_searches)
    if turn.reached_round_limit:
        yield f"It reached the limit on lookups. To go on: notes-app ask Continue --conversation {turn.conversation}"
    if reading := turn.reading:
        yield f"{reading}."
        yield from (f"Not read: {file.source.label} ({file.why})" for file in reading.unread)


def _question_from_input() -> str:
    # The input may have no end.
    piped = sys.stdin.read(MAX_QUESTION_CHARS + 1)
    if len(piped) > MAX_QUESTION_CHARS:
        raise QuestionTooLong
    # PowerShell puts a byte order mark in front of what it pipes.
    question = piped.removeprefix("\ufeff").strip()
    if not question:
        raise typer.BadParameter("Standard input holds no question.")
    return question


def _worked_out(turn: Turn) -> Iterator[str]:
    for each in turn.results:
        yield from ("", f"{each.title}: {each.sql}", *each.lines(RESULT_ROWS_SHOWN), *each.warnings)
        if len(each.rows) > RESULT_ROWS_SHOWN:
            yield f"and {len(each.rows) - RESULT_ROWS_SHOWN:,} more rows"


def _cited_places(turn: Turn) -> list[str]:
    passages = [citation.passage for citation in turn.citations if citation.hit.source.is_file]
    places = dict.fromkeys(f"{passage.source.shown}, {passage.place}" for passage in passages)
    pages = dict.fromkeys(f"[web] {each.hit.title}: {each.hit.id}" for each in turn.citations if each.hit.kind == "web")
    return [*(f"[{number}] {place}" for number, place in enumerate(places, 1)), *pages]


class _Printer:
    """Prints the reply as it streams in, a line for each use of a tool, and the progress of a read-all."""

    def __init__(self, progress: ProgressLine, *, prints_the_reply: bool) -> None:
        self._progress = progress
        self._prints_the_reply = prints_the_reply
        self._uses_printed = 0
        self._is_mid_line = False

    def __call__(self, event: TurnEvent) -> None:
        if isinstance(event, Activity) and event.phase is Phase.READING_ALL:
            self._progress(event.text)
            return
        self._progress.clear()
        if isinstance(event, Activity) and event.phase is Phase.WAITING_TO_RETRY:
            warn(f"{event.text}. Trying again in {event.seconds:g} s.")
        if self._prints_the_reply:
            self._print(event)

    def _print(self, event: TurnEvent) -> None:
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


def recall(
    question: Annotated[str, typer.Argument(help="With -, a question a line is read from standard input.")],
    as_json: Json = False,
) -> None:
    """Show what would go to Claude with this question in a new conversation. It needs no key, and stores nothing."""
    with open_app() as app:
        app.searches.prepare(None)
        main_name = app.settings.read().main_name
        for line in sys.stdin if question == "-" else [question]:
            recalled = app.asking.recall(line.removeprefix("\ufeff"))
            result(as_json, _as_json(recalled, main_name), _as_lines(recalled))


def _as_json(recalled: "Recalled", main_name: str) -> dict[str, Any]:
    return {
        "hits": [hit_json(hit, main_name) for hit in recalled.hits],
        "further": [
            {"path": hit.path, "folder": hit.folder or main_name, "title": hit.title} for hit in recalled.further
        ],
        "remarks": [{"kind": aside.kind, "text": aside.text} for aside in recalled.asides],
    }


def _as_lines(recalled: "Recalled") -> list[str]:
    lines = [aside.shown for aside in recalled.asides if aside.shown]
    lines += hit_lines(recalled.hits) if recalled.hits else ["No passage would be sent."]
    if recalled.further:
        lines += ["Only named:", *(f"    {hit.label}" for hit in recalled.further)]
    return lines
