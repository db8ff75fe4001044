"""Version 2: every source is stored as its kind, folder and key, and a failed turn keeps its remedy.

Version 1 spelt a source in three ways: a bare path, "kind:key", and {"kind", "id"}. This file uses none of the
app's own types, so that it stays right when they change.
"""

import json
import sqlite3
from typing import Any

Json = dict[str, Any]


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE outcomes ADD COLUMN remedy TEXT")
    # Version 1 offered the settings wherever the problem named them.
    connection.execute("UPDATE outcomes SET remedy = 'open settings' WHERE instr(problem, 'settings')")
    for id_, paths in connection.execute("SELECT id, sources FROM summaries").fetchall():
        connection.execute("UPDATE summaries SET sources = ? WHERE id = ?", (json.dumps(_notes(paths)), id_))
    # No text changes, so the search index need not hear of it.
    (trigger,) = connection.execute("SELECT sql FROM sqlite_master WHERE name = 'messages_update'").fetchone()
    connection.execute("DROP TRIGGER messages_update")
    for (id_,) in connection.execute("SELECT id FROM messages WHERE record != '{}' OR sources != '[]'").fetchall():
        _migrate_message(connection, id_)
    connection.execute(trigger)


def _migrate_message(connection: sqlite3.Connection, id_: int) -> None:
    stored, paths = connection.execute("SELECT record, sources FROM messages WHERE id = ?", (id_,)).fetchone()
    record = json.loads(stored)
    sources = _notes(paths) + [_source(said["kind"], said["id"]) for said in record.pop("drew_on", ())]
    if "omit" in record:
        record["omitted"] = [_source(*key.split(":", 1)) for key in record.pop("omit")]
    if "partial withheld" in record:
        record["partial_withheld"] = record.pop("partial withheld")
    if "steps" in record:
        record["tool_uses"] = record.pop("steps")

    hits = list(record.get("recalled", ()))
    hits += [citation["hit"] for citation in record.get("citations", ())]
    for use in record.get("tool_uses", ()):
        use["named"] = [_source("note", path) for path in use.pop("paths")]
        hits += use["hits"]
    for hit in hits:
        if "sources" in hit:
            hit["drew_on"] = [_source("note", path) for path in hit["sources"]]

    connection.execute(
        "UPDATE messages SET record = ?, sources = ? WHERE id = ?", (json.dumps(record), json.dumps(sources), id_)
    )


def _notes(paths: str) -> list[Json]:
    return [_source("note", path) for path in json.loads(paths)]


def _source(kind: str, key: str) -> Json:
    return {"kind": kind, "folder": "", "key": key}
