"""Keeps the index of turns and memories in step with the user database."""

import sqlite3
from collections.abc import Iterator

from notes_app.core.text import fold
from notes_app.core.times import iso
from notes_app.memory.store import Memories
from notes_app.notes.note import Note
from notes_app.notes.passages import Passage, split_note
from notes_app.search.index.database import Indexable, IndexDatabase, Space
from notes_app.storage.database import IN_LIST, as_list

BATCH = 200
# Memories are few and matter most, so they are embedded before any backlog of notes.
MEMORY_URGENCY = 1e9


class ConversationIndexer:
    def __init__(self, index: IndexDatabase, memories: Memories) -> None:
        self._index, self._memories, self._database = index, memories, memories.database
        self.turns = Space(index, f"turns:{memories.profile}")
        self.memories = Space(index, f"memories:{memories.profile}")
        self._cursor = f"followed {memories.profile}"

    def _position(self) -> tuple[str, int | None]:
        """The database's identity, and how far it has been followed; None if it is another database."""
        identity = self._database.meta("identity")
        followed, _, seq = str(self._index.meta(self._cursor) or "").partition(" ")
        return identity, int(seq) if followed == identity else None

    def batches(self) -> Iterator[None]:
        """Yields after each committed batch."""
        while True:
            _, seq = self._position()
            if seq is not None and not self._database.value("SELECT 1 FROM changes WHERE seq > ?", seq):
                return
            with self._index.write():
                identity, seq = self._position()
                if seq is None:
                    self.turns.clear()
                    self.memories.clear()
                changes = self._database.rows(
                    "SELECT * FROM changes WHERE seq > ? ORDER BY seq LIMIT ?", seq or 0, BATCH
                )
                self._index_messages([row["item"] for row in changes if row["kind"] == "messages"])
                self._index_memories([row["item"] for row in changes if row["kind"] == "memories"])
                self._index.set_meta(self._cursor, f"{identity} {changes[-1]['seq'] if changes else seq or 0}")
            yield

    def catch_up(self) -> None:
        for _ in self.batches():
            pass

    def _index_messages(self, ids: list[str]) -> None:
        rows = self._database.rows(
            f"""SELECT m.id, conversation, role, kind, text, time, name, project FROM messages m
            JOIN conversations c ON c.id = conversation
            WHERE m.id {IN_LIST} AND profile = ? AND NOT hidden AND kind != 'tool_calls' AND text != ''
            ORDER BY m.id""",
            as_list(map(int, ids)),
            self._memories.profile,
        )
        self.turns.remove(set(ids) - {str(row["id"]) for row in rows})
        for row in rows:
            self._put_message(row)

    def _put_message(self, row: sqlite3.Row) -> None:
        parts = (Indexable(passage, "", names="", context="") for passage in split_note(Note(row["text"])))
        self.turns.put(
            str(row["id"]),
            parts,
            time=row["time"],
            day=iso(row["time"])[:10],
            thread=row["conversation"],
            position=row["id"],
            author=row["name"],
            project=row["project"],
        )

    def _index_memories(self, ids: list[str]) -> None:
        self.memories.remove(ids)
        for memory in self._memories.by_ids(ids):
            if memory.status == "active":
                document = self.memories.put(
                    memory.id,
                    [
                        Indexable(
                            Passage(memory.text, 1, 1), "", names="", context=" ".join((memory.project, *memory.tags))
                        )
                    ],
                    time=memory.created,
                    urgency=MEMORY_URGENCY,
                    day=iso(memory.created)[:10],
                    project=memory.project,
                    kind=memory.kind,
                )
                for tag in {fold(tag) for tag in memory.tags}:
                    self._index.insert("tags", document=document, tag=tag)
