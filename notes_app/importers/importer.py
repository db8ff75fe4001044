"""Stores imported conversations. Importing again adds what is new, and never a second copy or a deleted message."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from notes_app.conversations.blocks import STAND_IN
from notes_app.conversations.scrubbing import mark_forgotten
from notes_app.conversations.serialization import columns_of
from notes_app.conversations.steps import Question, Reply
from notes_app.conversations.store import MAX_TITLE_CHARS, Conversations, TitledBy, short_title
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.errors import NotesError
from notes_app.core.progress import OnProgress, Progress
from notes_app.core.text import well_formed
from notes_app.importers.chats import Chat, Imported, Message, NotDownloaded, NotImported, SkippedOnPurpose
from notes_app.importers.exports import read_export
from notes_app.memory.tombstones import Tombstones, import_key
from notes_app.storage.database import IN_LIST, as_list

# Commits this large are quick, and keep no other writer waiting for long.
CHARS_PER_COMMIT = 400_000
CHARS_PER_ROW = 200
MAX_LISTED = 1000


class Importer:
    """Imports one export."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        # One conversation may come in several parts, so its merger is kept until another begins.
        self._merger: _Merger | None = None
        self._new_conversations = 0
        self._new_messages = 0
        self._mended_messages = 0
        self._not_downloaded: list[str] = []
        self._skipped: list[NotImported] = []
        self._is_an_export = False

    def run(self, path: Path, on_progress: OnProgress) -> Imported:
        for batch in self._batches(read_export(path)):
            with self._conversations.database.write():
                for chat in batch:
                    self._store(_storable(chat))
            on_progress(Progress("importing", self._new_conversations))
        if not self._is_an_export:
            raise NotesError(self._why_nothing_is_in(path))
        return Imported(self._new_conversations, self._new_messages, tuple(self._skipped), self._mended_messages)

    def _why_nothing_is_in(self, path: Path) -> str:
        if self._not_downloaded:
            return (
                f"{path.name} only lists the files of a Claude.ai export. Download {', '.join(self._not_downloaded)} "
                "by the links in the manifest into the same folder, and import again."
            )
        first = f" ({self._skipped[0].name}: {self._skipped[0].reason})" if self._skipped else ""
        return f"{path.name} holds no ChatGPT, Claude.ai, Claude Code or plain-format conversation{first}."

    def _batches(self, items: Iterator[Chat | NotImported]) -> Iterator[list[Chat]]:
        batch: list[Chat] = []
        size = 0
        for item in items:
            if isinstance(item, Chat | SkippedOnPurpose):
                self._is_an_export = True
            if isinstance(item, NotDownloaded):
                self._not_downloaded.append(well_formed(item.name))
            if isinstance(item, NotImported):
                self._skip(item.name, item.reason)
                continue
            batch.append(item)
            size += sum(len(said.text or said.legacy_text or "") + CHARS_PER_ROW for said in item.messages)
            if size > CHARS_PER_COMMIT:
                yield batch
                batch = []
                size = 0
        if batch:
            yield batch

    def _skip(self, name: str, reason: str) -> None:
        if len(self._skipped) < MAX_LISTED:
            self._skipped.append(NotImported(well_formed(name), reason))

    def _store(self, chat: Chat) -> None:
        if self._merger is None or self._merger.origin != chat.origin:
            self._merger = _Merger(self._conversations, chat.origin)
        messages = self._merger.without_deleted(chat.messages)
        merged = self._merger.merge(replace(chat, messages=messages))
        if merged.is_new:
            self._new_conversations += 1
        self._new_messages += merged.added
        self._mended_messages += merged.mended
        if not any(said.text for said in messages):
            was_deleted = len(messages) < len(chat.messages)
            reason = "it was deleted here earlier" if was_deleted else "it holds only commands and tools' output"
            self._skip(chat.title or chat.origin, reason)


@dataclass(frozen=True)
class _Merged:
    is_new: bool = False
    added: int = 0
    mended: int = 0


@dataclass
class _StoredMessage:
    id: int
    role: str
    text: str
    forgotten: bool = False


class _Merger:
    """Merges the parts of one exported conversation, in order, into the stored conversation.

    A stored message is never deleted or moved, since memories, citations and withholding refer to it by its id.
    """

    def __init__(self, conversations: Conversations, origin: str) -> None:
        self.origin = origin
        self._conversations = conversations
        self._database = conversations.database
        self._tombstones = Tombstones(conversations.database, conversations.profile)
        # Whether the export's latest message was deleted here. None until some message has shown it either way.
        self._is_among_deleted: bool | None = None
        self._previous_id: int | None = None
        self._follows_forgotten = False

    def without_deleted(self, messages: list[Message]) -> list[Message]:
        """A message that was never stored has no tombstone, so it shares the fate of the message before it."""
        keys = [[import_key(self.origin, said.source_id, text) for text in said.known_texts] for said in messages]
        buried = self._tombstones.imports_among(key for each in keys for key in each)
        verdicts = [_was_deleted(said, not buried.isdisjoint(each)) for said, each in zip(messages, keys, strict=True)]
        if self._is_among_deleted is None:
            self._is_among_deleted = next((verdict for verdict in verdicts if verdict is not None), None)
        kept = []
        for said, verdict in zip(messages, verdicts, strict=True):
            if verdict is not None:
                self._is_among_deleted = verdict
            if not self._is_among_deleted:
                kept.append(said)
        return kept

    def merge(self, chat: Chat) -> _Merged:
        first = next((said for said in chat.messages if said.text), None)
        when = chat.created or (first and first.time) or time.time()
        sql = "SELECT id FROM conversations WHERE profile = ? AND origin = ?"
        conversation = self._database.value(sql, self._conversations.profile, self.origin)
        is_new = conversation is None
        if is_new:
            if first is None:
                return _Merged()
            conversation = new_conversation_id()
            title = chat.title.strip()[:MAX_TITLE_CHARS] or short_title(first.text)
            self._conversations.create(
                conversation, title, when, origin=chat.origin, project=chat.project, titled=TitledBy.APP
            )
        by_source_id = self._stored_messages(conversation, chat.messages)
        added = mended = 0
        for said in chat.messages:
            when = said.time or when
            stored = _stored_copy(said, by_source_id[said.source_id])
            if stored is None and said.text:
                stored = self._add(conversation, said, when)
                by_source_id[said.source_id].append(stored)
                added += 1
            elif stored and _is_outdated(stored, said):
                self._rewrite(stored, said)
                mended += 1
            if stored:
                self._previous_id = stored.id
                self._follows_forgotten = self._follows_forgotten or stored.forgotten
        if added:
            self._database.run("UPDATE conversations SET distilled = 0 WHERE id = ? AND distilled", conversation)
        return _Merged(is_new, added, mended)

    def _stored_messages(self, conversation: str, messages: list[Message]) -> dict[str, list[_StoredMessage]]:
        """Groups the stored messages by their ids in the export, which need not be unique."""
        sql = f"""SELECT source_id, id, role, text, forgotten FROM messages
            WHERE conversation = ? AND source_id {IN_LIST}"""
        stored: dict[str, list[_StoredMessage]] = defaultdict(list)
        for source_id, *columns in self._database.rows(sql, conversation, as_list(m.source_id for m in messages)):
            stored[source_id].append(_StoredMessage(*columns))
        return stored

    def _add(self, conversation: str, said: Message, when: float) -> _StoredMessage:
        turn = None if said.opens_turn else self._turn_to_join(conversation, said)
        id_ = self._conversations.append(conversation, turn, _step_for(said, when), said.source_id)
        if said.role != "user" and self._follows_forgotten:
            # The reply saw all that came before it, so forgetting would have reached it, had it been stored then.
            mark_forgotten(self._database, [id_])
        elif said.was_skipped_by_legacy and self._database.value("SELECT hidden FROM messages WHERE id = ?", turn):
            # The user has replaced this turn by asking again.
            self._database.run("UPDATE messages SET hidden = 1 WHERE id = ?", id_)
        return _StoredMessage(id_, said.role, said.text)

    def _turn_to_join(self, conversation: str, said: Message) -> int | None:
        """A reply joins no turn if the conversation is empty, or if the user has since carried it on in this app."""
        sql = "SELECT turn, source_id FROM messages WHERE conversation = ? ORDER BY turn DESC LIMIT 1"
        last = self._database.row(sql, conversation)
        last_imported_turn: int | None = last["turn"] if last and last["source_id"] else None
        if last_imported_turn is None and not said.was_skipped_by_legacy:
            return None
        of_previous: int | None = self._database.value("SELECT turn FROM messages WHERE id = ?", self._previous_id)
        return of_previous or last_imported_turn

    def _rewrite(self, stored: _StoredMessage, said: Message) -> None:
        """Completes a message that has grown, or takes out of the user's words what version 0.1 took for them."""
        if not said.text:
            said = replace(said, role="assistant", text=STAND_IN)
        columns = columns_of(_step_for(said))
        self._database.run(
            "UPDATE messages SET role = ?, kind = ?, name = ?, content = ?, text = ? WHERE id = ?",
            *(columns[name] for name in ("role", "kind", "name", "content", "text")),
            stored.id,
        )
        stored.role, stored.text = said.role, said.text


def _was_deleted(said: Message, has_tombstone: bool) -> bool | None:
    """Returns None for a message that may have been part of a deleted conversation without being stored."""
    if has_tombstone:
        return True
    if said.was_skipped_by_legacy or not said.text:
        return None
    return False


def _stored_copy(said: Message, candidates: list[_StoredMessage]) -> _StoredMessage | None:
    """Finds the message by its text. A reply that was still being written at an export matches by its start."""
    for text in said.known_texts:
        for stored in candidates:
            if stored.text == text:
                return stored
    for stored in candidates:
        if any(stored.text.startswith(text) or text.startswith(stored.text) for text in said.known_texts):
            return stored
        if not said.text and stored.text == STAND_IN:
            return stored
    return None


def _is_outdated(stored: _StoredMessage, said: Message) -> bool:
    """An older export may hold less of a message than is stored, and must not shorten it."""
    if stored.text == said.text:
        return stored.role != said.role and said.legacy_text is not None
    return any(text.startswith(stored.text) for text in said.known_texts)


def _step_for(said: Message, when: float = 0) -> Question | Reply:
    kind = Question if said.role == "user" else Reply
    return kind(content=[], text=said.text, time=when, name=said.name)


def _storable(chat: Chat) -> Chat:
    """JSON can spell text that SQLite cannot hold."""
    messages = [
        replace(
            said,
            source_id=well_formed(said.source_id),
            text=well_formed(said.text),
            name=well_formed(said.name),
            legacy_text=said.legacy_text and well_formed(said.legacy_text),
        )
        for said in chat.messages
    ]
    return replace(
        chat,
        origin=well_formed(chat.origin),
        title=well_formed(chat.title),
        project=well_formed(chat.project),
        messages=messages,
    )
