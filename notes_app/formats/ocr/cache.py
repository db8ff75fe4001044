"""These names live in table.py."""

from notes_app.formats.table import NO_TEXT, why_closed

__all__ = ["NO_TEXT", "why_closed"]
