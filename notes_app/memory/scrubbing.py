"""Takes forgotten memories and messages out of one conversation's stored blocks and records."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from notes_app.memory.conversations import Conversations
from notes_app.memory.records import PARTIAL_WITHHELD, WITHHELD, Message, text_block, unsigned
from notes_app.search.hits import Hit
from notes_app.storage.database import IN_LIST, Database, as_list


def forgotten_among(database: Database, hits: Iterable[Hit]) -> set[str]:
    """The keys of those that have been forgotten or deleted since they were found."""
    kept = """SELECT 1 FROM messages m LEFT JOIN outcomes USING (turn) WHERE m.id = ? AND (NOT hidden OR replaced)"""
    buried = """SELECT 1 FROM tombstones WHERE kind = 'memory' AND key = ?
        AND json_extract(detail, '$.merged_into') IS NULL"""
    return {
        hit.key
        for hit in hits
        if (hit.kind == "turn" and not database.value(kept, hit.id))
        or (hit.kind == "memory" and database.value(buried, hit.id))
    }


def hide(database: Database, messages: list[int]) -> list[int]:
    database.run(f"UPDATE messages SET hidden = 1 WHERE id {IN_LIST} AND NOT hidden", as_list(messages))
    return messages


def drop_derived(database: Database, conversation: str) -> None:
    database.run("DELETE FROM requests WHERE turn IN (SELECT id FROM messages WHERE conversation = ?)", conversation)
    for table in ("request_parts", "summaries"):
        database.run(f"DELETE FROM {table} WHERE conversation = ?", conversation)


def scrub_conversation(store: Conversations, conversation: str, keys: Collection[str]) -> list[int]:
    """Returns the replies that drew on these hits, which are hidden."""
    citing, touched = [], False
    for turn in store.turns(conversation) if keys else ():
        cleaned = [message.without(lambda hit: hit.key in keys) for message in turn.messages]
        emptied = {
            block["tool_use_id"]
            for message in cleaned
            for block in message.content
            if block["type"] == "tool_result" and block["content"] == WITHHELD
        }
        for before, after in zip(turn.messages, cleaned, strict=True):
            affected = after is not before or not before.drew_on.isdisjoint(keys)
            touched = touched or affected
            if before.role == "assistant" and affected and not before.hidden:
                citing.append(before.id)
            if touched and before.role == "assistant":
                after = _without_traces(after, emptied)
            if after != before:
                store.rewrite(after)
        if touched and turn.state != "done":
            # Nothing says what a reply that broke off drew on.
            store.rewrite(replace(cleaned[0], record={**cleaned[0].record, PARTIAL_WITHHELD: True}))
    if touched:
        drop_derived(store.database, conversation)
    return hide(store.database, citing)


def _without_traces(reply: Message, emptied: set[str]) -> Message:
    """Thinking, the API's citations and a tool's input may all quote what is being removed."""
    kept = [at for at, block in enumerate(reply.content) if unsigned([block])]
    content = [{**block, "input": {}} if block.get("id") in emptied else block for block in unsigned(reply.content)]
    citations = [{**cited, "block": kept.index(cited["block"])} for cited in reply.record.get("citations", ())]
    record = {**reply.record, "citations": citations, "prefix": ""}
    return replace(reply, content=content or [text_block(WITHHELD)], record=record)
