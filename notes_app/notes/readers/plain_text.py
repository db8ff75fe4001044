"""Plain text, which is indexed as it stands."""

from notes_app.notes.note import Note
from notes_app.notes.readers.tags_and_links import inline_tags


def read_plain(text: str) -> Note:
    return Note(text, tags=inline_tags(text))
