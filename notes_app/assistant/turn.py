"""One turn: recall, then rounds of model and tools, each message stored as it happens."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from notes_app.assistant.api.calls import Gateway
from notes_app.assistant.api.client import ApiFailure, Reply, ignores_tools
from notes_app.assistant.api.endpoint import Budget, Endpoint, NoKey
from notes_app.assistant.api.spending import Spending
from notes_app.assistant.citations import check_native, check_numbered
from notes_app.assistant.events import Activity, Ended, Stored, Streamed, TurnEvent
from notes_app.assistant.extraction import Extraction, quotes
from notes_app.assistant.provenance import drawn_on
from notes_app.assistant.recall import Recall
from notes_app.assistant.request import compaction, history
from notes_app.assistant.request.plain_text import as_plain_text
from notes_app.assistant.request.prompt import LAST_ROUND, question_blocks, system_prompt
from notes_app.assistant.tools.arguments import Remember
from notes_app.assistant.tools.notes import DEFINITIONS, Tools
from notes_app.conversations.scrubbing import forgotten_among, scrub_conversation
from notes_app.conversations.store import PRIVATE_PREFIX, Conversations
from notes_app.conversations.turns import Summary, Turn, digest_of, text_block
from notes_app.core.errors import NotesError, Notify
from notes_app.core.hits import Hit
from notes_app.core.log import report
from notes_app.memory.memories import Memories
from notes_app.search.engine import SearchEngine
from notes_app.search.ranking.memories import memory_hit
from notes_app.storage.settings import SettingsFile

MAX_TOOL_ROUNDS = 8
SAVE_PARTIAL_SECONDS = 1
_ENDINGS = {
    "refusal": "Claude declined to answer this. You can reword the question.",
    "max_tokens": "The reply reached its length limit and was cut off.",
    "model_context_window_exceeded": "The reply ran out of room in the model's context and was cut off.",
}


class CutOff(NotesError):
    """What streamed in is good as far as it goes."""


@dataclass(frozen=True)
class Services:
    settings: SettingsFile
    gateway: Gateway
    library: SearchEngine
    memories: Memories
    extraction: Extraction
    notify: Notify


class TurnRun:
    """Runs a stored question to its end. Running it again is Retry: it goes on from what is stored."""

    def __init__(
        self, services: Services, store: Conversations, conversation: str, turn: int, emit: Callable[[TurnEvent], None]
    ) -> None:
        self._services, self._store, self._emit = services, store, emit
        self.conversation, self.turn_id = conversation, turn
        self._settings = services.settings.current
        self._budget = Budget.of(self._settings)
        self._private = conversation.startswith(PRIVATE_PREFIX)
        self._partial, self._saved_at = "", 0.0
        self._refused: set[str] = set()
        # Notes that were excluded before the request in hand was made, so that its reply cannot have seen them.
        self._unseen: set[str] = set()
        # Cleared to pause before the next step.
        self.may_continue = asyncio.Event()
        self.may_continue.set()

    def _turn(self) -> Turn:
        return self._store.turn(self.conversation, self.turn_id)

    def _withheld(self, path: str) -> bool:
        return self._services.library.withholds(path)

    def _say(self, text: str, seconds: float = 0) -> None:
        self._emit(Activity(self.conversation, self.turn_id, text, seconds))

    def _show(self) -> None:
        self._emit(Stored(self.conversation, self.turn_id, self._turn()))

    async def run(self) -> Turn:
        turn, state, problem = self._turn(), "done", ""
        try:
            self._store.set_outcome(self.turn_id, "running")
            self._show()
            await self._answer()
        except asyncio.CancelledError:
            state, problem = "stopped", "Stopped."
        except Exception as error:
            state, problem = "cut" if isinstance(error, CutOff) else "failed", report(error)
        try:
            self._store.set_outcome(self.turn_id, state, problem, self._partial)
            turn = self._turn()
        except NotesError as error:
            # The disk is full, say. The user still gets to see and copy what came.
            turn = replace(turn, state="failed", problem=str(error), partial=self._partial)
        self._emit(Ended(self.conversation, self.turn_id, turn))
        return turn

    def _drop_forgotten(self, hits: Iterable[Hit]) -> None:
        """For what forgetting itself cannot reach: a private conversation, and a reply that was on its way."""
        scrub_conversation(self._store, self.conversation, forgotten_among(self._services.memories.database, hits))

    async def _answer(self) -> None:
        if self._private:
            self._drop_forgotten(hit for turn in self._store.turns(self.conversation) for hit in turn.hits)
        await asyncio.to_thread(self._recall)
        self._show()
        try:
            endpoint = await asyncio.to_thread(self._services.gateway.endpoint)
        except NoKey:
            if not any(hit.path for hit in self._turn().recalled):
                await asyncio.to_thread(self._recall, last_word=True)
            raise
        if endpoint.local and await ignores_tools(endpoint):
            self._do_without("tools")
        await self._compact()
        for round_ in range(MAX_TOOL_ROUNDS + 1):
            await self._pause_point()
            self._say("Thinking")
            reply, sent = await self._ask(endpoint, last=round_ == MAX_TOOL_ROUNDS)
            calls = [block for block in reply.content if block["type"] == "tool_use"]
            if reply.stop_reason == "refusal":
                self._partial = ""
                raise NotesError(_ENDINGS["refusal"])
            if reply.stop_reason in _ENDINGS:
                raise CutOff(_ENDINGS[reply.stop_reason])
            if reply.stop_reason != "tool_use" or not calls or round_ == MAX_TOOL_ROUNDS:
                if reply.stop_reason not in ("end_turn", "stop_sequence", "tool_use") or not reply.text.strip():
                    raise NotesError("The reply ended without an answer.")
                self._keep(endpoint, Reply([block for block in reply.content if block not in calls], "end_turn"), sent)
                return
            self._keep(endpoint, reply, sent)
            await self._pause_point()
            await self._use_tools(calls, last=round_ == MAX_TOOL_ROUNDS - 1)

    async def _pause_point(self) -> None:
        if not self.may_continue.is_set():
            self._say("Paused")
            await self.may_continue.wait()

    def _earlier(self) -> tuple[Summary | None, list[Turn]]:
        summary = compaction.usable_summary(self._store, self.conversation, self._withheld)
        turns = self._store.turns(self.conversation, after=summary.through if summary else 0, before=self.turn_id)
        return summary, [turn for turn in turns if not turn.replaced]

    def _recall(self, *, last_word: bool = False) -> None:
        turn = self._turn()
        question = turn.messages[0]
        if len(turn.messages) > 1:
            return
        self._say("Searching your notes")
        before = [
            t
            for t in self._store.turns(self.conversation, before=self.turn_id, last=6)
            if t.question and not t.replaced
        ]
        topic = before[-1].messages[0].record.get("topic", before[-1].messages[0].text) if before else ""
        in_view = (self.conversation, next((earlier.id for earlier in self._earlier()[1]), self.turn_id))
        omit = question.record.get("omit", [])
        recall = Recall(self._services.library, self._services.memories, last_word=last_word)
        found = recall.gather(question.text, topic, self._budget, in_view, omit, self._settings.use_memory)
        record = {
            "folder": self._settings.folder,
            "topic": found.topic,
            "omit": omit,
            "recalled": [hit.to_json() for hit in found.hits],
        }
        with self._store.database.write():
            # After Stop this thread runs on alone, and must not change what a later request has already sent.
            if self._turn().state == "running" and len(self._turn().messages) == 1:
                self._store.rewrite(
                    replace(question, content=question_blocks(question.text, found.hits), record=record)
                )

    async def _compact(self) -> None:
        summary, earlier = self._earlier()
        if old := compaction.turns_to_summarise(earlier, self._budget):
            self._say("Summarising the earlier part of this conversation")
            summary = await compaction.summarise(self._services.gateway, summary, old, self._budget, self._withheld)
            if summary:
                self._store.add_summary(self.conversation, summary)

    def _request(self, endpoint: Endpoint, last: bool) -> tuple[dict[str, Any], history.History]:
        with_tools = "tools" not in self._refused and not (endpoint.local and last)
        fixed: dict[str, Any] = {
            "model": endpoint.model,
            "system": system_prompt(self._settings.instructions, numbered=endpoint.local),
        }
        fixed |= {"tools": DEFINITIONS} if with_tools else {}
        summary, earlier = self._earlier()
        current = self._turn()
        previous = self._store.turns(self.conversation, before=self.turn_id, last=1)
        inherited = previous[0].messages[-1].sources if previous else ()
        self._unseen = set(filter(self._withheld, current.paths_seen.union(inherited)))
        omit = set(current.messages[0].record.get("omit", ()))
        turns = [
            history.replayable(
                turn, lambda path: self._withheld(path) or f"note:{path}" in omit, lambda hit: hit.key in omit
            )
            for turn in (*earlier, current)
        ]
        room = self._budget.request - history.size([fixed, summary.text if summary else ""])
        messages = history.fitted(turns, room // 2 if "length" in self._refused else room)
        built = history.build(messages, summary, fixed, signed=not endpoint.local and "thinking" not in self._refused)
        request = {**fixed, "max_tokens": self._budget.reply, "messages": built.messages}
        if endpoint.local:
            return request | {"messages": as_plain_text(built.messages, with_tools=with_tools)}, built
        request["cache_control"] = {"type": "ephemeral"}
        request |= {"tool_choice": {"type": "none"}} if last else {}
        request |= {"output_config": {"effort": self._settings.effort}} if self._settings.effort != "default" else {}
        return request, built

    async def _ask(self, endpoint: Endpoint, *, last: bool) -> tuple[Reply, history.History]:
        while True:
            request, built = self._request(endpoint, last)
            self._store.save_request(self.conversation, self.turn_id, request)
            try:
                ledger = Spending(self._store.database, self._store.profile) if self._private else None
                reply = await self._services.gateway.send(
                    endpoint, request, self.turn_id, ledger, self._on_text, self._say
                )
            except ApiFailure as failure:
                if not failure.refused or failure.refused in self._refused or self._partial:
                    raise
                self._do_without(failure.refused)
            else:
                self._refused.discard("thinking")
                return reply, built

    def _do_without(self, feature: str) -> None:
        self._refused.add(feature)
        if feature == "tools":
            self._services.notify("This model cannot call tools, so it answers from the recalled passages alone.")

    def _on_text(self, text: str) -> None:
        self._partial += text
        self._emit(Streamed(self.conversation, self.turn_id, text))
        if time.monotonic() - self._saved_at > SAVE_PARTIAL_SECONDS:
            self._store.set_outcome(self.turn_id, "running", partial=self._partial)
            self._saved_at = time.monotonic()

    def _keep(self, endpoint: Endpoint, reply: Reply, sent: history.History) -> None:
        if endpoint.local:
            (content, citations), doubtful = check_numbered(reply.content, sent.sent), False
        else:
            content, (citations, doubtful) = reply.content, check_native(reply.content, sent.sent)
        is_answer, turn, text = reply.stop_reason != "tool_use", self._turn(), Reply(content, "").text
        earlier = self._store.turns(self.conversation, before=self.turn_id, last=3)
        sources, others = drawn_on(text, citations, sent.sent, turn, earlier[-1] if earlier else None, final=is_answer)
        record = {
            "model": endpoint.model,
            "citations": [citation.to_json() for citation in citations],
            "doubtful": doubtful,
            "drew_on": others,
            "prefix": sent.prefix,
            "signed_from": sent.signed_from,
        }
        with self._store.database.write():
            kind: Any = "answer" if is_answer else "tool_calls"
            self._store.append(self.conversation, self.turn_id, kind, content, text, record, sources - self._unseen)
            self._store.set_outcome(self.turn_id, "done" if is_answer else "running")
            self._drop_forgotten(filter(None, sent.sent))
            if is_answer and not self._private:
                self._services.extraction.after_turn(self.conversation, turn, earlier)
        self._partial = ""
        if not is_answer:
            self._show()

    async def _use_tools(self, calls: list[dict[str, Any]], *, last: bool) -> None:
        self._say("Looking things up")
        omit = self._turn().messages[0].record.get("omit", ())
        skip = (self.conversation, self.turn_id)
        tools = Tools(
            self._services.library, self._budget.tool_result, omit, skip, self._settings.use_memory, self._remember
        )
        results = [await asyncio.to_thread(tools.run, call["name"], call["input"]) for call in calls]
        content = [result.block(call["id"]) for result, call in zip(results, calls, strict=True)]
        steps = [result.step for result in results]
        self._store.append(
            self.conversation,
            self.turn_id,
            "tool_results",
            content + [text_block(LAST_ROUND)] * last,
            digest_of(steps),
            {"steps": [step.to_json() for step in steps]},
            {path for step in steps for path in (*step.paths, *(path for hit in step.hits for path in hit.paths))},
        )
        self._show()

    def _remember(self, given: Remember) -> Hit:
        if self._private:
            raise NotesError("This conversation is private, so nothing is remembered from it.")
        if not quotes(given.user_words, self._turn().messages[0].text):
            raise NotesError("Those words are not in the user's latest message. Only the user can ask for a memory.")
        memories = self._services.memories
        with memories.database.write():
            memory = memories.add(
                given.text, kind=given.kind, importance=4, conversation=self.conversation, message=self.turn_id
            )
            if given.supersedes:
                memories.supersede(given.supersedes, memory.id)
        return memory_hit(memory, {"remembered": 1})
