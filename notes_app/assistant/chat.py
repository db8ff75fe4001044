"""The ways to start a turn: ask, retry, edit, and answer again without a source."""

from collections.abc import Callable, Sequence

from notes_app.assistant.events import TurnEvent
from notes_app.assistant.prompt import question_blocks
from notes_app.assistant.turn import Services, TurnRun
from notes_app.errors import NotesError
from notes_app.memory.conversations import PRIVATE_PREFIX, Conversations, short_title
from notes_app.storage.database import Database
from notes_app.storage.user_schema import MIGRATIONS
from notes_app.text import well_formed

Emit = Callable[[TurnEvent], None]


class Chat:
    def __init__(self, services: Services, conversations: Conversations) -> None:
        self._services, self._stored = services, conversations
        # Private conversations live in memory alone, and end with the process.
        self.private = Conversations(Database(None, MIGRATIONS), conversations.profile)
        self.private.database.migrate()

    def store_of(self, conversation: str) -> Conversations:
        return self.private if conversation.startswith(PRIVATE_PREFIX) else self._stored

    def ask(self, conversation: str, question: str, emit: Emit, *, replacing: int | None = None, omit: Sequence[str] = ()) -> TurnRun:
        """Stores the question, and the conversation if it is new, before anything else can fail."""
        store, question = self.store_of(conversation), well_formed(question).strip()
        if not question:
            raise NotesError("The question is empty.")
        with store.database.write():
            if not store.find(conversation):
                store.create(conversation, short_title(question))
            if replacing:
                store.set_replaced(conversation, replacing)
            turn = store.append(conversation, None, "question", question_blocks(question, ()), question, {"omit": list(omit)})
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
