"""Version 3: all that the model wrote lists every source that stood in its request.

Earlier versions listed only what a reply cited or seemed to repeat, and did not keep which steps a request held. So
this takes each reply to have seen all that came before it in its conversation. Like every migration, it uses none of
the app's own types.
"""

import json
import sqlite3
from itertools import groupby
from typing import Any, NamedTuple

Json = dict[str, Any]

_FILL_DRAWN_ON = """INSERT OR IGNORE INTO drawn_on
    SELECT json_extract(value, '$.kind'), json_extract(value, '$.folder'), json_extract(value, '$.key'), new.id
    FROM json_each(new.sources);"""
_SCHEMA = (
    # Set for good once a message has been forgotten, or rests on something that has.
    "ALTER TABLE messages ADD COLUMN forgotten INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE outcomes ADD COLUMN partial_sources TEXT NOT NULL DEFAULT '[]'",
    # `messages.sources` the other way round, to find what drew on a source.
    """CREATE TABLE drawn_on (
        kind TEXT NOT NULL, folder TEXT NOT NULL, key TEXT NOT NULL,
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        PRIMARY KEY (kind, folder, key, message)) WITHOUT ROWID""",
    "CREATE INDEX drawn_on_by_message ON drawn_on (message)",
    f"CREATE TRIGGER sources_added AFTER INSERT ON messages WHEN new.sources != '[]' BEGIN {_FILL_DRAWN_ON} END",
    f"CREATE TRIGGER sources_widened AFTER UPDATE OF sources ON messages BEGIN {_FILL_DRAWN_ON} END",
)
_MARK_FORGOTTEN = """
WITH RECURSIVE reached (id) AS (
    -- A replaced turn is hidden only because the user asked again.
    SELECT id FROM messages LEFT JOIN outcomes USING (turn) WHERE hidden AND NOT coalesce(replaced, 0)
    -- Forgetting blanked the prefix of each reply that had seen the forgotten words.
    UNION SELECT id FROM messages WHERE role = 'assistant' AND json_extract(record, '$.prefix') = ''
    -- An imported reply lists no sources, but saw all before it.
    UNION SELECT id FROM messages JOIN (SELECT conversation, min(id) AS first FROM messages
        WHERE hidden AND source_id IS NOT NULL GROUP BY conversation) USING (conversation)
        WHERE id > first AND role = 'assistant' AND source_id IS NOT NULL
    UNION SELECT message FROM reached JOIN drawn_on ON kind = 'turn' AND folder = '' AND key = CAST(id AS TEXT)
)
UPDATE messages SET forgotten = 1, hidden = 1 WHERE id IN reached"""


class _Source(NamedTuple):
    kind: str
    folder: str
    key: str


def migrate(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
    # No text changes, so the search index need not hear of it.
    (trigger,) = connection.execute("SELECT sql FROM sqlite_master WHERE name = 'messages_update'").fetchone()
    connection.execute("DROP TRIGGER messages_update")
    asked_here = connection.execute("SELECT DISTINCT conversation FROM messages WHERE source_id IS NULL").fetchall()
    for (conversation,) in asked_here:
        _migrate_conversation(connection, conversation)
    connection.execute(trigger)
    connection.execute(_MARK_FORGOTTEN)


def _migrate_conversation(connection: sqlite3.Connection, conversation: str) -> None:
    rows = connection.execute(
        """SELECT id, turn, kind, record, sources, source_id, replaced FROM messages LEFT JOIN outcomes USING (turn)
        WHERE conversation = ? ORDER BY turn, id""",
        (conversation,),
    ).fetchall()
    seen_before: set[_Source] = set()
    for turn, grouped in groupby(rows, lambda row: row["turn"]):
        steps = list(grouped)
        seen = set(seen_before)
        for step in steps:
            seen = _migrate_step(connection, step, seen)
        _migrate_partial(connection, steps[0], seen)
        _widen_summaries(connection, conversation, turn, seen)
        if not steps[0]["replaced"]:
            seen_before = seen


def _migrate_step(connection: sqlite3.Connection, step: sqlite3.Row, seen: set[_Source]) -> set[_Source]:
    """Returns what a request would have held after this step."""
    itself = _Source("turn", "", str(step["id"]))
    record = json.loads(step["record"])
    found = {_source_of(hit) for hit in record.get("recalled", ())}
    for use in record.get("tool_uses", ()):
        found.update(map(_source_of, use["hits"]))
        found.update(_Source(**named) for named in use["named"])
    if step["kind"] == "question" or step["source_id"] is not None:
        return seen | found | {itself}

    sources = seen | found | _read(step["sources"])
    connection.execute("UPDATE messages SET sources = ? WHERE id = ?", (_written(sources), step["id"]))
    # The step now stands for all that it carries.
    return {itself}


def _migrate_partial(connection: sqlite3.Connection, opening: sqlite3.Row, seen: set[_Source]) -> None:
    """The text of a reply that broke off."""
    if json.loads(opening["record"]).get("partial_withheld"):
        # No message has this id, so it counts as deleted.
        seen = seen | {_Source("turn", "", "0")}
    sql = "UPDATE outcomes SET partial_sources = ? WHERE turn = ? AND partial != ''"
    connection.execute(sql, (_written(seen), opening["turn"]))


def _widen_summaries(connection: sqlite3.Connection, conversation: str, turn: int, seen: set[_Source]) -> None:
    sql = "SELECT id, sources FROM summaries WHERE conversation = ? AND through = ?"
    for id_, sources in connection.execute(sql, (conversation, turn)).fetchall():
        connection.execute("UPDATE summaries SET sources = ? WHERE id = ?", (_written(seen | _read(sources)), id_))


def _source_of(hit: Json) -> _Source:
    if hit["kind"] == "note":
        return _Source("note", hit.get("folder", ""), hit["path"])
    return _Source(hit["kind"], "", hit["id"])


def _read(stored: str) -> set[_Source]:
    return {_Source(**source) for source in json.loads(stored)}


def _written(sources: set[_Source]) -> str:
    return json.dumps([source._asdict() for source in sorted(sources)])
