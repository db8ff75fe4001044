"""Conversations as the front ends use them: starting turns, and reading them back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from notes_app.assistant.api.spending import Spending, Usage
from notes_app.assistant.events import TurnEvent
from notes_app.assistant.request.history import EVERYTHING
from notes_app.assistant.request.prompt import question_blocks
from notes_app.assistant.turn import Services, TurnRun
from notes_app.conversations.export import save_as_note
from notes_app.conversations.store import PRIVATE_PREFIX, Conversations, short_title
from notes_app.conversations.turns import Conversation, Turn
from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.memory.memories import Memory
from notes_app.storage.database import Database
from notes_app.storage.user_schema import MIGRATIONS

Emit = Callable[[TurnEvent], None]
TURNS_AFTER = 7


@dataclass(frozen=True)
class Shown:
    """A turn with what it cost and what was remembered from it."""

    turn: Turn
    usage: Usage = field(default_factory=Usage)
    remembered: tuple[Memory, ...] = ()
    # What the model is sent in place of this turn and all before it.
    summary: str = ""


@dataclass(frozen=True)
class Page:
    shown: tuple[Shown, ...] = ()
    has_earlier: bool = False
    exists: bool = False
    # The first turn after these, unless they reach the end.
    next_turn: int = 0


class Chat:
    def __init__(self, services: Services, conversations: Conversations) -> None:
        self._services, self._stored = services, conversations
        # Private conversations live in memory alone, and end with the process.
        self.private = Conversations(Database(None, MIGRATIONS), conversations.profile)
        self.private.database.migrate()

    def store_of(self, conversation: str) -> Conversations:
        return self.private if conversation.startswith(PRIVATE_PREFIX) else self._stored

    def ask(
        self, conversation: str, question: str, emit: Emit, *, replacing: int | None = None, omit: Sequence[str] = ()
    ) -> TurnRun:
        """Stores the question, and the conversation if it is new, before anything else can fail."""
        store, question = self.store_of(conversation), well_formed(question).strip()
        if not question:
            raise NotesError("The question is empty.")
        with store.database.write():
            if not store.find(conversation):
                store.create(conversation, short_title(question))
            if replacing:
                store.set_replaced(conversation, replacing)
            turn = store.append(
                conversation, None, "question", question_blocks(question, ()), question, {"omit": list(omit)}
            )
            store.set_outcome(turn, "running")
        return TurnRun(self._services, store, conversation, turn, emit)

    def retry(self, conversation: str, emit: Emit) -> TurnRun:
        store = self.store_of(conversation)
        store.get(conversation)
        last = store.turns(conversation, last=1)
        if not last or last[0].state == "done":
            raise NotesError("The last question in that conversation has its answer, so there is nothing to retry.")
        return TurnRun(self._services, store, conversation, last[0].id, emit)

    def again(self, conversation: str, turn_id: int, emit: Emit, *, without: str = "") -> TurnRun:
        """Asks a turn's question anew. It replaces that turn only if nothing has followed it."""
        store = self.store_of(conversation)
        question = store.turn(conversation, turn_id).messages[0]
        is_last = not store.turns(conversation, after=turn_id, last=1)
        omit = [*question.record.get("omit", ()), *filter(None, [without])]
        return self.ask(conversation, question.text, emit, replacing=turn_id if is_last else None, omit=omit)

    def listing(self, limit: int, containing: str = "") -> list[Conversation]:
        return [*self.private.recent(limit, containing), *self._stored.recent(limit, containing)]

    def page(self, conversation: str, count: int, around: int = 0) -> Page:
        """The last turns, or those that end a few turns after a message."""
        store = self.store_of(conversation)
        later = "SELECT DISTINCT turn FROM messages WHERE conversation = ? AND turn > ? ORDER BY turn LIMIT 1 OFFSET ?"
        next_turn = (around and store.database.value(later, conversation, around, TURNS_AFTER)) or 0
        turns = store.turns(conversation, before=next_turn or EVERYTHING, last=count + 1)
        summaries = {summary.through: summary.text for summary in store.summaries(conversation)}
        memories = self._services.memories.from_conversation(conversation)
        shown = tuple(
            Shown(
                turn,
                Spending(store.database, store.profile).of_turn(turn.id),
                tuple(memory for memory in memories if memory.message == turn.id),
                summaries.get(turn.id, ""),
            )
            for turn in turns[-count:]
        )
        return Page(shown, len(turns) > count, store.find(conversation) is not None, next_turn)

    def save_as_note(self, conversation: str, turn_id: int) -> Path:
        folder, turn = self._services.library.require_folder(), self.store_of(conversation).turn(conversation, turn_id)
        if not (turn.answer or turn.partial):
            raise NotesError("There is no reply to save.")
        folder.require()
        return save_as_note(folder.root, turn)
