"""Removes a memory or a conversation from everything in the user database that repeats it."""

import time
from dataclasses import replace

from notes_app.conversations.jobs import JobKind
from notes_app.conversations.scrubbing import hide, scrub_everywhere
from notes_app.conversations.store import UNTITLED, Conversations, TitledBy
from notes_app.core.sources import Source
from notes_app.core.words import telling_phrases
from notes_app.memory.memory import Memory, fingerprint
from notes_app.memory.store import Action, Memories
from notes_app.memory.tombstones import Tombstone, import_key
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.erasures import Erasure, record_erasure

# A shorter wording would stand in unrelated messages by chance.
SHORTEST_TELLING_CHARS = 13
_VOUCHING = (Action.EDITED, Action.PINNED, Action.CHANGED_ELSEWHERE)


class Forgetting:
    def __init__(self, conversations: Conversations, memories: Memories) -> None:
        self._conversations = conversations
        self._memories = memories
        self._tombstones = memories.tombstones
        self._database = memories.database
        self._profile = memories.profile

    def forget(self, id_: str, *, block_words: bool = True, elsewhere: Tombstone | None = None) -> None:
        """`block_words` keeps extraction from bringing it back. `elsewhere` is another machine's tombstone."""
        with self._database.write():
            sql = "SELECT text, message FROM memory_history WHERE profile = ? AND memory = ? ORDER BY rowid DESC"
            history = self._database.rows(sql, self._profile, id_)
            wordings = list(dict.fromkeys(row["text"] for row in history))
            said_in = [row["message"] for row in history if row["message"]]

            stone = elsewhere or Tombstone(time.time())
            blocked = list(stone.words)
            if block_words:
                blocked += map(fingerprint, wordings)
            stone = replace(stone, words=list(dict.fromkeys(blocked)), merged_into=None)
            self._bury(id_, stone)
            for wording in stone.words:
                self._tombstones.add_wording(wording)

            hidden = self._hide_turns(said_in)
            repeats = self._holding_the_words(wordings) + self._replies_that_echo(wordings, said_in)
            hide(self._database, repeats)
            scrub_everywhere(self._conversations, {Source.memory(id_), *map(Source.message, hidden + repeats)})
            # Older replies may have recalled it under the id of a copy.
            for copy in self._tombstones.copies_merged_into(id_):
                self.forget(copy, elsewhere=stone)

    def merge(self, copy: str, stone: Tombstone) -> None:
        """Removes a second copy of a memory. Its sources and its pin pass to the first, and nothing is hidden."""
        assert stone.merged_into
        memory = self._memories.find(copy)
        if memory and memory.pinned:
            self._memories.pin(stone.merged_into)
        self._database.run(
            "UPDATE memory_history SET memory = ? WHERE profile = ? AND memory = ? AND message IS NOT NULL",
            stone.merged_into,
            self._profile,
            copy,
        )
        self._bury(copy, stone)

    def delete_conversation(self, id_: str, *, with_memories: bool) -> list[Memory]:
        """Returns the memories that went with it."""
        with self._database.write():
            self._conversations.get(id_)
            record_erasure(self._database, Erasure("conversation", self._profile, id_))
            imported = """SELECT origin, source_id, text FROM messages JOIN conversations c ON c.id = conversation
                WHERE c.id = ? AND source_id IS NOT NULL"""
            for origin, source_id, text in self._database.rows(imported, id_):
                self._tombstones.add_import(import_key(origin, source_id, text))
            forgotten = self._memories_only_from(id_) if with_memories else []
            for memory in forgotten:
                self.forget(memory.id, block_words=False)
            messages = self._database.column("SELECT id FROM messages WHERE conversation = ?", id_)
            self._conversations.remove(id_)
            scrub_everywhere(self._conversations, set(map(Source.message, messages)))
        return forgotten

    def _memories_only_from(self, conversation: str) -> list[Memory]:
        """Its memories, except those that the user has edited or pinned, or said elsewhere too."""
        vouched_for = self._database.column(
            f"""SELECT memory FROM memory_history h LEFT JOIN messages m ON m.id = h.message WHERE profile = ?
            AND (action {IN_LIST} OR (action = ? AND m.conversation IS NOT ?))""",
            self._profile,
            as_list(_VOUCHING),
            Action.SAID_AGAIN,
            conversation,
        )
        return [memory for memory in self._memories.from_conversation(conversation) if memory.id not in vouched_for]

    def _bury(self, id_: str, stone: Tombstone) -> None:
        if not stone.merged_into and self._memories.find(id_):
            record_erasure(self._database, Erasure("memory", self._profile, id_))
        self._tombstones.add_memory(id_, stone)
        self._database.run("DELETE FROM memories WHERE profile = ? AND id = ?", self._profile, id_)

    def _holding_the_words(self, wordings: list[str]) -> list[int]:
        sql = """SELECT m.id FROM messages m JOIN conversations c ON c.id = conversation
            WHERE profile = ? AND NOT hidden AND instr(text, ?)"""
        found = []
        for wording in wordings:
            words = wording.rstrip(".")
            if len(words) >= SHORTEST_TELLING_CHARS:
                found += self._database.column(sql, self._profile, words)
        return found

    def _replies_that_echo(self, wordings: list[str], said_in: list[int]) -> list[int]:
        """Later replies in the same conversation, which could have had the words from the message above."""
        later = self._database.rows(
            f"""SELECT other.id, other.text FROM messages m JOIN messages other USING (conversation)
            WHERE m.id {IN_LIST} AND other.id > m.id AND other.role = 'assistant' AND NOT other.hidden""",
            as_list(said_in),
        )
        phrases = {phrase for wording in wordings for phrase in telling_phrases(wording)}
        return [id_ for id_, text in later if not phrases.isdisjoint(telling_phrases(text))]

    def _hide_turns(self, messages: list[int]) -> list[int]:
        """The reply to a message usually repeats it, so the whole turn leaves recall. Returns its steps."""
        steps = self._database.column(
            f"SELECT other.id FROM messages m JOIN messages other USING (conversation, turn) WHERE m.id {IN_LIST}",
            as_list(messages),
        )
        # A title that the user did not choose is made from the first question.
        self._database.run(
            f"""UPDATE conversations SET title = ?, titled = ? WHERE titled != ?
            AND (SELECT min(id) FROM messages WHERE conversation = conversations.id) {IN_LIST}""",
            UNTITLED,
            TitledBy.APP,
            TitledBy.USER,
            as_list(steps),
        )
        self._database.run(f"DELETE FROM jobs WHERE kind = ? AND turn {IN_LIST}", JobKind.TITLE, as_list(steps))
        hide(self._database, steps)
        return steps
