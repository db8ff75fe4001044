"""Removes a memory or a conversation from everything in the user database that repeats it."""

import json
import time
from dataclasses import asdict, dataclass, field, replace

from notes_app.conversations.scrubbing import hide, scrub_conversation
from notes_app.conversations.store import AUTOMATIC, CHOSEN, Conversations
from notes_app.core.words import telling_phrases
from notes_app.memory.memories import CHANGED_ELSEWHERE, Memories, Memory, fingerprint
from notes_app.storage.database import IN_LIST, as_list


@dataclass(frozen=True)
class Tombstone:
    """All that stays of a memory, here and on other machines."""

    time: float
    # Fingerprints of the wordings that extraction may not bring back, the last wording first.
    words: list[str] = field(default_factory=list)
    # Set if nothing was forgotten: the memory was a second copy of this one.
    merged_into: str | None = None


def import_key(origin: str, source_id: str, text: str) -> str:
    """Stands for one deleted message, so that another chat under the same name is not kept out with it."""
    return fingerprint(f"{origin}\0{source_id}\0{text}")


class Forgetting:
    def __init__(self, conversations: Conversations, memories: Memories) -> None:
        self._conversations, self._memories, self._database = conversations, memories, memories.database
        self._profile = memories.profile

    def tombstones(self) -> dict[str, Tombstone]:
        sql = "SELECT key, detail FROM tombstones WHERE profile = ? AND kind = 'memory'"
        return {id_: Tombstone(**json.loads(detail)) for id_, detail in self._database.rows(sql, self._profile)}

    def forget(self, id_: str, *, block_words: bool = True, elsewhere: Tombstone | None = None) -> None:
        database = self._database
        with database.write():
            sql = "SELECT text, message FROM memory_history WHERE profile = ? AND memory = ? ORDER BY rowid DESC"
            history = database.rows(sql, self._profile, id_)
            wordings = list(dict.fromkeys(row["text"] for row in history))
            stone = elsewhere or Tombstone(time.time())
            blocked = dict.fromkeys([*stone.words, *map(fingerprint, wordings if block_words else ())])
            self._bury(id_, stone := replace(stone, words=list(blocked), merged_into=None))
            for words in blocked:
                self._tombstone("words", words)
            sources = [row["message"] for row in history if row["message"]]
            hidden = self._hide_turns(sources) + hide(database, self._repeating(wordings, sources))
            self._scrub({f"memory:{id_}", *(f"turn:{message}" for message in hidden)})
            # Older replies may have recalled it under the id of a copy.
            copies = """SELECT key FROM tombstones WHERE profile = ? AND kind = 'memory'
                AND json_extract(detail, '$.merged_into') = ?"""
            for copy in database.column(copies, self._profile, id_):
                self.forget(copy, elsewhere=stone)

    def merge(self, copy: str, stone: Tombstone) -> None:
        """Removes a second copy of a memory. Its sources and its pin pass to the first, and nothing is hidden."""
        assert stone.merged_into
        if (memory := self._memories.find(copy)) and memory.pinned:
            self._memories.pin(stone.merged_into)
        self._database.run(
            "UPDATE memory_history SET memory = ? WHERE profile = ? AND memory = ? AND message IS NOT NULL",
            stone.merged_into,
            self._profile,
            copy,
        )
        self._bury(copy, stone)

    def only_from(self, conversation: str) -> list[Memory]:
        """Its memories, except those that the user has edited or pinned, or said elsewhere too."""
        vouched_for = self._database.column(
            """SELECT memory FROM memory_history h LEFT JOIN messages m ON m.id = h.message WHERE profile = ?
            AND (action IN ('edited', 'pinned', ?) OR (action = 'said again' AND m.conversation IS NOT ?))""",
            self._profile,
            CHANGED_ELSEWHERE,
            conversation,
        )
        return [memory for memory in self._memories.from_conversation(conversation) if memory.id not in vouched_for]

    def delete_conversation(self, id_: str, *, with_memories: bool) -> None:
        database = self._database
        with database.write():
            self._conversations.get(id_)
            imported = """SELECT origin, source_id, text FROM messages JOIN conversations c ON c.id = conversation
                WHERE c.id = ? AND source_id IS NOT NULL"""
            for row in database.rows(imported, id_):
                self._tombstone("import", import_key(*row))
            for memory in self.only_from(id_) if with_memories else ():
                self.forget(memory.id, block_words=False)
            messages = database.column("SELECT id FROM messages WHERE conversation = ?", id_)
            database.run("DELETE FROM conversations WHERE id = ?", id_)
            database.run("DELETE FROM drafts WHERE conversation = ?", id_)
            self._scrub({f"turn:{message}" for message in messages})

    def _tombstone(self, kind: str, key: str, detail: str = "") -> None:
        self._database.insert("tombstones", "REPLACE", profile=self._profile, kind=kind, key=key, detail=detail)

    def _bury(self, id_: str, stone: Tombstone) -> None:
        self._tombstone("memory", id_, json.dumps(asdict(stone)))
        self._database.run("DELETE FROM memories WHERE profile = ? AND id = ?", self._profile, id_)

    def _repeating(self, wordings: list[str], sources: list[int]) -> list[int]:
        """Messages with the very words, and replies that could have had them from the source message above."""
        verbatim = """SELECT m.id FROM messages m JOIN conversations c ON c.id = conversation
            WHERE profile = ? AND NOT hidden AND length(?2) > 12 AND instr(text, ?2)"""
        found = [id_ for text in wordings for id_ in self._database.column(verbatim, self._profile, text.rstrip("."))]
        later = self._database.rows(
            f"""SELECT other.id, other.text FROM messages m JOIN messages other USING (conversation)
            WHERE m.id {IN_LIST} AND other.id > m.id AND other.role = 'assistant' AND NOT other.hidden""",
            as_list(sources),
        )
        phrases = {phrase for text in wordings for phrase in telling_phrases(text)}
        return found + [id_ for id_, text in later if not phrases.isdisjoint(telling_phrases(text))]

    def _hide_turns(self, messages: list[int]) -> list[int]:
        """The reply to a message usually repeats it, so the whole turn leaves recall."""
        ids = self._database.column(
            f"SELECT other.id FROM messages m JOIN messages other USING (conversation, turn) WHERE m.id {IN_LIST}",
            as_list(messages),
        )
        # An automatic title is made from the first question.
        self._database.run(
            f"""UPDATE conversations SET title = 'Untitled', titled = {AUTOMATIC} WHERE titled != {CHOSEN}
            AND (SELECT min(id) FROM messages WHERE conversation = conversations.id) {IN_LIST}""",
            as_list(ids),
        )
        self._database.run(f"DELETE FROM jobs WHERE kind = 'title' AND turn {IN_LIST}", as_list(ids))
        return hide(self._database, ids)

    def _scrub(self, keys: set[str]) -> None:
        """Takes these hits out of every conversation, and then the replies that drew on them."""
        while keys:
            affected = self._database.column(
                f"""SELECT DISTINCT conversation FROM messages, json_tree(record) node
                WHERE record != '{{}}' AND node.key = 'id' AND node.atom {IN_LIST}""",
                as_list(key.partition(":")[2] for key in keys),
            )
            citing = [id_ for each in affected for id_ in scrub_conversation(self._conversations, each, keys)]
            keys = {f"turn:{message}" for message in citing}
