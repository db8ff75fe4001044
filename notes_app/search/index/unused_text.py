"""Erases recognised text that belongs to no file in the index."""

import json
import time

from notes_app.notes.recognition.kept_text import KeptText
from notes_app.search.index.database import IndexDatabase

# A picture may be on its way to another folder, or come back from the bin.
_KEPT_FOR_SECONDS = 7 * 24 * 3600
_UNUSED_SINCE = "recognised text unused since"


def erase_unused_text(index: IndexDatabase, kept: KeptText) -> None:
    """At once, for an exclusion or a rebuild."""
    with index.write():
        kept.erase(_unused(index, kept))


def erase_long_unused_text(index: IndexDatabase, kept: KeptText) -> None:
    before = json.loads(index.meta(_UNUSED_SINCE) or "{}")
    now = time.time()
    since = {key: before.get(key, now) for key in _unused(index, kept)}
    kept.erase(key for key, start in since.items() if now - start > _KEPT_FOR_SECONDS)
    if since != before:
        index.set_meta(_UNUSED_SINCE, json.dumps(since))


def _unused(index: IndexDatabase, kept: KeptText) -> set[str]:
    keys = kept.keys()
    return keys - set(index.column("SELECT content FROM files WHERE content != ''")) if keys else keys
