"""Version 6: a conversation can be pinned to the top of the list."""

SCRIPT = "ALTER TABLE conversations ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0"
