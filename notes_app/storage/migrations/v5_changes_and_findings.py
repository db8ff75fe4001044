"""Version 5: changes to notes, with the bytes that undo them, and what a reading of all notes has found so far."""

_TABLES = """
CREATE TABLE note_changes (
    id TEXT PRIMARY KEY, profile TEXT NOT NULL, conversation TEXT NOT NULL, turn INTEGER NOT NULL,
    batch TEXT NOT NULL, author TEXT NOT NULL, folder TEXT NOT NULL, location TEXT NOT NULL,
    state TEXT NOT NULL, problem TEXT NOT NULL, created REAL NOT NULL, decided REAL NOT NULL,
    diffs TEXT NOT NULL, made_folders TEXT NOT NULL, is_in_part INTEGER NOT NULL,
    -- The state that it is on its way to, while its files are being written.
    goal TEXT
);
CREATE INDEX note_changes_by_conversation ON note_changes (conversation);
CREATE INDEX note_changes_by_batch ON note_changes (batch);
CREATE INDEX note_changes_unfinished ON note_changes (goal) WHERE goal IS NOT NULL;
CREATE TABLE note_versions (
    change TEXT NOT NULL REFERENCES note_changes ON DELETE CASCADE,
    -- 0 for the change itself, and 1 for the plan that is being written.
    is_plan INTEGER NOT NULL, position INTEGER NOT NULL, path TEXT NOT NULL, new_path TEXT NOT NULL,
    only_links INTEGER NOT NULL, digest TEXT NOT NULL, before BLOB, after BLOB, template BLOB,
    PRIMARY KEY (change, is_plan, position)
);
CREATE TABLE findings (
    turn INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE, digest TEXT NOT NULL, lines TEXT NOT NULL,
    dropped INTEGER NOT NULL,
    PRIMARY KEY (turn, digest)
);
CREATE INDEX findings_by_digest ON findings (digest)
"""

_CHANGE_TRIGGERS = "".join(
    f"""; CREATE TRIGGER note_changes_{event.lower()} AFTER {event} ON note_changes BEGIN
        DELETE FROM changes WHERE kind = 'note_changes' AND item = {row}.id;
        INSERT INTO changes (kind, item) VALUES ('note_changes', {row}.id);
    END"""
    for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
)

SCRIPT = _TABLES + _CHANGE_TRIGGERS
