"""Runs one turn: recall, then rounds of model and tools. Each step is stored as it ends."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from notes_app.assistant.already_sent import AlreadySent
from notes_app.assistant.api.client import Response
from notes_app.assistant.api.endpoint import Endpoint, NoKey
from notes_app.assistant.api.failures import ApiFailure, Objection, declined
from notes_app.assistant.api.models import Model
from notes_app.assistant.api.placeholders import in_conversation
from notes_app.assistant.context import TurnContext
from notes_app.assistant.events import Activity, Emit, Ended, Phase, Stored, Streamed
from notes_app.assistant.parts import Parts
from notes_app.assistant.read_all.runner import TurnHooks, run_read_all
from notes_app.assistant.read_all.tally import Tally
from notes_app.assistant.request import compaction
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.builder import RequestBuilder
from notes_app.assistant.request.history import History, is_step_withheld, replayable
from notes_app.assistant.request.pictures import filled_in
from notes_app.assistant.request.prompt import MAX_TOOL_ROUNDS
from notes_app.assistant.tools.table import chat_tools, definitions_for
from notes_app.assistant.tools.tool import Round
from notes_app.assistant.turn_recall import recall_into_question
from notes_app.assistant.turn_record import AfterAnswer, TurnRecord
from notes_app.assistant.web_pages import attach_to_question, fetch
from notes_app.conversations.attachments import is_picture_block
from notes_app.conversations.blocks import Block, Request, tool_calls_in
from notes_app.conversations.read_all import QuoteCache
from notes_app.conversations.steps import Question, Reply
from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import Turn, TurnState
from notes_app.core.errors import NotesError, Remedy, remedy_for
from notes_app.core.log import report
from notes_app.core.web_addresses import site_of

SAVE_PARTIAL_SECONDS = 1
_CUT_OFF = {
    "max_tokens": "The reply reached its length limit and was cut off.",
    "model_context_window_exceeded": "The reply ran out of room in the model's context and was cut off.",
}
_COMPLETE = ("end_turn", "stop_sequence", "tool_use")
# However long the current turn has grown, earlier turns keep this share of the room.
LEAST_SHARE_FOR_HISTORY = 1 / 8


class _CutOff(NotesError):
    """The reply ended early. The text that streamed in is still valid."""


class _RequestOutdated(Exception):
    """Something in a request was excluded or forgotten while the request waited for another try."""


class TurnRun:
    """Runs a stored question to its end, going on from whatever steps it has.

    Its state belongs to the event loop that runs it. Recall and tools run on threads, and change only the database.
    """

    def __init__(
        self,
        parts: Parts,
        store: Conversations,
        turn: Turn,
        emit: Emit,
        release_lease: Callable[[], None],
        after_answer: AfterAnswer,
        *,
        ends_read_all: bool = False,
    ) -> None:
        self._parts = parts
        self._store = store
        self._emit = emit
        self._at_start = turn
        self._settings = parts.settings.current
        # The budget is Claude's until the server has described its model.
        self._context = TurnContext(parts, self._settings)
        self._record = TurnRecord(parts, store, turn.conversation, turn.id, after_answer)
        self.conversation = turn.conversation
        self.turn_id = turn.id
        # `run` releases the lease when it ends. A caller that never calls `run` must release it.
        self.release_lease = release_lease
        # Clearing this event pauses the turn before its next step.
        self.may_continue = asyncio.Event()
        self.may_continue.set()
        # Called off the loop before recall. It blocks for a while, and says whether the notes have been scanned.
        self.wait_for_index: Callable[[], bool] = lambda: True
        self._refused: set[Objection] = set()
        self._ends_read_all = ends_read_all
        self._only_reads = turn.question is not None and turn.question.is_unattended
        self._tally: Tally | None = None
        # How far a running read-all has come, which Stop reports.
        self._progress = ""
        # The text of the reply that is streaming in.
        self._partial = ""
        self._partial_saved_at = 0.0
        # The web queries of that reply. They have left the computer even if the reply breaks off.
        self._queries: list[str] = []
        # The history of the request that the partial text answers.
        self._history: History | None = None

    async def run(self) -> Turn:
        """Stop cancels this coroutine. A failure is not raised, but recorded in the returned turn."""
        try:
            self._store.set_outcome(self.turn_id, TurnState.RUNNING)
            self._report_turn()
            with in_conversation(is_private=self._record.is_private):
                await self._answer()
        except asyncio.CancelledError:
            self._context.stopped.set()
            turn = self._end(TurnState.STOPPED, f"Stopped. {self._progress}".strip())
        except _CutOff as error:
            turn = self._end(TurnState.CUT, report(error))
        except Exception as error:
            turn = self._end(TurnState.FAILED, report(error), remedy_for(error))
        else:
            turn = self._end(TurnState.DONE)
        finally:
            self.release_lease()
        self._emit(Ended(self.conversation, self.turn_id, turn))
        return turn

    def _end(self, state: TurnState, problem: str = "", remedy: Remedy | None = None) -> Turn:
        if self._queries:
            problem += f" It had searched the web for {', '.join(f'“{query}”' for query in self._queries)}."
        try:
            self._save_outcome(state, problem, remedy)
            return self._record.turn()
        except NotesError as error:
            # The disk is full, say. The user still gets to see and copy what came.
            return replace(self._at_start, state=TurnState.FAILED, problem=str(error), partial=self._partial)

    def _save_outcome(self, state: TurnState, problem: str = "", remedy: Remedy | None = None) -> None:
        if self._partial and self._history:
            self._record.save_partial_sources(self._partial, self._history)
        self._store.set_outcome(self.turn_id, state, problem=problem, remedy=remedy, partial=self._partial)

    async def _answer(self) -> None:
        builder = await self._prepare()
        for rounds_done in range(MAX_TOOL_ROUNDS + 1):
            await self._condense_older_results()
            calls = await self._get_reply(builder, must_answer=rounds_done == MAX_TOOL_ROUNDS)
            if calls is None:
                return
            if calls:
                await self._use_tools(calls, is_last_round=rounds_done + 1 == MAX_TOOL_ROUNDS)
            await self._summarise_earlier_turns()

    async def _prepare(self) -> RequestBuilder:
        """Does all that precedes the first request. Recall runs only from here, and again if its premises change."""
        question = self._at_start.question
        if question and question.opens and all(each.url != question.opens for each in question.attachments):
            self._report_phase(Phase.USING_TOOLS, f"Opening {site_of(question.opens)}")
            page = await asyncio.to_thread(fetch, self._parts, question.opens, self._context.stopped)
            attach_to_question(self._parts, self._at_start, page)
        if question and question.look_for and self._record.has_only_its_question():
            await self._read_all(question)
        # Claude's budget is known in advance, so the user sees passages at once, even without a key.
        if not self._settings.local_url:
            await self._recall()
        try:
            endpoint = await asyncio.to_thread(self._parts.api.endpoint)
        except NoKey:
            # The recalled passages are the only answer that there will be, so doubtful ones will do.
            if not any(hit.source.is_note for hit in self._record.turn().recalled):
                await self._recall(is_last_word=True)
            raise
        model = await self._describe_model(endpoint)
        # Only its server knows how many passages a local model has room for.
        if self._settings.local_url:
            await self._recall()
        builder = self._builder_for(endpoint, model)
        # Recall skipped the passages that earlier turns held, and a summary has dropped those.
        if await self._summarise_earlier_turns():
            await self._recall()
        return builder

    async def _recall(self, *, is_last_word: bool = False) -> None:
        """A turn that is resumed after a reply keeps its question as it was sent."""
        if self._record.has_only_its_question():
            self._report_phase(Phase.RECALLING)
            is_scanned = await asyncio.to_thread(self.wait_for_index)
            context = replace(self._context, is_last_word=is_last_word, is_scanned=is_scanned)
            await asyncio.to_thread(recall_into_question, self._record, context, self._tally)
        self._report_turn()

    async def _describe_model(self, endpoint: Endpoint) -> Model:
        self._report_phase(Phase.THINKING)
        model = await self._parts.api.describe(endpoint, endpoint.model)
        self._context = replace(self._context, budget=Budget.of(self._settings, model))
        if not endpoint.local:
            await self._warn_of_deprecated_models(endpoint)
        return model

    def _builder_for(self, endpoint: Endpoint, model: Model) -> RequestBuilder:
        if not model.takes_tools:
            self._do_without(Objection.TOOLS, endpoint)
        if not model.takes_pictures:
            self._do_without(Objection.PICTURES, endpoint)
        can_search = model.searches_web and not endpoint.local and not self._only_reads
        if not can_search and self._record.may_search():
            self._parts.notify("This model cannot search the web, so it answers without.")
        return RequestBuilder(
            endpoint=endpoint,
            budget=self._context.budget,
            instructions=self._settings.instructions,
            effort=None if endpoint.local else self._effort(model),
            tool_definitions=definitions_for(self._context.budget, only_reads=self._only_reads),
            files=self._record.files,
            placeholders=self._parts.api.placeholders,
            can_search=can_search,
        )

    async def _warn_of_deprecated_models(self, endpoint: Endpoint) -> None:
        ways_out = {
            endpoint.background_model: "Choose another with: notes-app config background_model NAME",
            endpoint.model: "Choose another in the settings.",
        }
        for name, way_out in ways_out.items():
            model = await self._parts.api.describe(endpoint, name)
            if model.is_deprecated:
                when = f"on {model.retires}" if model.retires else "at a date that is not set yet"
                self._parts.notify_once(f"Anthropic is retiring {name} {when}. {way_out}")

    async def _read_all(self, question: Question) -> None:
        endpoint = await asyncio.to_thread(self._parts.api.endpoint)
        cache = QuoteCache(self._store.database)
        charge = self._record.charge(endpoint, endpoint.background_model)

        def say(phase: Phase, text: str, seconds: float) -> None:
            if phase is Phase.READING_ALL:
                self._progress = f"{text}."
            self._report_phase(phase, text, seconds)

        hooks = TurnHooks(self.may_continue, say, partial(cache.add, self.turn_id), charge)
        is_over = self._ends_read_all or question.reading is not None
        self._tally = await run_read_all(self._parts, cache, question, hooks, send=not is_over)
        self._progress = ""

    def _effort(self, model: Model) -> str | None:
        wanted = self._settings.effort
        if wanted == "default":
            return None
        effort = model.nearest_effort(wanted)
        if effort != wanted:
            instead = effort or "its default"
            self._parts.notify_once(
                f"{self._settings.model} is not known to take effort {wanted}, so it uses {instead}."
            )
        return effort

    async def _summarise_earlier_turns(self) -> bool:
        """Summarises the earlier turns if they have grown too long, and returns whether it did."""
        budget = self._context.budget
        earlier = self._record.earlier()
        in_hand = sum(tokens_in(step.content) for step in replayable(self._record.turn(), earlier.is_withheld))
        left = max(budget.messages - in_hand, int(budget.messages * LEAST_SHARE_FOR_HISTORY))
        budget = replace(budget, history=min(budget.history, left))
        old_turns = compaction.turns_to_summarise(earlier.turns, budget)
        if not old_turns:
            return False
        self._report_phase(Phase.SUMMARISING)
        withholding = self._parts.engine.withholding
        summary = await compaction.summarise(self._parts.api, earlier.summary, old_turns, budget, withholding)
        if summary:
            self._record.add_summary(summary)
        return summary is not None

    async def _condense_older_results(self) -> None:
        """Keeps a long turn within the context. If the model fails, the request leaves old tool results out."""
        budget = self._context.budget
        turn = self._record.turn()
        if not turn.tool_uses:
            return
        earlier = self._record.earlier(without=turn.omitted)
        before = [step for old in earlier.turns for step in replayable(old, earlier.is_withheld)]
        taken = sum(tokens_in(step.content) for step in before) + tokens_in(earlier.summary and earlier.summary.text)
        steps = replayable(turn, earlier.is_withheld)
        for results in compaction.results_to_condense(steps, budget.messages - taken):
            # Something may have been excluded or forgotten while the results before were condensed.
            if is_step_withheld(results, self._parts.engine.withholding(turn.omitted)):
                return
            self._report_phase(Phase.CONDENSING)
            notes = await compaction.notes_on(self._parts.api, budget, turn.opening_text, results, self._record.files)
            if not notes:
                return
            self._record.condense(results, notes)

    async def _get_reply(self, builder: RequestBuilder, *, must_answer: bool) -> list[Block] | None:
        """Asks the model and stores its reply. Returns its tool calls, of which a paused reply has none, or None."""
        await self._wait_if_paused()
        self._report_phase(Phase.THINKING)
        response, history = await self._ask(builder, must_answer)
        if response.stop_reason == "refusal":
            self._partial = ""
            raise declined(response.stop_details)
        if response.stop_reason in _CUT_OFF:
            raise _CutOff(_CUT_OFF[response.stop_reason])

        content = response.content
        calls = tool_calls_in(content)
        goes_on = response.stop_reason == ("tool_use" if calls else "pause_turn") and not must_answer
        if not goes_on:
            if response.stop_reason not in _COMPLETE or not response.text.strip():
                raise NotesError("The reply ended without an answer.")
            # Calls that will get no result must not be stored.
            content = [block for block in content if block not in calls]

        self._record.add_reply(builder.endpoint, content, history, is_answer=not goes_on)
        self._context = replace(self._context, held=AlreadySent([*history.steps, Reply(content=content)]))
        self._partial = ""
        self._queries = []
        if not goes_on:
            return None
        self._report_turn()
        return calls

    async def _ask(self, builder: RequestBuilder, must_answer: bool) -> tuple[Response, History]:
        """If the server objects to something that the request can do without, it is asked again without it."""
        while True:
            (turn,) = self._record.without_stopped_memories([self._record.turn()])
            earlier = self._record.earlier(without=turn.omitted)
            request, history = builder.build(
                earlier, turn, self._refused, must_answer=must_answer, may_search=self._record.may_search()
            )
            self._record.save_request(request, history)
            self._history = history
            try:
                response = await self._send(builder.endpoint, request, history)
            except _RequestOutdated:
                continue
            except ApiFailure as failure:
                if failure.refused is None or failure.refused in self._refused or self._partial or self._queries:
                    raise
                if failure.refused is Objection.WEB_SEARCH and self._record.may_search():
                    self._parts.notify(f"{failure.cause}, so it answers without.")
                self._do_without(failure.refused, builder.endpoint)
            else:
                # The new reply's thinking is signed for this request, so later requests may send thinking again.
                self._refused.discard(Objection.THINKING)
                return response, history

    async def _send(self, endpoint: Endpoint, request: Request, history: History) -> Response:
        def check_it_may_still_go() -> None:
            if self._record.holds_something_withheld(history):
                raise _RequestOutdated

        charge = self._record.charge(endpoint, endpoint.model)
        return await self._parts.api.send(
            endpoint,
            filled_in(request, self._record.files),
            turn=charge.turn,
            on_usage=charge.on_usage,
            on_text=self._on_text,
            on_search=self._on_search,
            on_wait=partial(self._report_phase, Phase.WAITING_TO_RETRY),
            after_wait=check_it_may_still_go,
        )

    async def _use_tools(self, calls: list[Block], *, is_last_round: bool) -> None:
        await self._wait_if_paused()
        self._report_phase(Phase.USING_TOOLS)
        shows_pictures = Objection.PICTURES not in self._refused
        context = await asyncio.to_thread(self._record.for_tools, replace(self._context, shows_pictures=shows_pictures))
        this_round = Round(
            chat_tools(only_reads=self._only_reads), context, calls=len(calls), tokens=context.budget.tool_round
        )
        results = {}
        for call in calls:
            self._report_phase(Phase.USING_TOOLS, this_round.progress_label(call))
            results[call["id"]] = await asyncio.to_thread(this_round.run, call)
        self._record.add_results(results, is_last_round=is_last_round)
        self._report_turn()

    async def _wait_if_paused(self) -> None:
        if not self.may_continue.is_set():
            self._report_phase(Phase.PAUSED)
            await self.may_continue.wait()

    def _do_without(self, refused: Objection, endpoint: Endpoint) -> None:
        self._refused.add(refused)
        if refused is Objection.TOOLS:
            self._parts.notify("This model cannot call tools, so it answers from the recalled passages alone.")
        if refused is Objection.PICTURES and (notice := _notice_of_unseen_pictures(self._record, endpoint)):
            self._parts.notify(notice)

    def _on_text(self, text: str) -> None:
        self._partial += text
        self._emit(Streamed(self.conversation, self.turn_id, text))
        if time.monotonic() - self._partial_saved_at > SAVE_PARTIAL_SECONDS:
            self._save_outcome(TurnState.RUNNING)
            self._partial_saved_at = time.monotonic()

    def _on_search(self, query: str) -> None:
        self._queries.append(query)
        if self._partial and not self._partial.endswith("\n\n"):
            self._on_text("\n\n")
        self._report_phase(Phase.SEARCHING_THE_WEB, f"{Phase.SEARCHING_THE_WEB.value} for “{query}”")

    def _report_phase(self, phase: Phase, text: str = "", seconds: float = 0) -> None:
        self._emit(Activity(self.conversation, self.turn_id, phase, text or phase.value, seconds))

    def _report_turn(self) -> None:
        self._emit(Stored(self.conversation, self.turn_id, self._record.turn()))


def _notice_of_unseen_pictures(record: TurnRecord, endpoint: Endpoint) -> str:
    """Returns a notice if pictures are left out. Raises if the question's own picture could not be seen."""
    turn = record.turn()
    wanted = [each for each in turn.attachments if each.source(turn.conversation) not in turn.omitted]
    if names := [each.name for each in wanted if each.pictures and not each.text]:
        raise NotesError(
            f"This model takes no pictures, so it cannot see {', '.join(names)}. "
            "Choose another in the settings and retry, or edit the question.",
            remedy=endpoint.remedy,
        )
    steps = [step for each in (*record.earlier().turns, turn) for step in each.steps]
    if any(is_picture_block(block) for step in steps for block in step.content):
        return "This model takes no pictures, so it is told only the names of those in this conversation."
    return ""
