"""Stores imported conversations, adding only what is new."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from notes_app.conversations.store import Conversations, new_conversation_id, short_title
from notes_app.core.errors import NotesError
from notes_app.core.progress import Progress
from notes_app.core.text import well_formed
from notes_app.importers.chats import Chat, Left, Said
from notes_app.importers.exports import read_export
from notes_app.memory.forgetting import import_key
from notes_app.storage.database import IN_LIST, as_list

CHARS_PER_COMMIT = 400_000
MAX_LISTED = 1000


@dataclass(frozen=True)
class Imported:
    conversations: int
    messages: int
    skipped: tuple[Left, ...]


def import_chats(conversations: Conversations, path: Path, on_progress: Callable[[Progress], None]) -> Imported:
    new_conversations = new_messages = seen = 0
    skipped: list[Left] = []
    for batch in _batches(read_export(path), skipped):
        with conversations.database.write():
            for chat in batch:
                kept = _not_deleted(conversations, chat)
                if not kept and len(skipped) < MAX_LISTED:
                    skipped.append(Left(well_formed(chat.title or chat.origin), "it was deleted here earlier"))
                created, added = _store(conversations, replace(chat, messages=kept)) if kept else (False, 0)
                new_conversations, new_messages = new_conversations + created, new_messages + added
        seen += len(batch)
        on_progress(Progress("importing", new_conversations))
    if not seen and not any("remember" in left.reason for left in skipped):
        first = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
        raise NotesError(f"{path.name} holds no ChatGPT, Claude.ai, Claude Code or plain-format conversation{first}.")
    return Imported(new_conversations, new_messages, tuple(skipped))


def _batches(items: Iterator[Chat | Left], skipped: list[Left]) -> Iterator[list[Chat]]:
    batch: list[Chat] = []
    size = 0
    for item in items:
        if isinstance(item, Left):
            if len(skipped) < MAX_LISTED:
                skipped.append(Left(well_formed(item.name), item.reason))
            continue
        batch.append(item)
        size += sum(len(said.text) + 200 for said in item.messages)
        if size > CHARS_PER_COMMIT:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _not_deleted(conversations: Conversations, chat: Chat) -> list[Said]:
    keys = [import_key(*map(well_formed, (chat.origin, said.source_id, said.text))) for said in chat.messages]
    sql = f"SELECT key FROM tombstones WHERE profile = ? AND kind = 'import' AND key {IN_LIST}"
    deleted = set(conversations.database.column(sql, conversations.profile, as_list(keys)))
    return [said for said, key in zip(chat.messages, keys, strict=True) if key not in deleted]


def _store(conversations: Conversations, chat: Chat) -> tuple[bool, int]:
    database, profile, origin = conversations.database, conversations.profile, well_formed(chat.origin)
    id_ = database.value("SELECT id FROM conversations WHERE profile = ? AND origin = ?", profile, origin)
    created = id_ is None
    when = chat.created or chat.messages[0].time or time.time()
    if created:
        id_ = new_conversation_id()
        title = well_formed(chat.title).strip()[:200] or short_title(chat.messages[0].text)
        conversations.create(id_, title, when, origin=origin, project=well_formed(chat.project), titled=True)
    known: dict[str, list[tuple[int, str]]] = {}
    source_ids = as_list(well_formed(said.source_id) for said in chat.messages)
    for row in database.rows(
        f"SELECT source_id, id, text FROM messages WHERE conversation = ? AND source_id {IN_LIST}", id_, source_ids
    ):
        known.setdefault(row[0], []).append((row[1], row[2]))
    last = database.row("SELECT turn, source_id FROM messages WHERE conversation = ? ORDER BY turn DESC LIMIT 1", id_)
    turn = last["turn"] if last and last["source_id"] else None
    added = 0
    for said in chat.messages:
        text, source_id, when = well_formed(said.text), well_formed(said.source_id), said.time or when
        earlier = known.setdefault(source_id, [])
        if not text.strip() or any(old.startswith(text) for _, old in earlier):
            continue
        if grown := next((message for message, old in earlier if text.startswith(old)), None):
            # A reply that was still being written at the last import.
            database.run("UPDATE messages SET text = ? WHERE id = ?", text, grown)
            continue
        is_question = said.role == "user"
        turn = None if is_question else turn
        details = {"name": well_formed(said.name), "source_id": source_id}
        message = conversations.append(
            id_, turn, "question" if is_question else "answer", [], text, None, (), when, **details
        )
        earlier.append((message, text))
        turn, added = turn or message, added + 1
    if added and not created:
        database.run("UPDATE conversations SET distilled = 0 WHERE id = ?", id_)
    return created, added
