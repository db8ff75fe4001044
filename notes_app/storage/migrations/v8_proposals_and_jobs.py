"""Version 8: proposals have a table instead of a place in their step, and a job needs no conversation.

The summary of a failed step no longer names its tool.
"""

import json
import os
import sqlite3
from typing import Any

_STATEMENTS = (
    """CREATE TABLE proposals (
        id TEXT PRIMARY KEY, profile TEXT NOT NULL, conversation TEXT REFERENCES conversations ON DELETE CASCADE,
        turn INTEGER REFERENCES messages ON DELETE CASCADE, kind TEXT NOT NULL, summary TEXT NOT NULL,
        payload TEXT NOT NULL, drew_on TEXT NOT NULL, created REAL NOT NULL, is_waiting INTEGER NOT NULL DEFAULT 1
    )""",
    "CREATE INDEX proposals_by_conversation ON proposals (conversation)",
    "CREATE INDEX proposals_by_turn ON proposals (turn)",
    *(
        f"""CREATE TRIGGER proposals_{event.lower()} AFTER {event} ON proposals BEGIN
            DELETE FROM changes WHERE kind = 'proposals' AND item = {row}.id;
            INSERT INTO changes (kind, item) VALUES ('proposals', {row}.id);
        END"""
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
    ),
    "ALTER TABLE jobs RENAME TO old_jobs",
    """CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
        conversation TEXT REFERENCES conversations ON DELETE CASCADE,
        attempts INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0,
        UNIQUE (profile, kind, subject)
    )""",
    "CREATE INDEX jobs_by_conversation ON jobs (conversation)",
    """INSERT INTO jobs SELECT j.id, profile, kind, iif(kind = 'distil', c.id, turn), c.id, attempts, due
    FROM old_jobs j JOIN conversations c ON c.id = conversation""",
    "DROP TABLE old_jobs",
)
_STEPS_TO_REWRITE = """SELECT m.id, profile, conversation, turn, sources, time, record
    FROM messages m JOIN conversations c ON c.id = conversation
    WHERE kind = 'tool_results'
    AND (instr(record, '"offer"') OR instr(record, '"forget_memory"') OR instr(record, ' failed: '))"""


def migrate(connection: sqlite3.Connection) -> None:
    for statement in _STATEMENTS:
        connection.execute(statement)
    for id_, profile, conversation, turn, sources, time, stored in connection.execute(_STEPS_TO_REWRITE).fetchall():
        record = json.loads(stored)
        for use in record["tool_uses"]:
            for kind, summary, payload, drew_on in _proposals_in(use, json.loads(sources)):
                row = (os.urandom(4).hex(), profile, conversation, turn, kind, summary)
                connection.execute(
                    "INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1)",
                    (*row, json.dumps(payload), json.dumps(drew_on), time),
                )
            use.pop("offer", None)
            if use["failed"]:
                use["summary"] = use["summary"].replace(f"{use['name']} failed: ", "A step did not work. ", 1)
        connection.execute("UPDATE messages SET record = ? WHERE id = ?", (json.dumps(record), id_))


def _proposals_in(use: dict[str, Any], sources: list[Any]) -> list[tuple[str, str, dict[str, Any], list[Any]]]:
    if offer := use.get("offer"):
        to = "your local model"
        if offer["cost"] is not None:
            to = f"Anthropic, for about ${max(offer['cost'], 0.01):.2f} plus the answer"
        summary = f"To look for: {offer['look_for']}\nThe notes ({offer['notes']:,}) will be sent in full to {to}."
        return [("read_all", summary, offer, sources)]
    return [
        ("forget", f"“{hit['text']}”", {"memory": hit["id"]}, [{"kind": "memory", "folder": "", "key": hit["id"]}])
        for hit in (use["hits"] if use["name"] == "forget_memory" else ())
    ]
