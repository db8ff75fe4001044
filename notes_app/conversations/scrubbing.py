"""Removes what was forgotten or deleted from the conversations that saw it, and from the stored copies of requests."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from notes_app.conversations.blocks import WITHHELD, is_thinking, text_block, unsigned
from notes_app.conversations.provenance import steps_drawing_on
from notes_app.conversations.steps import Reply
from notes_app.conversations.store import Conversations
from notes_app.conversations.stored_things import erase_what_drew_on
from notes_app.core.sources import Source
from notes_app.storage.database import IN_LIST, Database, as_list


def steps_lost_with(database: Database, sources: Collection[Source]) -> set[int]:
    """The messages among the sources, and all that draws on any source."""
    messages = {int(source.key) for source in sources if source.kind == "turn"}
    return messages | steps_drawing_on(database, sources)


def scrub_everywhere(store: Conversations, sources: Collection[Source]) -> None:
    """Neither the sources nor what drew on them will be recalled or sent again. Replies stay on the screen."""
    steps = steps_lost_with(store.database, sources)
    mark_forgotten(store.database, steps)
    gone = {*sources, *map(Source.message, steps)}
    for conversation in _conversations_that_may_hold(store.database, gone, steps):
        _scrub_conversation(store, conversation, gone)
    erase_what_drew_on(store.database, gone)


def mark_forgotten(database: Database, steps: Collection[int]) -> None:
    database.run(f"UPDATE messages SET forgotten = 1, hidden = 1 WHERE id {IN_LIST} AND NOT forgotten", as_list(steps))


def visible_part_of(reply: Reply) -> Reply:
    """Drops thinking, the API's citations and tool inputs, which may quote what is removed and are never shown."""
    content = [block | {"input": {}} if block["type"] == "tool_use" else block for block in unsigned(reply.content)]
    old_places = [at for at, block in enumerate(reply.content) if not is_thinking(block)]
    citations = tuple(replace(citation, block=old_places.index(citation.block)) for citation in reply.citations)
    return replace(reply, content=content or [text_block(WITHHELD)], citations=citations, signature=None)


def _conversations_that_may_hold(database: Database, gone: set[Source], steps: set[int]) -> list[str]:
    """Finds the conversations of these steps, and by a quick match on ids, those with a hit from a removed source."""
    return database.column(
        f"""SELECT conversation FROM messages WHERE id {IN_LIST}
        UNION SELECT conversation FROM messages, json_tree(record) node
            WHERE record != '{{}}' AND node.key = 'id' AND node.atom {IN_LIST}""",
        as_list(steps),
        as_list(source.key for source in gone),
    )


def _scrub_conversation(store: Conversations, conversation: str, gone: set[Source]) -> None:
    for turn in store.turns(conversation):
        for step in turn.steps:
            cleaned = step.without(gone.__contains__)
            if isinstance(cleaned, Reply) and Source.message(step.id) in gone:
                cleaned = visible_part_of(cleaned)
            if cleaned != step:
                store.rewrite(cleaned)
    drop_requests(store.database, conversation)


def save_request(database: Database, conversation: str, turn: int, request: dict[str, Any]) -> None:
    """Keeps a turn's last request, so that the user can see what was sent. A part that repeats is stored once."""
    envelope = {name: value for name, value in request.items() if name != "messages"}
    parts = [json.dumps(part) for part in (envelope, *request["messages"])]
    digests = [hashlib.blake2b(part.encode(), digest_size=8).hexdigest() for part in parts]
    with database.write() as connection:
        rows = ((conversation, digest, part) for digest, part in zip(digests, parts, strict=True))
        connection.executemany("INSERT OR IGNORE INTO request_parts VALUES (?, ?, ?)", rows)
        database.insert("requests", "REPLACE", turn=turn, envelope=as_list(digests))


def load_request(database: Database, conversation: str, turn: int) -> dict[str, Any] | None:
    digests = database.value("SELECT envelope FROM requests WHERE turn = ?", turn)
    if digests is None:
        return None
    sql = f"SELECT digest, part FROM request_parts WHERE conversation = ? AND digest {IN_LIST}"
    parts = {digest: json.loads(part) for digest, part in database.rows(sql, conversation, digests)}
    envelope, *messages = (parts[digest] for digest in json.loads(digests))
    return {**envelope, "messages": messages}


def drop_requests(database: Database, conversation: str) -> None:
    database.run("DELETE FROM requests WHERE turn IN (SELECT id FROM messages WHERE conversation = ?)", conversation)
    database.run("DELETE FROM request_parts WHERE conversation = ?", conversation)
