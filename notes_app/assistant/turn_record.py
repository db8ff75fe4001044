"""Stores a running turn's steps, each with what it drew on. It keeps no state outside the database.

Forgetting cannot reach a step that is not stored yet, so each write checks what was forgotten in the meantime.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from notes_app.assistant.already_sent import AlreadySent
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.spending import Spending, ledger_name
from notes_app.assistant.attachments import StoredAttachment, attachments_in_use
from notes_app.assistant.citations import check_native, check_numbered
from notes_app.assistant.context import TurnContext
from notes_app.assistant.parts import Parts
from notes_app.assistant.request.compaction import Earlier, earlier_than
from notes_app.assistant.request.forms import Charge
from notes_app.assistant.request.history import History
from notes_app.assistant.request.prompt import LAST_ROUND
from notes_app.assistant.tools.tool import ToolResult
from notes_app.conversations.attachments import Files
from notes_app.conversations.blocks import Block, Request, text_block, text_of
from notes_app.conversations.provenance import forgotten_among, sources_seen
from notes_app.conversations.scrubbing import mark_forgotten, save_request, visible_part_of
from notes_app.conversations.steps import Question, Reply, ToolResults, digest_of
from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import Summary, Turn, TurnState, is_private
from notes_app.conversations.web_searches import pages_found
from notes_app.core.sources import Source
from notes_app.formats.picture import Picture
from notes_app.proposals.change import CLAUDE, Origin, batch_of_turn
from notes_app.proposals.change_store import Changes
from notes_app.proposals.drafts import Drafts
from notes_app.proposals.proposal import Proposal, Proposals
from notes_app.search.folder_facts import repeated_from

# A conversation gets a title after an answer, unless one of so many turns before was answered.
TURNS_SEARCHED_FOR_AN_ANSWER = 3
# Queues the jobs that follow an answer, in the commit that stores it. It gets the turn and the few before it.
AfterAnswer = Callable[[Turn, list[Turn]], None]


@dataclass(frozen=True)
class TurnRecord:
    parts: Parts
    store: Conversations
    conversation: str
    turn_id: int
    after_answer: AfterAnswer

    @property
    def is_private(self) -> bool:
        return is_private(self.conversation)

    @property
    def files(self) -> Files:
        return self.store.files(self.conversation)

    @property
    def changes(self) -> Changes:
        return Changes(self.store.database, self.store.profile)

    def charge(self, endpoint: Endpoint, model: str) -> Charge:
        if not self.is_private:
            return Charge(self.turn_id)
        # A private turn's cost counts towards the month, but only its own ledger knows which turn it was.
        ledger = Spending(self.store.database, self.store.profile)
        return Charge(on_usage=lambda usage: ledger.record(ledger_name(endpoint, model), usage, self.turn_id))

    def for_tools(self, context: TurnContext) -> TurnContext:
        turn = self.turn()
        origin = Origin(CLAUDE, batch_of_turn(self.conversation, self.turn_id), self.conversation, self.turn_id)
        drew_on = sources_seen(turn.replies[-1:], None, is_private=self.is_private)
        is_withheld = self.parts.engine.withholding(turn.omitted)
        drafts = Drafts(self.changes, origin, self.parts.writing_lock, drew_on, is_withheld)
        room = context.budget.tool_result
        return replace(context.within(turn), tokens=room, drafts=drafts)

    def attachments_in_use(self) -> list[StoredAttachment]:
        """Returns the attachments of this question and of the earlier ones."""
        return attachments_in_use(self.store, self.conversation)

    def turn(self) -> Turn:
        return self.store.turn(self.conversation, self.turn_id)

    def earlier(self, without: Collection[Source] = ()) -> Earlier:
        earlier = earlier_than(self.store, self.conversation, self.turn_id, self.parts.engine.withholding(without))
        return replace(earlier, turns=self.without_stopped_memories(earlier.turns))

    def without_stopped_memories(self, turns: list[Turn]) -> list[Turn]:
        """A memory that is no longer used leaves the history too. Unlike a forgotten one, it takes no reply along."""
        is_stopped = set(map(Source.memory, self.parts.memories.stopped())).__contains__
        return [replace(turn, steps=tuple(step.without(is_stopped) for step in turn.steps)) for turn in turns]

    def may_search(self) -> bool:
        """It is asked for each request, so that switching the globe off takes effect within a turn."""
        return self.store.get(self.conversation).searches_web

    def has_only_its_question(self) -> bool:
        return len(self.turn().steps) == 1

    def rewrite_question(self, question: Question, pictures: Iterable[Picture]) -> None:
        with self.store.database.write():
            # After Stop, recall's thread runs on, and must not change what a later request has already sent.
            if self.turn().state is TurnState.RUNNING and self.has_only_its_question():
                self.files.add(picture.data for picture in pictures)
                self.store.rewrite(question.without(self._is_forgotten))

    def save_request(self, request: Request, history: History) -> None:
        sources = self._seen_in(history)
        with self.store.database.write():
            self.store.set_partial_sources(self.turn_id, sources)
            if not self._forgotten_among(sources):
                save_request(self.store.database, self.conversation, self.turn_id, request)

    def save_partial_sources(self, partial: str, history: History) -> None:
        """A reply may break off at any moment, and may have repeated names from the overview by then."""
        if repeated := self._repeated_from_the_overview([text_block(partial)], history):
            self.store.set_partial_sources(self.turn_id, self._seen_in(history) | repeated)

    def holds_something_withheld(self, history: History) -> bool:
        overviews = [aside.named[0] for aside in AlreadySent(history.steps).asides if aside.kind == "overview"]
        return any(map(self.parts.engine.withholding(), [*self._seen_in(history), *overviews]))

    def condense(self, results: ToolResults, notes: str) -> None:
        with self.store.database.write():
            # Forgetting may have changed the step while the notes were written.
            if results in self.turn().steps:
                self.store.rewrite(replace(results, condensed=notes))

    def add_summary(self, summary: Summary) -> None:
        with self.store.database.write():
            if not self._forgotten_among(summary.sources):
                self.store.add_summary(self.conversation, summary)

    def add_reply(self, endpoint: Endpoint, content: list[Block], history: History, *, is_answer: bool) -> None:
        """The answer ends the turn in the same commit."""
        if endpoint.local:
            checked = check_numbered(content, history.sent)
        else:
            checked = check_native(content, history.sent, pages_found([*history.steps, Reply(content=content)]))
        reply = Reply(
            content=checked.content,
            text=text_of(checked.content),
            calls_tools=not is_answer,
            model=endpoint.model,
            citations=tuple(checked.citations),
            doubtful=checked.doubtful,
            signature=history.signature,
            sources=self._seen_in(history) | self._repeated_from_the_overview(content, history),
        )
        turn = self.turn()
        before = self.store.turns(self.conversation, before=self.turn_id, last=TURNS_SEARCHED_FOR_AN_ANSWER)
        with self.store.database.write():
            self._append(reply)
            self.store.set_outcome(self.turn_id, TurnState.RUNNING if reply.calls_tools else TurnState.DONE)
            if not reply.calls_tools and not self.is_private and not turn.is_refresh:
                self.after_answer(turn, before)

    def _repeated_from_the_overview(self, content: list[Block], history: History) -> set[Source]:
        overview = "".join(aside.text for aside in AlreadySent(history.steps).asides if aside.kind == "overview")
        arguments = (str(value) for block in content for value in block.get("input", {}).values())
        written = "\n".join([text_of(content), *arguments])
        return repeated_from(self.parts.engine.note_space, overview, written) if overview else set()

    def add_results(self, results: dict[str, ToolResult], *, is_last_round: bool) -> None:
        """`results` is keyed by the id of the tool call."""
        content = [result.as_block(call_id) for call_id, result in results.items()]
        content += [block for call_id, result in results.items() for block in result.picture_blocks(call_id)]
        if is_last_round:
            content.append(text_block(LAST_ROUND))
        uses = tuple(result.use for result in results.values())
        step = ToolResults(content=content, text=digest_of(uses), uses=uses)
        # The step's text repeats the calls' arguments, so it draws on all that the calling reply drew on.
        calls = self.turn().replies[-1]
        with self.store.database.write():
            self.files.add(result.picture.data for result in results.values() if result.picture)
            seen = sources_seen([calls, step], None, is_private=self.is_private)
            self._append(replace(step, sources=seen))
            for proposal in (result.proposal for result in results.values() if result.proposal):
                self._add_proposal(replace(proposal, drew_on=proposal.drew_on or seen))

    def _add_proposal(self, proposal: Proposal) -> None:
        if not self._forgotten_among(proposal.drew_on):
            proposals = Proposals(self.store.database, self.store.profile)
            proposals.add(replace(proposal, conversation=self.conversation, turn=self.turn_id))

    def _append(self, step: Reply | ToolResults) -> None:
        forgotten = self._forgotten_among(step.sources)
        step = step.without(self._is_forgotten)
        if forgotten and isinstance(step, Reply):
            step = visible_part_of(step)
        id_ = self.store.append(self.conversation, self.turn_id, step)
        if forgotten:
            mark_forgotten(self.store.database, [id_])

    def _seen_in(self, history: History) -> frozenset[Source]:
        return sources_seen(history.steps, history.summary, is_private=self.is_private)

    def _forgotten_among(self, sources: Collection[Source]) -> set[Source]:
        # A private conversation asks the user database too, since that is where its recalled hits come from.
        return forgotten_among(self.parts.memories.database, sources)

    def _is_forgotten(self, source: Source) -> bool:
        return bool(self._forgotten_among([source]))
