"""Version 11: a conversation may search the web, and a call counts its searches."""

SCRIPT = """
ALTER TABLE conversations ADD COLUMN searches_web INTEGER NOT NULL DEFAULT 0;
ALTER TABLE usage ADD COLUMN searches INTEGER NOT NULL DEFAULT 0;
"""
