"""Takes forgotten memories and messages out of one conversation's stored blocks and records."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import PARTIAL_WITHHELD, WITHHELD, Message, text_block, unsigned
from notes_app.core.hits import Hit
from notes_app.storage.database import IN_LIST, Database, as_list


def forgotten_ids(database: Database) -> list[str]:
    """Of memories. A copy that was only merged away is not among them."""
    return database.column(
        "SELECT key FROM tombstones WHERE kind = 'memory' AND json_extract(detail, '$.merged_into') IS NULL"
    )


def forgotten_among(database: Database, hits: Iterable[Hit]) -> set[str]:
    """The keys of those that have been forgotten or deleted since they were found."""
    said = [hit for hit in hits if hit.kind != "note"]
    if not said:
        return set()
    messages = {int(hit.id) for hit in said if hit.kind == "turn"}
    kept = f"SELECT id FROM messages LEFT JOIN outcomes USING (turn) WHERE id {IN_LIST} AND (NOT hidden OR replaced)"
    gone = {f"turn:{id_}" for id_ in messages.difference(database.column(kept, as_list(messages)))}
    gone |= {f"memory:{id_}" for id_ in forgotten_ids(database)}
    return gone & {hit.key for hit in said}


def hide(database: Database, messages: list[int]) -> list[int]:
    """The summaries and saved requests that may repeat them go too."""
    ids = as_list(messages)
    for conversation in database.column(f"SELECT DISTINCT conversation FROM messages WHERE id {IN_LIST}", ids):
        _drop_derived(database, conversation)
    database.run(f"UPDATE messages SET hidden = 1 WHERE id {IN_LIST} AND NOT hidden", ids)
    return messages


def _drop_derived(database: Database, conversation: str) -> None:
    database.run("DELETE FROM requests WHERE turn IN (SELECT id FROM messages WHERE conversation = ?)", conversation)
    for table in ("request_parts", "summaries"):
        database.run(f"DELETE FROM {table} WHERE conversation = ?", conversation)


def scrub_conversation(store: Conversations, conversation: str, keys: Collection[str]) -> list[int]:
    """Returns the replies that drew on these hits, which are hidden."""
    if not keys:
        return []
    citing, touched = [], False
    for turn in store.turns(conversation):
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
        _drop_derived(store.database, conversation)
    return hide(store.database, citing)


def _without_traces(reply: Message, emptied: set[str]) -> Message:
    """Thinking, the API's citations and a tool's input may all quote what is being removed."""
    kept = [at for at, block in enumerate(reply.content) if unsigned([block])]
    content = [{**block, "input": {}} if block.get("id") in emptied else block for block in unsigned(reply.content)]
    citations = [{**cited, "block": kept.index(cited["block"])} for cited in reply.record.get("citations", ())]
    record = {**reply.record, "citations": citations, "prefix": ""}
    return replace(reply, content=content or [text_block(WITHHELD)], record=record)
