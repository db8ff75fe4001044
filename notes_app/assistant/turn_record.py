"""Stores a running turn's steps, each with what it drew on. It keeps no state outside the database."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from notes_app.assistant.api.client import Request
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.background.queue import queue_jobs_after
from notes_app.assistant.citations import check_native, check_numbered
from notes_app.assistant.context import AssistantContext
from notes_app.assistant.provenance import drawn_on, notes_carried_by
from notes_app.assistant.recall import Recall
from notes_app.assistant.request.budget import Budget
from notes_app.assistant.request.compaction import Earlier, earlier_than
from notes_app.assistant.request.history import History
from notes_app.assistant.request.prompt import LAST_ROUND, question_blocks
from notes_app.assistant.tools.tool import ToolResult
from notes_app.conversations.blocks import Block, text_block, text_of, tool_calls_in
from notes_app.conversations.scrubbing import scrub_conversation
from notes_app.conversations.sent_requests import save_request
from notes_app.conversations.steps import Reply, ToolResults, digest_of
from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import Turn, TurnState, is_private
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.memory.tombstones import gone_among
from notes_app.storage.settings import Settings

# So many turns are looked through for a question that was not replaced.
TURNS_SEARCHED_FOR_A_TOPIC = 6
# A conversation gets a title after an answer, unless one of so many turns before was answered.
TURNS_SEARCHED_FOR_AN_ANSWER = 3


@dataclass(frozen=True)
class TurnRecord:
    context: AssistantContext
    store: Conversations
    conversation: str
    turn_id: int

    @property
    def is_private(self) -> bool:
        return is_private(self.conversation)

    def turn(self) -> Turn:
        return self.store.turn(self.conversation, self.turn_id)

    def earlier(self) -> Earlier:
        return earlier_than(self.store, self.conversation, self.turn_id, self.context.engine.withholds)

    def _turns_before(self, count: int) -> list[Turn]:
        return self.store.turns(self.conversation, before=self.turn_id, last=count)

    def has_only_its_question(self) -> bool:
        return len(self.turn().steps) == 1

    def recall(self, settings: Settings, *, is_last_word: bool) -> None:
        """Finds what goes with the question, and stores the question anew with it. This is slow."""
        question = self.turn().question
        assert question
        in_request = self.earlier().turns
        recall = Recall(
            self.context.engine,
            self.context.memories,
            Budget.of(settings),
            in_view=(self.conversation, in_request[0].id if in_request else self.turn_id),
            omitted=question.omitted,
            use_memory=settings.use_memory,
            notify=self.context.notify,
            is_last_word=is_last_word,
        )
        found = recall.gather(question.text, self._topic_so_far())
        question = replace(
            question,
            content=question_blocks(question.text, found.hits),
            recalled=tuple(found.hits),
            topic=found.topic,
            folder_location=settings.folder,
            partial_withheld=False,
        )
        with self.store.database.write():
            # After Stop this thread runs on alone, and must not change what a later request has already sent.
            if self.turn().state is TurnState.RUNNING and self.has_only_its_question():
                self.store.rewrite(question)

    def _topic_so_far(self) -> str:
        for turn in reversed(self._turns_before(TURNS_SEARCHED_FOR_A_TOPIC)):
            if turn.question and not turn.replaced:
                return turn.question.text if turn.question.topic is None else turn.question.topic
        return ""

    def save_request(self, request: Request) -> None:
        save_request(self.store.database, self.conversation, self.turn_id, request)

    def notes_already_excluded(self) -> set[Source]:
        """Those that the next reply would count as drawn on, though its request will not hold them."""
        previous = next(iter(self._turns_before(1)), None)
        candidates = self.turn().notes_seen | notes_carried_by(previous)
        return set(filter(self.context.engine.withholds, candidates))

    def add_reply(self, endpoint: Endpoint, content: list[Block], history: History, unseen: set[Source]) -> None:
        """A reply that calls no tool is the answer, and ends the turn in the same commit."""
        check = check_numbered if endpoint.local else check_native
        checked = check(content, history.sent)
        reply = Reply(
            content=checked.content,
            text=text_of(checked.content),
            calls_tools=bool(tool_calls_in(content)),
            model=endpoint.model,
            citations=tuple(checked.citations),
            doubtful=checked.doubtful,
            signature=history.signature,
        )
        turn = self.turn()
        before = self._turns_before(TURNS_SEARCHED_FOR_AN_ANSWER)
        sources = drawn_on(reply, history.sent, turn, before[-1] if before else None) - unseen
        with self.store.database.write():
            self.store.append(self.conversation, self.turn_id, replace(reply, sources=frozenset(sources)))
            self.store.set_outcome(self.turn_id, TurnState.RUNNING if reply.calls_tools else TurnState.DONE)
            # Forgetting could not reach this reply while it was on its way.
            self._drop_forgotten(hit for hit in history.sent if hit)
            if not reply.calls_tools and not self.is_private:
                queue_jobs_after(self.context, turn, before)

    def add_results(self, results: dict[str, ToolResult], *, is_last_round: bool) -> None:
        """`results` are by the id of their call."""
        content = [result.as_block(call_id) for call_id, result in results.items()]
        if is_last_round:
            content.append(text_block(LAST_ROUND))
        uses = tuple(result.use for result in results.values())
        notes = frozenset(source for use in uses for source in use.sources if source.is_note)
        step = ToolResults(content=content, text=digest_of(uses), uses=uses, sources=notes)
        self.store.append(self.conversation, self.turn_id, step)

    def drop_forgotten_if_private(self) -> None:
        """Forgetting works on the user database, and cannot reach a private conversation."""
        if self.is_private:
            self._drop_forgotten(hit for turn in self.store.turns(self.conversation) for hit in turn.hits)

    def _drop_forgotten(self, hits: Iterable[Hit]) -> None:
        gone = gone_among(self.context.memories.database, (hit.source for hit in hits))
        scrub_conversation(self.store, self.conversation, gone)
