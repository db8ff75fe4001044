"""A change holds copies of its notes, so it is out of sight for as long as any of them is excluded."""

from collections.abc import Iterable

from notes_app.changes.change import NoteChange
from notes_app.services.parts import Parts


def visible(parts: Parts, changes: Iterable[NoteChange]) -> list[NoteChange]:
    changes = list(changes)
    if not changes:
        return []
    is_withheld = parts.engine.withholding()
    return [change for change in changes if not any(map(is_withheld, change.sources_now))]
