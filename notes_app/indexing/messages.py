"""Keeps the index of turns and memories in step with the user database."""

import sqlite3
from collections.abc import Iterator

from notes_app.core.text import fold
from notes_app.core.times import day_of
from notes_app.formats.note import Note
from notes_app.formats.passages import Passage, split_note
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.space import Indexable, Space
from notes_app.memory.memory import Memory
from notes_app.memory.store import Memories
from notes_app.storage.database import IN_LIST, as_list

# So many changes go into one transaction, which keeps other writers waiting only briefly.
BATCH = 200
# Memories are few and matter most, so they are embedded before any backlog of notes.
MEMORY_URGENCY = 1e9


class ConversationIndexer:
    """Any thread may call it: how far it has come is kept in the index, and moves in the same transaction."""

    def __init__(self, index: IndexDatabase, memories: Memories) -> None:
        self._index = index
        self._memories = memories
        self._database = memories.database
        self.turns = Space(index, f"turns:{memories.profile}")
        self.memories = Space(index, f"memories:{memories.profile}")
        self._progress_key = f"followed {memories.profile}"

    def batches(self) -> Iterator[None]:
        """Yields after each committed batch."""
        while not self._is_current():
            with self._index.write():
                self._index_batch()
            yield

    def catch_up(self) -> None:
        for _ in self.batches():
            pass

    def _last_indexed(self, identity: str) -> int | None:
        """Returns the number of the last change that was indexed, or None if that was of another user database."""
        followed, _, seq = str(self._index.meta(self._progress_key) or "").partition(" ")
        return int(seq) if followed == identity else None

    def _is_current(self) -> bool:
        last = self._last_indexed(self._database.meta("identity"))
        if last is None:
            return False
        return not self._database.value("SELECT 1 FROM changes WHERE seq > ?", last)

    def _index_batch(self) -> None:
        identity = self._database.meta("identity")
        last = self._last_indexed(identity)
        if last is None:
            self.turns.clear()
            self.memories.clear()
            last = 0
        changes = self._database.rows("SELECT * FROM changes WHERE seq > ? ORDER BY seq LIMIT ?", last, BATCH)
        self._index_messages([change["item"] for change in changes if change["kind"] == "messages"])
        self._index_memories([change["item"] for change in changes if change["kind"] == "memories"])
        if changes:
            last = changes[-1]["seq"]
        self._index.set_meta(self._progress_key, f"{identity} {last}")

    def _index_messages(self, ids: list[str]) -> None:
        rows = self._database.rows(
            f"""SELECT m.id, conversation, role, kind, text, time, name, project FROM messages m
            JOIN conversations c ON c.id = conversation
            WHERE m.id {IN_LIST} AND profile = ? AND NOT hidden AND kind != 'tool_calls' AND text != ''
            -- The versions of a kept answer would fill every search with copies of one question.
            AND (version_of IS NULL OR turn > (SELECT min(turn) FROM messages WHERE conversation = c.id))
            ORDER BY m.id""",
            as_list(map(int, ids)),
            self._memories.profile,
        )
        self.turns.remove(set(ids) - {str(row["id"]) for row in rows})
        for row in rows:
            self._put_message(row)

    def _put_message(self, row: sqlite3.Row) -> None:
        parts = [Indexable(passage, label="", names="") for passage in split_note(Note(row["text"]))]
        self.turns.put(
            str(row["id"]),
            parts,
            time=row["time"],
            day=day_of(row["time"]),
            thread=row["conversation"],
            position=row["id"],
            author=row["name"],
            project=row["project"],
        )

    def _index_memories(self, ids: list[str]) -> None:
        self.memories.remove(ids)
        for memory in self._memories.by_ids(ids):
            if memory.status == "active":
                self._put_memory(memory)

    def _put_memory(self, memory: Memory) -> None:
        passage = Passage(memory.text, first_line=1, last_line=1)
        context = " ".join((memory.project, *memory.tags))
        also = memory.description.search_words if memory.description else ""
        document = self.memories.put(
            memory.id,
            [Indexable(passage, label=also, names=also, context=context)],
            time=memory.created,
            urgency=MEMORY_URGENCY,
            day=day_of(memory.created),
            project=memory.project,
            kind=memory.kind,
        )
        for tag in {fold(tag) for tag in memory.tags}:
            self._index.insert("tags", document=document, tag=tag)
