"""Removes a memory or a conversation from everything in the user database that repeats it."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace

from notes_app.conversations.blocks import STAND_IN
from notes_app.conversations.scrubbing import scrub_everywhere
from notes_app.conversations.store import UNTITLED, Conversations, TitledBy
from notes_app.core.sources import Source
from notes_app.memory.memory import MERGING, Memory, fingerprint
from notes_app.memory.store import Action, Memories
from notes_app.memory.tombstones import Tombstone, import_key
from notes_app.proposals.change_store import Changes
from notes_app.storage.database import IN_LIST, Database, as_list
from notes_app.storage.erasures import Erasure, record_erasure
from notes_app.storage.job_queue import TITLE, withdraw_jobs

_VOUCHING = (Action.EDITED, Action.PINNED, Action.CHANGED_ELSEWHERE)


class Forgetting:
    def __init__(self, conversations: Conversations, memories: Memories) -> None:
        self._conversations = conversations
        self._memories = memories
        self._tombstones = memories.tombstones
        self._database = memories.database
        self._profile = memories.profile

    def forget(self, id_: str, *, block_words: bool = True, elsewhere: Tombstone | None = None) -> None:
        """`block_words` keeps extraction from learning it again. `elsewhere` is another machine's tombstone."""
        with self._database.write():
            sources = self.sources_of_memory(id_)
            stone = self._tombstone_for(id_, elsewhere or Tombstone(time.time()), block_words=block_words)
            for blocked in stone.words:
                self._tombstones.add_wording(blocked)
            self._drop_titles_made_from(sources)
            originals, merges = self._merged_with(id_)
            for each in self._with_its_copies(id_):
                self._bury(each, stone)
            for merge in merges:
                self._undo_merge(merge)
            for original in originals:
                self.forget(original.id, block_words=block_words)
            scrub_everywhere(self._conversations, sources)

    def sources_of_memory(self, id_: str) -> set[Source]:
        """What forgetting a memory withholds: itself, its merged copies, and the turns in which the user said it."""
        # An imported reply lists no sources, but saw all that came before it. The times count as well as the ids,
        # since a later import may add a message that was said earlier.
        steps = self._database.column(
            """SELECT other.id FROM memory_history h JOIN messages said ON said.id = h.message
            JOIN messages other USING (conversation) WHERE h.profile = ? AND h.memory = ?
            AND (other.turn = said.turn
                OR (other.role = 'assistant' AND other.source_id IS NOT NULL
                    AND (other.id > said.id OR other.time > said.time)))""",
            self._profile,
            id_,
        )
        merged = [memory.id for group in self._merged_with(id_) for memory in group]
        return {*map(Source.memory, self._with_its_copies(id_) + merged), *map(Source.message, steps)}

    def _merged_with(self, id_: str) -> tuple[list[Memory], list[Memory]]:
        """Returns what goes with a memory: the originals if it is a merge, and the merges that repeat it."""
        memory = self._memories.find(id_)
        if memory is None:
            return [], []
        merge = self._memories.find(memory.superseded_by or "")
        if merge is None or merge.author != MERGING:
            return self._memories.originals_of(memory), []
        earlier = [each for each in self._memories.originals_of(merge) if each.author == MERGING and each != memory]
        return self._memories.originals_of(memory), [*earlier, merge]

    def _undo_merge(self, merge: Memory) -> None:
        """Its originals take its place, in whatever state it was."""
        for original in self._memories.originals_of(merge):
            original = replace(original, status=merge.status, superseded_by=merge.superseded_by)
            self._memories.store(replace(original, revision=original.revision + 1), Action.RESTORED)
        self._bury(merge.id, Tombstone(time.time()))

    def _with_its_copies(self, id_: str) -> list[str]:
        """Older replies may have recalled a memory under the id of a copy that has since been merged into it."""
        ids = [id_]
        for known in ids:
            ids += [copy for copy in self._tombstones.copies_merged_into(known) if copy not in ids]
        return ids

    def sources_of_conversation(self, id_: str) -> set[Source]:
        return set(map(Source.message, self._database.column("SELECT id FROM messages WHERE conversation = ?", id_)))

    def _tombstone_for(self, id_: str, stone: Tombstone, *, block_words: bool) -> Tombstone:
        fingerprints = list(stone.words)
        if block_words:
            fingerprints += [fingerprint(change.text) for change in reversed(self._memories.history(id_))]
        return replace(stone, words=list(dict.fromkeys(fingerprints)), merged_into=None)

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
        """Returns the memories that were forgotten with the conversation."""
        with self._database.write():
            self._conversations.get(id_)
            for version in self.versions_that_go_with(id_):
                self.delete_conversation(version, with_memories=False)
            record_erasure(self._database, Erasure("conversation", self._profile, id_))
            imported = """SELECT origin, source_id, text FROM messages JOIN conversations c ON c.id = conversation
                WHERE c.id = ? AND source_id IS NOT NULL"""
            for origin, source_id, text in self._database.rows(imported, id_):
                self._tombstones.add_import(import_key(origin, source_id, text))
            forgotten = self.memories_only_from(id_) if with_memories else []
            for memory in forgotten:
                self.forget(memory.id, block_words=False)
            messages = self.sources_of_conversation(id_)
            self._conversations.remove(id_)
            scrub_everywhere(self._conversations, messages)
        return forgotten

    def versions_that_go_with(self, conversation: str) -> list[str]:
        """A kept answer is deleted with the conversation that it was kept from, and so are its later versions."""
        sql = """SELECT c.id FROM kept_answers CROSS JOIN messages m USING (id)
            JOIN conversations c ON version_of = m.id WHERE m.conversation = ?"""
        return self._database.column(sql, conversation)

    def memories_only_from(self, conversation: str) -> list[Memory]:
        """A conversation's memories, except those that the user has edited or pinned, or said elsewhere too."""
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
        # A description that was written in sight of this memory may repeat it, so the job writes that anew.
        self._database.run("UPDATE memories SET description = NULL WHERE instr(description, ?)", json.dumps(id_))

    def _drop_titles_made_from(self, sources: set[Source]) -> None:
        """A title that the user did not choose is made from the first question, or from a stand-in's former text."""
        steps = [int(source.key) for source in sources if source.kind == "turn"]
        self._database.run(
            f"""UPDATE conversations SET title = ?, titled = ? WHERE titled != ? AND id IN (
                SELECT conversation FROM messages step WHERE id {IN_LIST} AND NOT EXISTS (
                    SELECT 1 FROM messages WHERE conversation = step.conversation AND id < step.id AND text != ?))""",
            UNTITLED,
            TitledBy.APP,
            TitledBy.USER,
            as_list(steps),
            STAND_IN,
        )
        withdraw_jobs(self._database, TITLE, steps)


def forget_again(copy: Database, erasures: Sequence[Erasure]) -> None:
    """Repeats unfinished erasures in a snapshot's copy, before a repair takes rows from it."""
    # Memories go first, while the messages that they came from are still there.
    for erasure in sorted(erasures, key=lambda erasure: erasure.kind != "memory"):
        conversations = Conversations(copy, erasure.profile)
        forgetting = Forgetting(conversations, Memories(copy, erasure.profile))
        if erasure.kind == "memory":
            forgetting.forget(erasure.id)
        elif erasure.kind == "change":
            Changes(copy, erasure.profile).remove(erasure.id)
        elif conversations.find(erasure.id):
            # Each memory that went with it has an erasure of its own.
            forgetting.delete_conversation(erasure.id, with_memories=False)
