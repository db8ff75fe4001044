"""Version 9: a memory says when it became true, has a description for search, and is reviewed once for tidying."""

SCRIPT = """
ALTER TABLE memories ADD COLUMN since TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN description TEXT;
ALTER TABLE memories ADD COLUMN is_reviewed INTEGER NOT NULL DEFAULT 0;
"""
