"""Stores imported conversations, adding only what is new."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from notes_app.conversations.steps import Question, Reply
from notes_app.conversations.store import MAX_TITLE_CHARS, Conversations, TitledBy, short_title
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.errors import NotesError
from notes_app.core.progress import OnProgress, Progress
from notes_app.core.text import well_formed
from notes_app.importers.chats import Chat, Left, LeftOnPurpose, Said
from notes_app.importers.exports import read_export
from notes_app.memory.tombstones import Tombstones, import_key
from notes_app.storage.database import IN_LIST, as_list

# Commits this large are quick, and keep no other writer waiting for long.
CHARS_PER_COMMIT = 400_000
CHARS_PER_ROW = 200
MAX_LISTED = 1000


@dataclass(frozen=True)
class Imported:
    # Both count only what is new.
    conversations: int
    messages: int
    skipped: tuple[Left, ...]


class Importer:
    """Imports one export."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        self._database = conversations.database
        self._tombstones = Tombstones(conversations.database, conversations.profile)
        self._new_conversations = 0
        self._new_messages = 0
        self._skipped: list[Left] = []
        self._is_an_export = False

    def run(self, path: Path, on_progress: OnProgress) -> Imported:
        for batch in self._batches(read_export(path)):
            with self._database.write():
                for chat in batch:
                    self._store(_storable(chat))
            on_progress(Progress("importing", self._new_conversations))
        if not self._is_an_export:
            first = f" ({self._skipped[0].name}: {self._skipped[0].reason})" if self._skipped else ""
            raise NotesError(
                f"{path.name} holds no ChatGPT, Claude.ai, Claude Code or plain-format conversation{first}."
            )
        return Imported(self._new_conversations, self._new_messages, tuple(self._skipped))

    def _batches(self, items: Iterator[Chat | Left]) -> Iterator[list[Chat]]:
        batch: list[Chat] = []
        size = 0
        for item in items:
            if isinstance(item, Chat | LeftOnPurpose):
                self._is_an_export = True
            if isinstance(item, Left):
                self._skip(item.name, item.reason)
                continue
            batch.append(item)
            size += sum(len(said.text) + CHARS_PER_ROW for said in item.messages)
            if size > CHARS_PER_COMMIT:
                yield batch
                batch = []
                size = 0
        if batch:
            yield batch

    def _skip(self, name: str, reason: str) -> None:
        if len(self._skipped) < MAX_LISTED:
            self._skipped.append(Left(well_formed(name), reason))

    def _store(self, chat: Chat) -> None:
        messages = self._not_deleted(chat)
        if not messages:
            self._skip(chat.title or chat.origin, "it was deleted here earlier")
            return
        started = chat.created or messages[0].time or time.time()
        sql = "SELECT id FROM conversations WHERE profile = ? AND origin = ?"
        conversation = self._database.value(sql, self._conversations.profile, chat.origin)
        if conversation is None:
            conversation = new_conversation_id()
            title = chat.title.strip()[:MAX_TITLE_CHARS] or short_title(messages[0].text)
            self._conversations.create(
                conversation, title, started, origin=chat.origin, project=chat.project, titled=TitledBy.APP
            )
            self._new_conversations += 1
        if added := self._add_messages(conversation, messages, started):
            self._new_messages += added
            self._database.run("UPDATE conversations SET distilled = 0 WHERE id = ? AND distilled", conversation)

    def _not_deleted(self, chat: Chat) -> list[Said]:
        keys = [import_key(chat.origin, said.source_id, said.text) for said in chat.messages]
        deleted = self._tombstones.imports_among(keys)
        return [said for said, key in zip(chat.messages, keys, strict=True) if key not in deleted]

    def _add_messages(self, conversation: str, messages: list[Said], started: float) -> int:
        stored = self._stored_texts(conversation, messages)
        turn = self._last_imported_turn(conversation)
        when = started
        added = 0
        for said in messages:
            when = said.time or when
            versions = stored[said.source_id]
            if not said.text.strip() or any(text.startswith(said.text) for text in versions.values()):
                continue
            if grown := [id_ for id_, text in versions.items() if said.text.startswith(text)]:
                # A reply that was still being written at the last import.
                self._database.run("UPDATE messages SET text = ? WHERE id = ?", said.text, grown[0])
                continue
            if said.role == "user":
                turn = None
            kind = Question if said.role == "user" else Reply
            step = kind(content=[], text=said.text, time=when, name=said.name)
            id_ = self._conversations.append(conversation, turn, step, said.source_id)
            versions[id_] = said.text
            turn = turn or id_
            added += 1
        return added

    def _stored_texts(self, conversation: str, messages: list[Said]) -> dict[str, dict[int, str]]:
        """For each id in the export, the text of each step that is stored under it."""
        sql = f"SELECT source_id, id, text FROM messages WHERE conversation = ? AND source_id {IN_LIST}"
        stored: dict[str, dict[int, str]] = defaultdict(dict)
        for source_id, id_, text in self._database.rows(sql, conversation, as_list(m.source_id for m in messages)):
            stored[source_id][id_] = text
        return stored

    def _last_imported_turn(self, conversation: str) -> int | None:
        """None if the conversation is empty, or the user has carried it on here."""
        sql = "SELECT turn, source_id FROM messages WHERE conversation = ? ORDER BY turn DESC LIMIT 1"
        last = self._database.row(sql, conversation)
        return last["turn"] if last and last["source_id"] else None


def _storable(chat: Chat) -> Chat:
    """JSON can spell text that SQLite cannot hold."""
    messages = [
        replace(said, source_id=well_formed(said.source_id), text=well_formed(said.text), name=well_formed(said.name))
        for said in chat.messages
    ]
    return replace(
        chat,
        origin=well_formed(chat.origin),
        title=well_formed(chat.title),
        project=well_formed(chat.project),
        messages=messages,
    )
