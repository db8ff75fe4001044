"""A change holds copies of its notes, so it is out of sight for as long as any of them is excluded."""

from collections.abc import Iterable
from dataclasses import replace

from notes_app.core.sources import Source
from notes_app.proposals.change import NoteChange
from notes_app.services.parts import Parts


def visible(parts: Parts, changes: Iterable[NoteChange]) -> list[NoteChange]:
    """A move stays in sight when a note that only links to it is excluded or gone, and leaves that note out."""
    changes = list(changes)
    if not changes:
        return []
    is_withheld = parts.engine.withholding()
    shown = []
    for change in changes:
        diffs = tuple(
            diff
            for diff in change.diffs
            if not (diff.only_follows and is_withheld(Source.note(change.folder, diff.path)))
        )
        shown.append(replace(change, diffs=diffs))
    return [change for change in shown if change.diffs and not any(map(is_withheld, change.sources_now))]
