"""Version 10: a change can say what its diff does not show."""

SCRIPT = """
ALTER TABLE note_changes ADD COLUMN remark TEXT NOT NULL DEFAULT '';
"""
