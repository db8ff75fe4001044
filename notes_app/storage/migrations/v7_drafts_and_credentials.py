"""Version 7: proposals that later turns revise, and the fingerprints of credentials that replies have repeated."""

SCRIPT = """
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
