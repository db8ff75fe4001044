"""Version 7: proposals that later turns revise, and the fingerprints of credentials that replies have repeated."""

import json
import sqlite3

_SCHEMA = """
-- What the model had seen when it made the proposal, as a list of sources.
ALTER TABLE note_changes ADD COLUMN drew_on TEXT NOT NULL DEFAULT '[]';
-- The batch that replaced or withdrew it. Empty if the user rejected it.
ALTER TABLE note_changes ADD COLUMN dropped_by TEXT NOT NULL DEFAULT '';
-- When it was first found to be near the end of its time.
ALTER TABLE note_changes ADD COLUMN expiring REAL;
UPDATE note_changes SET drew_on = (
    SELECT json_group_array(json_object('kind', 'turn', 'folder', '', 'key', CAST(id AS TEXT))) FROM messages
    WHERE messages.conversation = note_changes.conversation AND messages.turn = note_changes.turn AND role = 'assistant'
);
CREATE TABLE credentials (digest TEXT PRIMARY KEY, initial TEXT NOT NULL, length INTEGER NOT NULL)
"""


def migrate(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA.split(";"):
        connection.execute(statement)
    questions = "SELECT id, conversation, record FROM messages WHERE kind = 'question' AND instr(record, ?)"
    for id_, conversation, stored in connection.execute(questions, ('"kind": "changes"',)).fetchall():
        # A remark on proposals has names that the model made up, so it is withheld with the replies that made them.
        proposed = "SELECT drew_on FROM note_changes WHERE conversation = ? AND turn < ?"
        seen = [source for (each,) in connection.execute(proposed, (conversation, id_)) for source in json.loads(each)]
        record = json.loads(stored)
        for aside in record.get("asides", ()):
            if aside["kind"] == "changes":
                aside["named"] += seen
        connection.execute("UPDATE messages SET record = ? WHERE id = ?", (json.dumps(record), id_))
