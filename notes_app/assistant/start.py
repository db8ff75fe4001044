"""Starts a turn: stores its question and takes its lease, before anything else can fail."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import assert_never

from notes_app.assistant.api.models import Model
from notes_app.assistant.attachments import check_they_go_together
from notes_app.assistant.events import Emit
from notes_app.assistant.intents import MAX_QUESTION_CHARS, Ask, AskAgain, Intent, QuestionTooLong, Retry
from notes_app.assistant.parts import Parts
from notes_app.assistant.read_all.plan import check_look_for
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.prompt import question_blocks
from notes_app.assistant.turn import TurnRun
from notes_app.assistant.turn_record import AfterAnswer
from notes_app.conversations.attachments import Attaching, Attachment, named_apart
from notes_app.conversations.steps import Question
from notes_app.conversations.store import Conversations, short_title
from notes_app.conversations.turns import AFTER_ALL, TurnState, is_private
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.core.text import well_formed
from notes_app.proposals.change_store import Changes
from notes_app.proposals.proposal import Proposals


def start_turn(parts: Parts, store: Conversations, intent: Intent, emit: Emit, after_answer: AfterAnswer) -> TurnRun:
    # If anything fails here the lease is released. Otherwise it passes to the run.
    with ExitStack() as on_exit:
        starter = _Starter(parts, store, intent.conversation, on_exit)
        match intent:
            case Ask():
                turn_id = starter.ask(intent)
            case Retry():
                turn_id = starter.retry()
            case AskAgain():
                turn_id = starter.ask_again(intent.turn_id, intent.without)
            case _:
                assert_never(intent)
        turn = store.turn(intent.conversation, turn_id)
        ends_read_all = isinstance(intent, Retry) and intent.ends_read_all
        return TurnRun(parts, store, turn, emit, on_exit.pop_all().close, after_answer, ends_read_all=ends_read_all)


@dataclass(frozen=True)
class _Starter:
    """Each public method returns the id of the turn to run, and leaves the turn's lease in `on_exit`."""

    parts: Parts
    store: Conversations
    conversation: str
    on_exit: ExitStack

    def ask(self, asked: Ask) -> int:
        text = well_formed(asked.question).strip()
        replacing = asked.replacing
        if not text:
            raise NotesError("The question is empty.")
        self._require_room_for(text)
        look_for = well_formed(asked.look_for).strip()
        check_look_for(look_for)
        with self.store.database.write():
            if not self.store.find(self.conversation):
                self.store.create(self.conversation, short_title(text), version_of=asked.refreshes or None)
            if asked.searches_web is not None:
                self.store.set_searches_web(self.conversation, asked.searches_web)
            scope = asked.scope or self._scope_so_far(replacing)
            if replacing:
                self._replace_from(replacing)
            question = Question(
                content=question_blocks(text),
                text=text,
                omitted=asked.omitted,
                scope=scope,
                inherited_scope=scope,
                attachments=self._attach(asked.attachments),
                filters=asked.filters,
                look_for=look_for,
                looking_at=asked.looking_at,
                opens=asked.opens,
                refreshes=asked.refreshes,
                is_unattended=asked.is_unattended,
                # Forgetting the question that was kept must reach its copies.
                sources=frozenset([Source.message(asked.refreshes)] if asked.refreshes else ()),
            )
            turn_id = self.store.append(self.conversation, None, question)
            self.store.set_outcome(turn_id, TurnState.RUNNING)
            # The lease is taken before the commit, so that no other process sees the turn without it.
            self.on_exit.enter_context(self._lease(turn_id))
        return turn_id

    def _require_room_for(self, text: str) -> None:
        """The limit comes from the settings, since the server has not been asked about its model yet."""
        settings = self.parts.settings.current
        model = Model(context_tokens=settings.local_context, thinks=False) if settings.local_url else Model()
        if len(text) > MAX_QUESTION_CHARS or tokens_in(question_blocks(text)) > Budget.of(settings, model).messages:
            raise QuestionTooLong

    def _replace_from(self, first: int) -> None:
        """Later turns build on the question's old wording, so they are replaced too."""
        # The newest turn goes first, since each restores the proposals that it had revised.
        for turn in reversed(self.store.turns(self.conversation, after=first - 1)):
            with self._lease(turn.id):
                self.store.set_replaced(self.conversation, turn.id)
                Changes(self.store.database, self.store.profile).reject_those_of(self.conversation, turn.id)
                Proposals(self.store.database, self.store.profile).withdraw_those_of(turn.id)

    def _attach(self, attaching: Sequence[Attaching]) -> tuple[Attachment, ...]:
        if not attaching:
            return ()
        attachments = named_apart((each.attachment for each in attaching), self.store.attachments(self.conversation))
        check_they_go_together(attachments)
        self.store.files(self.conversation).add(data for each in attaching for data in each.contents)
        return attachments

    def _scope_so_far(self, replacing: int | None) -> tuple[Source, ...]:
        """Editing a question takes the notes that it mentioned out of the scope again."""
        for last in self.store.turns(self.conversation, before=replacing + 1 if replacing else AFTER_ALL, last=1):
            if last.id != replacing:
                return last.scope
            return tuple(source for source in last.scope if last.question and source in last.question.inherited_scope)
        return ()

    def retry(self) -> int:
        self.store.get(self.conversation)
        for last in self.store.turns(self.conversation, last=1):
            self.on_exit.enter_context(self._lease(last.id))
            # The turn is loaded again, since another process may have finished it just before.
            if not self.store.turn(self.conversation, last.id).is_done:
                return last.id
        raise NotesError("The last question in that conversation has its answer, so there is nothing to retry.")

    def ask_again(self, turn_id: int, without: Source | None) -> int:
        turn = self.store.turn(self.conversation, turn_id)
        is_last = not self.store.turns(self.conversation, after=turn_id, last=1)
        omitted = turn.omitted | {without} if without else turn.omitted
        # A page is fetched afresh.
        attachments = tuple(Attaching(each) for each in turn.attachments if not each.url)
        look_for = turn.question.look_for if turn.question else ""
        replacing = turn_id if is_last else None
        asked = Ask(self.conversation, turn.opening_text, replacing, attachments, (), turn.filters, look_for, omitted)
        if turn.question:
            asked = replace(asked, looking_at=turn.question.looking_at, opens=turn.question.opens)
        return self.ask(asked)

    @contextmanager
    def _lease(self, turn_id: int) -> Iterator[None]:
        if is_private(self.conversation):
            # No other process can see a private turn, and a lease would leave a trace of it on disk.
            yield
            return
        lease = self.parts.leases.for_turn(turn_id)
        if not lease.take():
            raise NotesError("That question is being answered elsewhere, in another window or command. Wait for it.")
        try:
            yield
        finally:
            lease.release()
