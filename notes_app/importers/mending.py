"""Corrects what an earlier import stored. A message keeps its id, and stays forgotten if it was."""

from dataclasses import dataclass, replace

from notes_app.conversations.blocks import STAND_IN
from notes_app.conversations.steps import Question, Reply
from notes_app.conversations.store import MAX_TITLE_CHARS, UNTITLED, Conversations, TitledBy, short_title
from notes_app.conversations.stored_form import columns_of
from notes_app.importers.chats import Said
from notes_app.importers.references import References


@dataclass(frozen=True)
class Stored:
    id: int
    role: str
    text: str
    hidden: bool = False
    forgotten: bool = False


def step_for(said: Said, when: float = 0) -> Question | Reply:
    kind = Question if said.role == "user" else Reply
    return kind(content=[], text=said.text, time=when, name=said.name)


def title_for(stated: str, first_text: str) -> str:
    return stated.strip()[:MAX_TITLE_CHARS] or short_title(first_text)


class Mender:
    """For one stored conversation."""

    def __init__(self, conversations: Conversations, references: References, conversation: str) -> None:
        self._conversations = conversations
        self._database = conversations.database
        self._references = references
        self._conversation = conversation

    def mend(self, stored: Stored, said: Said) -> Stored | None:
        """The message as it is afterwards, or None if it was taken out."""
        if said.text:
            return self._rewrite(stored, said)
        if stored.hidden or self._references.gave_a_memory(stored.id) or self._references.was_any_sent([stored.id]):
            return self._rewrite(stored, replace(said, role="assistant", text=STAND_IN))
        self._take_out(stored.id)
        return None

    def mend_conversation(self, stated_title: str, misread: list[str]) -> None:
        """Replaces a title made from one of the misread texts, and removes a conversation that held nothing else."""
        row = self._database.row("SELECT title, titled FROM conversations WHERE id = ?", self._conversation)
        if row is None or row["titled"] == TitledBy.USER:
            return
        sql = "SELECT text, forgotten FROM messages WHERE conversation = ? AND text != ? ORDER BY turn, id LIMIT 1"
        first = self._database.row(sql, self._conversation, STAND_IN)
        if not self._database.value("SELECT 1 FROM messages WHERE conversation = ? LIMIT 1", self._conversation):
            self._conversations.remove(self._conversation)
        elif row["title"] in map(short_title, misread):
            title = UNTITLED if first is None or first["forgotten"] else title_for(stated_title, first["text"])
            self._database.run("UPDATE conversations SET title = ? WHERE id = ?", title, self._conversation)

    def _rewrite(self, stored: Stored, said: Said) -> Stored:
        columns = columns_of(step_for(said))
        self._database.run(
            "UPDATE messages SET role = ?, kind = ?, name = ?, content = ?, text = ? WHERE id = ?",
            *(columns[name] for name in ("role", "kind", "name", "content", "text")),
            stored.id,
        )
        return replace(stored, role=said.role, text=said.text)

    def _take_out(self, message: int) -> None:
        """If it opened a turn, the replies join the turn before, as in a first import, or else open their own."""
        self._database.run("DELETE FROM messages WHERE id = ?", message)
        sql = "SELECT min(id) FROM messages WHERE conversation = ? AND turn = ?"
        first_reply = self._database.value(sql, self._conversation, message)
        if first_reply is None:
            return
        before = self._database.row(
            """SELECT turn, source_id, hidden FROM messages WHERE conversation = ? AND turn < ?
            ORDER BY turn DESC, id DESC LIMIT 1""",
            self._conversation,
            message,
        )
        turn = before["turn"] if before and before["source_id"] and not before["hidden"] else first_reply
        sql = "UPDATE messages SET turn = ? WHERE conversation = ? AND turn = ?"
        self._database.run(sql, turn, self._conversation, message)
