"""Stores imported conversations, adding only what is new and mending what was misread."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from notes_app.conversations.store import Conversations
from notes_app.core.errors import NotesError
from notes_app.core.progress import OnProgress, Progress
from notes_app.core.text import well_formed
from notes_app.importers.chats import Chat, Imported, Left, LeftOnPurpose, NotDownloaded, Said
from notes_app.importers.exports import read_export
from notes_app.importers.merge import Merger, References
from notes_app.memory.tombstones import Tombstones, import_key

# MERGED deleted: Keeps the messages of a deleted conversation from being imported again.


class Deleted:
    """For one conversation, whose parts it is given in order."""

    def __init__(self, tombstones: Tombstones, origin: str) -> None:
        self._tombstones = tombstones
        self._origin = origin
        # None until a message has shown which it is.
        self._is_among_deleted: bool | None = None

    def left_of(self, messages: list[Said]) -> list[Said]:
        """A message that was never stored has no tombstone, so it shares the fate of the one before it."""
        keys = [self._keys_of(said) for said in messages]
        buried = self._tombstones.imports_among(key for each in keys for key in each)
        verdicts = [_verdict(said, not buried.isdisjoint(each)) for said, each in zip(messages, keys, strict=True)]
        if self._is_among_deleted is None:
            self._is_among_deleted = next((verdict for verdict in verdicts if verdict is not None), None)
        left = []
        for said, verdict in zip(messages, verdicts, strict=True):
            if verdict is not None:
                self._is_among_deleted = verdict
            if not self._is_among_deleted:
                left.append(said)
        return left

    def _keys_of(self, said: Said) -> list[str]:
        """A tombstone is made from the text as it was stored, in whichever reading."""
        return [import_key(self._origin, said.source_id, text) for text in {said.text, said.first_reading} if text]


def _verdict(said: Said, has_tombstone: bool) -> bool | None:
    """Whether it was deleted. None if it may have been part of a deleted conversation without being stored."""
    if has_tombstone:
        return True
    if said.is_newly_read or not said.text:
        return None
    return False


# MERGED storing: Stores imported conversations, adding only what is new and mending what was misread.

# Commits this large are quick, and keep no other writer waiting for long.
CHARS_PER_COMMIT = 400_000
CHARS_PER_ROW = 200
MAX_LISTED = 1000


class Importer:
    """Imports one export."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        self._database = conversations.database
        self._tombstones = Tombstones(conversations.database, conversations.profile)
        self._references = References(conversations.database)
        # Both are for the conversation in hand, which may come in several parts.
        self._merger: Merger | None = None
        self._deleted: Deleted | None = None
        self._new_conversations = 0
        self._new_messages = 0
        self._mended_messages = 0
        self._not_downloaded: list[str] = []
        self._skipped: list[Left] = []
        self._is_an_export = False

    def run(self, path: Path, on_progress: OnProgress) -> Imported:
        for batch in self._batches(read_export(path)):
            with self._database.write():
                for chat in batch:
                    self._store(_storable(chat))
            on_progress(Progress("importing", self._new_conversations))
        self._finish_conversation()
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

    def _batches(self, items: Iterator[Chat | Left]) -> Iterator[list[Chat]]:
        batch: list[Chat] = []
        size = 0
        for item in items:
            if isinstance(item, Chat | LeftOnPurpose):
                self._is_an_export = True
            if isinstance(item, NotDownloaded):
                self._not_downloaded.append(well_formed(item.name))
            if isinstance(item, Left):
                self._skip(item.name, item.reason)
                continue
            batch.append(item)
            size += sum(len(said.text or said.first_reading or "") + CHARS_PER_ROW for said in item.messages)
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
        if self._merger is None or self._merger.origin != chat.origin:
            self._finish_conversation()
            self._merger = Merger(self._conversations, self._references, chat.origin)
            self._deleted = Deleted(self._tombstones, chat.origin)
        assert self._deleted
        messages = self._deleted.left_of(chat.messages)
        merged = self._merger.merge(replace(chat, messages=messages))
        if merged.is_new:
            self._new_conversations += 1
        self._new_messages += merged.added
        self._mended_messages += merged.mended
        if not any(said.text for said in messages):
            was_deleted = len(messages) < len(chat.messages)
            reason = "it was deleted here earlier" if was_deleted else "it holds only commands and tools' output"
            self._skip(chat.title or chat.origin, reason)

    def _finish_conversation(self) -> None:
        if self._merger:
            self._merger.finish()


def _storable(chat: Chat) -> Chat:
    """JSON can spell text that SQLite cannot hold."""
    messages = [
        replace(
            said,
            source_id=well_formed(said.source_id),
            text=well_formed(said.text),
            name=well_formed(said.name),
            first_reading=said.first_reading and well_formed(said.first_reading),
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
