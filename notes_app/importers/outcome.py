"""What an import has done."""

from dataclasses import dataclass

from notes_app.importers.chats import Left


@dataclass(frozen=True)
class Imported:
    # Both count only what is new.
    conversations: int
    messages: int
    skipped: tuple[Left, ...]
    # Messages that were stored already, and have been corrected, completed or taken out.
    mended: int = 0
