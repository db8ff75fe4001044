"""Removes a memory or a conversation from everything in the user database that repeats it."""

from collections.abc import Iterable
from dataclasses import replace

from notes_app.memory.conversations import AUTOMATIC, CHOSEN, Conversations
from notes_app.memory.memories import Memories, Memory, fingerprint
from notes_app.memory.records import WITHHELD, Message, text_block, unsigned
from notes_app.storage.database import IN_LIST, as_list


def import_key(origin: str, source_id: str, text: str) -> str:
    """Stands for one deleted message, so that another chat under the same name is not kept out with it."""
    return fingerprint(f"{origin}\0{source_id}\0{text}")


class Forgetting:
    def __init__(self, conversations: Conversations, memories: Memories) -> None:
        self._conversations, self._memories, self._database = conversations, memories, memories.database
        self._profile = memories.profile

    def forget(self, id_: str, *, block_words: bool = True, fingerprints: Iterable[str] = ()) -> None:
        database = self._database
        with database.write():
            history = database.rows(
                "SELECT text, message FROM memory_history WHERE profile = ? AND memory = ?", self._profile, id_
            )
            wordings = {row["text"] for row in history}
            blocked = sorted({*fingerprints, *map(fingerprint, wordings if block_words else ())})
            self._tombstone("memory", id_, as_list(blocked))
            for words in blocked:
                self._tombstone("words", words)
            hidden = self._hide_turns([row["message"] for row in history if row["message"]])
            database.run("DELETE FROM memories WHERE profile = ? AND id = ?", self._profile, id_)
            self.scrub({f"memory:{id_}", *(f"turn:{message}" for message in hidden)})
            for wording in wordings:
                # An answer that repeats the very words is no longer recalled either.
                repeats = database.column(
                    """SELECT m.id FROM messages m JOIN conversations c ON c.id = conversation
                    WHERE profile = ? AND NOT hidden AND length(?2) > 12 AND instr(text, ?2)""",
                    self._profile,
                    wording.rstrip("."),
                )
                self.scrub({f"turn:{message}" for message in self._hide(repeats)})

    def drop_twin(self, id_: str) -> None:
        """Removes a second copy of a memory. Its sources pass to the first, and stay recallable."""
        first = self._database.value(
            """SELECT other.id FROM memories m JOIN memories other USING (profile, fingerprint)
            WHERE profile = ? AND m.id = ? AND other.status = 'active' ORDER BY other.created, other.id""",
            self._profile,
            id_,
        )
        self._database.run(
            "UPDATE memory_history SET memory = ? WHERE profile = ? AND memory = ?", first, self._profile, id_
        )
        self.forget(id_, block_words=False)

    def only_from(self, conversation: str) -> list[Memory]:
        """Its memories, except those that the user has edited or pinned, or said elsewhere too."""
        vouched_for = self._database.column(
            """SELECT memory FROM memory_history h LEFT JOIN messages m ON m.id = h.message WHERE profile = ?
            AND (action IN ('edited', 'pinned') OR (action = 'said again' AND m.conversation IS NOT ?))""",
            self._profile,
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
            self.scrub({f"turn:{message}" for message in messages})

    def _tombstone(self, kind: str, key: str, detail: str = "") -> None:
        self._database.insert("tombstones", "REPLACE", profile=self._profile, kind=kind, key=key, detail=detail)

    def _hide_turns(self, messages: list[int]) -> list[int]:
        """The reply to a message usually repeats it, so the whole turn leaves recall."""
        rows = self._database.rows(
            f"""SELECT other.id, m.conversation FROM messages m JOIN messages other USING (conversation, turn)
            WHERE m.id {IN_LIST}""",
            as_list(messages),
        )
        for conversation in {row["conversation"] for row in rows}:
            self._drop_derived(conversation)
        # An automatic title is made from the first question.
        self._database.run(
            f"""UPDATE conversations SET title = 'Untitled', titled = {AUTOMATIC} WHERE titled != {CHOSEN}
            AND (SELECT min(id) FROM messages WHERE conversation = conversations.id) {IN_LIST}""",
            as_list(row["id"] for row in rows),
        )
        return self._hide([row["id"] for row in rows])

    def _hide(self, messages: list[int]) -> list[int]:
        self._database.run(f"UPDATE messages SET hidden = 1 WHERE id {IN_LIST} AND NOT hidden", as_list(messages))
        return messages

    def _drop_derived(self, conversation: str) -> None:
        self._database.run(
            "DELETE FROM requests WHERE turn IN (SELECT id FROM messages WHERE conversation = ?)", conversation
        )
        for table in ("request_parts", "summaries"):
            self._database.run(f"DELETE FROM {table} WHERE conversation = ?", conversation)

    def scrub(self, keys: set[str]) -> None:
        """Takes these hits out of stored blocks and records, and the replies that drew on them out of recall."""
        while keys:
            affected = self._database.column(
                f"""SELECT DISTINCT conversation FROM messages, json_tree(record) node
                WHERE record != '{{}}' AND node.key = 'id' AND node.atom {IN_LIST}""",
                as_list(key.partition(":")[2] for key in keys),
            )
            citing = [id_ for conversation in affected for id_ in self._scrub_conversation(conversation, keys)]
            keys = {f"turn:{message}" for message in self._hide(citing)}

    def _scrub_conversation(self, conversation: str, keys: set[str]) -> list[int]:
        citing, touched = [], False
        for turn in self._conversations.turns(conversation):
            cleaned = [message.without(lambda hit: hit.key in keys) for message in turn.messages]
            emptied = {
                block["tool_use_id"]
                for message in cleaned
                for block in message.content
                if block["type"] == "tool_result" and block["content"] == WITHHELD
            }
            for before, after in zip(turn.messages, cleaned, strict=True):
                affected = after is not before or not keys.isdisjoint(before.drew_on)
                touched = touched or affected
                if before.role == "assistant" and affected and not before.hidden:
                    citing.append(before.id)
                if touched and before.role == "assistant":
                    after = _without_traces(after, emptied)
                if after != before:
                    self._conversations.rewrite(after)
        if touched:
            self._drop_derived(conversation)
        return citing


def _without_traces(reply: Message, emptied: set[str]) -> Message:
    """Thinking, the API's citations and a tool's input may all quote what is being removed."""
    kept = [at for at, block in enumerate(reply.content) if unsigned([block])]
    content = [{**block, "input": {}} if block.get("id") in emptied else block for block in unsigned(reply.content)]
    citations = [{**cited, "block": kept.index(cited["block"])} for cited in reply.record.get("citations", ())]
    record = {**reply.record, "citations": citations, "prefix": ""}
    return replace(reply, content=content or [text_block(WITHHELD)], record=record)
